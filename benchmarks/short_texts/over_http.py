"""Through a running service: the time to a model and to an answer."""

import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.short_texts.data import labelled
from benchmarks.short_texts.quality import Row
from benchmarks.tables import seconds
from engine.encoder.sources import ENGLISH
from tests.harness.service import running

TAGGED_TEXTS = 300
SETTLING_SECONDS = 5


def speed(folder: Path, names: list[str]) -> list[Row]:
    """Both tools have their encoder loaded and their code compiled, by a first fit that has its own row."""
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    encoder, rows = SentenceTransformer(ENGLISH), []
    with running() as service:
        for name in [names[0], *names]:
            data, api, peer = labelled(folder, name), service.api, BERTopic(embedding_model=encoder)
            time.sleep(SETTLING_SECONDS)
            began = time.perf_counter()
            path = f"/v1/models/{api.train(api.upload(data.train))}/tag"
            api.json(path, {"documents": data.test[-1:]})
            ours = time.perf_counter() - began
            time.sleep(SETTLING_SECONDS)
            texts = [[text] for text in data.test[:TAGGED_TEXTS]]
            our_texts = [seconds(partial(api.json, path, {"documents": text})) for text in texts]
            theirs = seconds(partial(peer.fit, data.train))
            their_texts = [seconds(partial(peer.transform, text)) for text in texts]
            row = {"Corpus": name if rows else f"{name}, first", "Texts": len(data.train)}
            row |= {"contopic, s": ours, "BERTopic, s": theirs, "Times faster": theirs / ours}
            for percentile in 50, 99:
                own, other = 1000 * np.percentile([our_texts, their_texts], percentile, axis=1)
                row |= {f"p{percentile}, ms": own, f"BERTopic's p{percentile}": other}
            rows.append(row)
    return rows
