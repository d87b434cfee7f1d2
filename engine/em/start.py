"""Where training starts: from clusters of passages, at random, or from the model that it continues."""

import numpy as np
from scipy import sparse

from engine.clustering.centres import Centres
from engine.clustering.clusters import cluster
from engine.clustering.copies import counted_once
from engine.corpus.arrays import PASSAGE, Corpus, bags_of, passages
from engine.em.guidance import Guidance
from engine.em.options import FitOptions
from engine.means import members

SAMPLE_PASSAGES = 20_000
SAMPLE_TOKENS = 1_000_000
# Word ids fall with frequency, and rarer words than these tell little about what belongs together.
CLUSTERED_WORDS = 30_000


def first_counts(corpus: Corpus, words: int, options: FitOptions, guidance: Guidance) -> np.ndarray:
    """W × T weights: Φ is their columns normalised, and n_t is in proportion to the columns' sums."""
    random = np.random.default_rng(options.seed)
    if guidance.continued is not None:
        counts = guidance.continued.astype(np.float32)
    elif options.start == "random" and guidance.centres is None:
        counts = 1 - random.random((words, options.topics), np.float32)
        counts /= counts.sum(0, dtype=np.float64)
    else:
        if guidance.centres is None:
            counts = clustered_counts(corpus, words, options.topics, guidance, random)
        else:
            counts = counts_by_meaning(corpus, words, options.topics, guidance.centres)
        if guidance.background:
            move_to_background(counts, list(guidance.background), random)
    sizes = counts.sum(0)
    for topic, anchor in guidance.anchors.items():
        counts[:, topic] += max(sizes[topic], sizes.mean() / 10) * anchor
    unused = np.setdiff1d(np.flatnonzero(sizes == 0), list(guidance.anchors))
    if len(unused):
        typical = np.bincount(corpus.words, minlength=words)[:, None] * sizes.mean() / len(corpus.words)
        counts[:, unused] = typical * (1 - random.random((words, len(unused))))
    return counts


def clustered_counts(
    corpus: Corpus, words: int, topics: int, guidance: Guidance, random: np.random.Generator
) -> np.ndarray:
    """n_wt of a sample of passages, each wholly in one topic. Those like a shunned topic are left out."""
    bags = sample_bags(corpus, words, topics, random)
    anchors, free, places = anchors_and_places(guidance, words, topics)
    groups = cluster(bags[:, :CLUSTERED_WORDS], free, anchors, random)
    counts = (members(np.take(places, groups), topics + 1)[:topics] @ bags).T.toarray(order="C")
    return counts if counts.any() else np.tile(bags.sum(0)[:, None], topics)


def anchors_and_places(guidance: Guidance, words: int, topics: int) -> tuple[np.ndarray, int, list[int]]:
    """The p(w|t) that groups gather round, the number of further groups, and the topic of each group.

    A group that is to be left out has `topics` as its topic.
    """
    free = sorted(set(range(topics)).difference(guidance.anchors, guidance.background))
    anchors = np.array([*guidance.shunned, *guidance.anchors.values()], np.float32).reshape(-1, words)
    places = [topics] * len(guidance.shunned) + [*guidance.anchors, *(free or [topics])]
    return anchors[:, :CLUSTERED_WORDS], max(len(free), not len(anchors)), places


def counts_by_meaning(corpus: Corpus, words: int, topics: int, centres: Centres) -> np.ndarray:
    """n_wt with each token wholly in the topic of its clause."""
    assert corpus.vectors, "a model with centres reads vectors"
    clauses, rows = np.unique(corpus.vectors.rows, return_inverse=True)
    clause_topics = centres.owners[centres.nearest(corpus.vectors.clauses[clauses])]
    cells = corpus.words.astype(np.int64) * topics + clause_topics[rows]
    return np.bincount(cells, minlength=words * topics).reshape(words, topics).astype(np.float32)


def move_to_background(counts: np.ndarray, background: list[int], random: np.random.Generator) -> None:
    """Give the background topics most of the rate that each word has in nearly every other topic."""
    sizes = counts.sum(0)
    rates = np.quantile(counts[:, sizes > 0] / sizes[sizes > 0], 0.25, axis=1, method="lower")
    moved = 0.8 * np.minimum(counts, rates[:, None] * sizes)
    counts -= moved
    counts[:, background] += moved.sum(1)[:, None] * random.dirichlet(np.ones(len(background)), len(counts))


def sample_bags(corpus: Corpus, words: int, topics: int, random: np.random.Generator) -> sparse.csr_array:
    """Word counts of random passages, which are shorter where a small corpus would give too few."""
    units, _ = corpus.units()
    cut = passages(units, int(np.clip(len(corpus.words) // (10 * topics), 20, PASSAGE)))
    order = random.permutation(len(cut))[:SAMPLE_PASSAGES]
    sample = np.sort(order[: np.searchsorted(np.cumsum(cut.lengths[order]), SAMPLE_TOKENS) + 1])
    return bags_of(cut.select(counted_once(cut, sample)), words)
