"""Through a running service: the time to a model and to an answer, and an earlier release's tags."""

import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.short_texts.data import labelled
from benchmarks.short_texts.quality import SEEDS, Row, token_accuracies
from benchmarks.tables import seconds
from engine.encoder.registry import ENGLISH
from tests.harness.service import Api, running

TAGGED_TEXTS = 100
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
            our_text = np.median([seconds(partial(api.json, path, {"documents": text})) for text in texts])
            theirs = seconds(partial(peer.fit, data.train))
            their_text = np.median([seconds(partial(peer.transform, text)) for text in texts])
            rows.append(
                {"Corpus": name if rows else f"{name}, first", "contopic, s": ours, "BERTopic, s": theirs}
                | {"Times faster": theirs / ours, "One text, ms": 1000 * our_text}
                | {"BERTopic, ms": 1000 * their_text, "Times": their_text / our_text}
            )
    return rows


def served_tokens(folder: Path, names: list[str], url: str) -> list[Row]:
    """Token accuracy of the service at this address, such as an earlier release."""
    rows = []
    with Api(base_url=url, timeout=600) as api:
        for name in names:
            data = labelled(folder, name)
            corpus = api.upload(data.train)
            taggers = [
                partial(_token_topics, api, api.train(corpus, seed=seed, topics=data.topics))
                for seed in SEEDS
            ]
            rows.append({"Corpus": name} | token_accuracies(data, taggers))
    return rows


def _token_topics(api: Api, model: str, texts: list[str]) -> np.ndarray:
    results = api.json(f"/v1/models/{model}/tag", {"documents": texts, "top": 1, "layout": "columns"})[
        "results"
    ]
    rows = (zip(each["columns"]["start"], each["columns"]["topics"], strict=True) for each in results)
    return np.array([(text, start, topic) for text, row in enumerate(rows) for start, [topic] in row]).T
