"""How well each document fits a model's topics, and so whether it has one.

Its score is the gain of its words or, with an encoder, its closeness to the topics plus a share of that gain.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.clustering.centres import Centres
from engine.corpus.arrays import Corpus
from engine.em.em_model import EmModel
from engine.em.tagger import Tagger
from engine.means import Floats, Integers
from engine.model.fit_scale import LEAST_FIT, UNFIT_SHARE, FitScale
from engine.model.topic_model import TopicModel

NO_TOPIC = -1
# A word is explained by one of its document's largest topics: in full by one that has half of θ.
EXPLAINING_TOPICS, FULL_SHARE = 3, 0.5
# The lift of an unknown word, and the least of any, so that one word does not condemn a document.
LEAST_LIFT = 0.2
SMOOTHING = 0.1
GAIN_WEIGHT = 0.08
# A text is on several subjects if no topic has this much of its θ.
ONE_SUBJECT = 0.7
# A document loses this many times what it is closer to a removed topic than to the others.
REMOVED_WEIGHT = 2
HIGHEST_THRESHOLD_BY_MEANING = 0.1
# The threshold of fit comes from at most this many documents and tokens.
CALIBRATING_DOCUMENTS, CALIBRATING_TOKENS = 3000, 100_000


class DocumentFits(NamedTuple):
    """For each document: its fit, its largest topic or NO_TOPIC, and whether it has a θ."""

    fit: NDArray[np.float32]
    topics: NDArray[np.int32]
    has_theta: NDArray[np.bool_]


def judge_documents(model: TopicModel, corpus: Corpus, theta: Floats) -> DocumentFits:
    """`theta` is the mean of the documents' tags."""
    scores, has_theta = gains(model.em, corpus, theta), corpus.lengths > 0
    if model.em.centres and corpus.vectors:
        closeness = _closeness(model.em.centres, corpus, theta)
        if removed := model.retirement.removed_centres:
            # Or the text of a removed topic would fill its neighbours, and change what they are about.
            closeness -= REMOVED_WEIGHT * np.maximum(
                removed.closeness(corpus.vectors.documents) - closeness, 0
            )
        scores = _with_meaning(scores, closeness)
        # The encoder reads unknown words too, but stop words alone are about nothing.
        has_theta = _words_read(corpus) > 0
    fit = (model.fit_scale.fit(scores) * has_theta).astype(np.float32)
    if pins := model.em.pins:
        examples = list(pins.found_in(corpus))
        fit[examples], has_theta[examples] = 1, True
    return DocumentFits(
        fit, np.where(fit >= LEAST_FIT, theta.argmax(1), NO_TOPIC).astype(np.int32), has_theta
    )


def calibrate(
    model: EmModel,
    corpus: Corpus,
    documents: Integers,
    least_count: int,
    clusters: Integers | None = None,
    unfit_share: float = UNFIT_SHARE,
) -> FitScale:
    """The scale from a sample of these training documents, each scored without its own words and vector.

    A word needs `least_count` other tokens to be known, and `clusters` are those that the documents are in.
    """
    order = np.random.default_rng(0).permutation(len(documents))[:CALIBRATING_DOCUMENTS]
    order = order[: corpus.lengths[documents[order]].cumsum().searchsorted(CALIBRATING_TOKENS) + 1]
    sample = corpus.select(documents[order])
    scores = gains(model, sample, Tagger(model).tag(sample).mean, left_out_below=least_count)
    if model.centres and sample.vectors:
        own = None if clusters is None else clusters[order]
        closeness = model.centres.closeness(sample.vectors.documents, own)
        return FitScale.of(_with_meaning(scores, closeness), HIGHEST_THRESHOLD_BY_MEANING, unfit_share)
    return FitScale.of(scores, np.median(scores) / 2 - 0.1, unfit_share)


def gains(model: EmModel, corpus: Corpus, theta: Floats, left_out_below: int | None = None) -> Floats:
    """Each document's mean of ln(p(t|w)/p(t)) over its words, each with the topic that explains it best."""
    documents, words = corpus.token_documents, corpus.words
    # Topics by tokens, since NumPy is slow over short rows.
    largest = np.argsort(-theta, axis=1)[:, :EXPLAINING_TOPICS].T
    weights = np.minimum(theta[np.arange(len(theta)), largest] / FULL_SHARE, 1).repeat(corpus.lengths, axis=1)
    sizes = model.topic_counts[largest].repeat(corpus.lengths, axis=1)
    counts = model.phi[words, largest.repeat(corpus.lengths, axis=1)] * sizes
    totals = model.word_counts.take(words)
    if left_out_below is not None:
        counts, totals = _without_own_document(counts, totals, weights, corpus)
        weights = weights * (totals > left_out_below - 0.5)
    # Smoothing draws p(t|w) of a rare word towards p(t), and so its lift towards 1.
    prior = SMOOTHING * len(model.topic_counts)
    lifts = (counts * model.topic_counts.sum() / np.maximum(sizes, 1e-9) + prior) / (totals + prior)
    logs = np.log(np.maximum((lifts * weights).max(0), LEAST_LIFT) / LEAST_LIFT)
    return np.bincount(documents, logs, len(corpus)) / np.maximum(_words_read(corpus), 1) + np.log(LEAST_LIFT)


def _closeness(centres: Centres, corpus: Corpus, theta: Floats) -> Floats:
    """A text on several subjects lies between them, so there the mean closeness of its clauses counts too."""
    assert corpus.vectors
    closeness = centres.closeness(corpus.vectors.documents)
    several = np.flatnonzero((theta.max(1) < ONE_SUBJECT) & (corpus.lengths > 1))
    if len(several) and (vectors := (part := corpus.select(several)).vectors):
        clauses, rows = np.unique(vectors.rows, return_inverse=True)
        sums = np.bincount(part.token_documents, centres.closeness(vectors.clauses[clauses])[rows])
        closeness[several] = np.maximum(closeness[several], sums / part.lengths)
    return closeness


def _with_meaning(gains: Floats, closeness: Floats) -> Floats:
    """Words only add to the score, since typos and unseen words are no sign of another subject."""
    return closeness + GAIN_WEIGHT * np.maximum(gains, 0)


def _words_read(corpus: Corpus) -> Integers:
    return corpus.lengths if corpus.unknown is None else corpus.lengths + corpus.unknown


def _without_own_document(
    counts: Floats, totals: Floats, weights: Floats, corpus: Corpus
) -> tuple[Floats, Floats]:
    """n_wt and n_w, less the tokens of the word that stand in the same document."""
    _, cells, repeats = np.unique(
        corpus.token_documents << 32 | corpus.words, return_inverse=True, return_counts=True
    )
    own, shares = repeats[cells], counts * weights + 1e-9
    return np.maximum(counts - own * shares / shares.sum(0), 0), np.maximum(totals - own, 0)
