"""Through a running service: the time to a model and to an answer."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from benchmarks.short_texts.data import TOGETHER, Labelled, labelled
from benchmarks.short_texts.quality import Row
from benchmarks.tables import seconds
from engine.encoder.sources import ENGLISH
from tests.harness.service import Api, running

TAGGED_TEXTS = 300
SETTLING_SECONDS = 5
# By default we also read the sentiment of these, which BERTopic does not.
OPINIONATED = "airline", TOGETHER


class Times(NamedTuple):
    """The seconds to a model, and to the answer for each of some texts."""

    job: float
    texts: list[float]

    def beside(self, peer: Self) -> Row:
        row: Row = {"contopic, s": self.job, "BERTopic, s": peer.job, "Times faster": peer.job / self.job}
        for percentile in 50, 99:
            own, other = 1000 * np.percentile([self.texts, peer.texts], percentile, axis=1)
            row |= {f"p{percentile}, ms": own, f"BERTopic's p{percentile}": other}
        return row


def speed(folder: Path, names: list[str]) -> list[Row]:
    """Both tools have their encoder loaded and their code compiled, by a first fit that has its own row."""
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    encoder, rows = SentenceTransformer(ENGLISH), []
    with running() as service:
        for name in [names[0], *names]:
            data, peer = labelled(folder, name), BERTopic(embedding_model=encoder)
            ours = {name if rows else f"{name}, first": _our_times(service.api, data)}
            if name in OPINIONATED:
                ours[f"{name}, no sentiment"] = _our_times(service.api, data, sentiment=False)
            theirs = Times(seconds(partial(peer.fit, data.train)), _each_text(peer.transform, data))
            rows += [{"Corpus": each, "Texts": len(data.train)} | ours[each].beside(theirs) for each in ours]
    return rows


def _our_times(api: Api, data: Labelled, **options: bool) -> Times:
    time.sleep(SETTLING_SECONDS)
    began = time.perf_counter()
    path = f"/v1/models/{api.train(api.upload(data.train), **options)}/tag"
    api.json(path, {"documents": data.test[-1:]})
    job = time.perf_counter() - began
    time.sleep(SETTLING_SECONDS)
    return Times(job, _each_text(lambda texts: api.json(path, {"documents": texts}), data))


def _each_text(answer: Callable[[list[str]], object], data: Labelled) -> list[float]:
    return [seconds(partial(answer, [text])) for text in data.test[:TAGGED_TEXTS]]
