"""How often the findings catch faults that are planted in default models of real corpora.

python -m benchmarks.quality_findings CORPORA_FOLDER [CORPUS ...]
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.short_texts.data import LONG, SHORT, labelled
from benchmarks.short_texts.ours import Contopic
from benchmarks.tables import show
from engine.corpus.arrays import Corpus
from engine.editing.draft import em_of
from engine.em.tagger import Tagger
from engine.model.topic_model import TopicModel
from engine.quality.evaluation_context import EvaluationContext
from engine.quality.report import standard_scores

PLANTED, ROUNDS = 4, 5
rng = np.random.default_rng(0)


def measure(folder: Path, name: str) -> dict[str, object]:
    trained = Contopic(labelled(folder, name).train)
    model, corpus = trained.model, trained.training.sample.corpus
    merged = sum(kinds(merge(model), corpus)[:PLANTED].count("mixed") for _ in range(ROUNDS))
    twins = (kinds(double(model), corpus) for _ in range(ROUNDS))
    found = sum("duplicate" in each[2 * pair : 2 * pair + 2] for each in twins for pair in range(PLANTED))
    return {
        "Corpus": name,
        "Topics flagged": f"{sum(map(bool, kinds(model, corpus)))} of {len(model.keywords)}",
        "Merges found": f"{merged} of {PLANTED * ROUNDS}",
        "Duplicates found": f"{found} of {PLANTED * ROUNDS}",
    }


def merge(model: TopicModel) -> TopicModel:
    """The first topics are each the sum of two random ones."""
    order = rng.permutation(len(model.keywords))
    pairs, rest = order[: 2 * PLANTED].reshape(-1, 2), order[2 * PLANTED :, None]
    return regrouped(model, pairs.tolist() + rest.tolist())


def double(model: TopicModel) -> TopicModel:
    """The first pairs of topics each share a random topic: one takes a third of its tokens and clusters."""
    order = rng.permutation(len(model.keywords))
    shuffled = regrouped(model, order[:, None].tolist())
    sources = np.append(np.repeat(np.arange(PLANTED), 2), np.arange(PLANTED, len(order)))
    counts = (shuffled.em.phi * shuffled.em.topic_counts).round().astype(int)[:, sources]
    thirds, rests = slice(0, 2 * PLANTED, 2), slice(1, 2 * PLANTED, 2)
    counts[:, thirds] = rng.binomial(counts[:, thirds], 1 / 3)
    counts[:, rests] -= counts[:, thirds]
    if centres := shuffled.em.centres:
        owners = np.searchsorted(sources, centres.owners, "right") - 1
        for topic in range(PLANTED):
            own = rng.permutation(np.flatnonzero(centres.owners == topic))
            owners[own[: -(-len(own) // 3)]] -= 1
        centres = replace(centres, owners=owners)
    em = em_of(counts.astype(np.float32), replace(shuffled.em, centres=centres))
    return replace(shuffled, em=em, keywords=shuffled.keywords[sources])


def regrouped(model: TopicModel, groups: list[list[int]]) -> TopicModel:
    """Topic k is the sum of the topics `groups[k]`, with the keywords of the first."""
    em, places = model.em, np.empty(len(model.keywords), np.int32)
    for place, group in enumerate(groups):
        places[group] = place
    counts = np.column_stack([em.phi[:, group] @ em.topic_counts[group] for group in groups])
    centres = em.centres and replace(em.centres, owners=places[em.centres.owners])
    keywords = model.keywords[[group[0] for group in groups]]
    return replace(model, em=em_of(counts, replace(em, centres=centres)), keywords=keywords, labels=())


def kinds(model: TopicModel, corpus: Corpus) -> list[str | None]:
    """The kind of each topic's finding."""
    findings = standard_scores(EvaluationContext(model, Tagger(model.em), corpus)).topics["findings"]
    return [each[0]["kind"] if each else None for each in findings]


if __name__ == "__main__":
    show("Findings", (measure(Path(sys.argv[1]), name) for name in sys.argv[2:] or SHORT + LONG))
