"""How well the topics of hotel reviews follow their annotated aspects, beside BERTopic on sentences.

python -m benchmarks.mentions CORPORA_FOLDER
"""

import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bertopic import BERTopic
from bertopic.dimensionality import BaseDimensionalityReduction
from sentence_transformers import SentenceTransformer
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score
from umap import UMAP

from benchmarks.corpora import load
from benchmarks.short_texts.peers import UMAP_SETTINGS
from benchmarks.tables import show
from engine.encoder.sources import ENGLISH
from engine.text.tokens import ENDS
from tests.harness.service import Api, running

SEEDS = range(3)
FIXED_TOPICS = 15
NONE = -1


class Target(NamedTuple):
    """The words that an annotated opinion is about."""

    document: int
    start: int
    end: int
    aspect: str


def our_topics(api: Api, model_id: str, documents: int, targets: list[Target]) -> dict[str, list[int]]:
    """The topic at each target: that of the mention that holds it, and that of its last known token."""
    path = f"/v1/models/{model_id}/documents"
    results = [api.json(f"{path}/{number}", top=1) for number in range(documents)]

    def at(target: Target, spans: str) -> list[dict]:
        own = results[target.document][spans]
        return [each for each in own if each["start"] < target.end and each["end"] > target.start]

    tags = [[tag for token in at(target, "tokens") for tag in token["topics"]] for target in targets]
    mentions = [at(target, "mentions") for target in targets]
    return {
        name: [own[-1]["topic"] if own else NONE for own in found]
        for name, found in (("mention", mentions), ("token", tags))
    }


class SentencePeers:
    """BERTopic on sentences, as its maintainer advises for documents with several subjects."""

    def __init__(self, texts: list[str], targets: list[Target]) -> None:
        starts = [[0, *(end.end() for end in ENDS["sentence"].finditer(text[:-1]))] for text in texts]
        self._sentences = [
            text[start:end]
            for text, own in zip(texts, starts, strict=True)
            for start, end in pairwise([*own, len(text)])
        ]
        firsts = np.cumsum([0, *map(len, starts)])
        self._at = [
            firsts[each.document] + bisect_right(starts[each.document], each.start) - 1 for each in targets
        ]
        self._vectors = SentenceTransformer(ENGLISH).encode(self._sentences)

    def topics(self, seed: int) -> Iterator[tuple[str, np.ndarray]]:
        reduced = UMAP(**UMAP_SETTINGS, random_state=seed).fit_transform(self._vectors)
        for name, clustering in (
            ("BERTopic on sentences", None),
            (f"The same with k-means, {FIXED_TOPICS} topics", KMeans(FIXED_TOPICS, random_state=seed)),
        ):
            peer = BERTopic(umap_model=BaseDimensionalityReduction(), hdbscan_model=clustering)
            found, _ = peer.fit_transform(self._sentences, reduced)
            yield name, np.array(found)[self._at]


def main(folder: Path) -> None:
    reviews = load(folder / "hotels.jsonl.gz")
    texts = [review["text"] for review in reviews]
    targets = [
        Target(number, *opinion["target"], opinion["aspect"])
        for number, review in enumerate(reviews)
        for opinion in review["opinions"]
        if opinion["target"]
    ]
    found = defaultdict(list)
    with running() as service:
        corpus_id = service.api.upload([{"id": number, "text": text} for number, text in enumerate(texts)])
        for seed in SEEDS:
            model_id = service.api.train(corpus_id, seed=seed)
            for name, topics in our_topics(service.api, model_id, len(texts), targets).items():
                found[f"contopic, by {name}"].append(topics)
    peers = SentencePeers(texts, targets)
    for seed in SEEDS:
        for name, topics in peers.topics(seed):
            found[name].append(topics)
    aspects = [target.aspect for target in targets]
    scores = {
        name: [normalized_mutual_info_score(aspects, each) for each in runs] for name, runs in found.items()
    }
    rows = (
        {"Tool": name, "NMI": np.mean(own), "Least": min(own), "Most": max(own)}
        for name, own in scores.items()
    )
    show(f"The topic at {len(targets):,} annotated targets", rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
