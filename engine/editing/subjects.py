"""Finding the texts of a subject that a user names by words, a description or examples."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from engine.editing.draft import Draft
from engine.editing.pieces import Texts
from engine.means import Floats, Integers, members, unit
from engine.model.topic_model import TopicModel
from engine.tagging.document_fit import NO_TOPIC

LEAST_TEXTS = 3
# Any corpus lacks most of these subjects, so their best matches in it show what an encoder gives by chance.
STRANGERS = [
    "medieval heraldry",
    "orbital mechanics",
    "knitting patterns",
    "coral reef fish",
    "opera singers",
    "tractor repair",
    "chess openings",
    "protein folding",
    "ancient pottery",
    "glacier melt",
    "poker strategy",
    "beekeeping",
    "submarine warfare",
    "Latin grammar",
    "marathon training",
]
# A text is about a subject from this far between chance and the cosine of a text to its nearest neighbours.
LEAST_NEARNESS = 0.35
# How much the words count beside the encoder's cosine.
WORDS_WEIGHT = 0.3
# The first texts score this share of what the best ones do. Others join with this share of their likeness.
CORE_SHARE_BY_WORDS, CORE_SHARE_BY_MEANING = 0.4, 0.7
JOINING_SHARE = 0.75
# A topic has a subject already if this share of its texts are about it, and they are most of the subject's.
COVERED_SHARE = 0.7


class Subject(NamedTuple):
    """A weight for each word, any vector by the encoder, and any texts that are given as its own."""

    words: Floats
    vector: Floats | None = None
    examples: Integers = np.empty(0, np.int64)
    least_words: int = 1  # that a text needs of them; any one word of a sentence may be beside the point

    @classmethod
    def of(cls, model: TopicModel, texts: Sequence[str], words: Sequence[str] | None = None) -> Self:
        """The subject of some texts, or of the words that they list. A rarer word tells more of it."""
        read = model.encode(list(texts))
        ids, unknown = read.words.tolist(), 0 if read.unknown is None else read.unknown.sum()
        if words:
            ids = [each for word in words for each in model.vocabulary.indexes(word)]
        weights, counts = np.zeros(len(model.vocabulary), np.float32), model.em.word_counts
        weights[ids] = np.log(counts.sum() / (counts[ids] + 1) + 1)
        vector = unit(read.vectors.documents.sum(0)) if read.vectors else None
        return cls(weights, vector, least_words=1 if words else min(len(set(ids)) + unknown, 2))


def texts_about(subject: Subject, draft: Draft) -> Integers:
    """The texts that are most like the subject, and those that are closer to them than to their topics."""
    core = _core(subject, draft)
    if len(core) < LEAST_TEXTS:
        return core[:0]
    points = draft.centres.centred(draft.texts.vectors) if draft.centres else draft.texts.weights
    total = points[core].sum(0)
    likeness = points @ unit(total)
    likeness[core] -= 1 / (np.linalg.norm(total) + 1e-9)
    others = np.setdiff1d(np.flatnonzero(draft.owners != NO_TOPIC), core)
    sums = members(draft.owners[others], draft.size) @ points[others]
    directions = unit(sums.toarray() if sparse.issparse(sums) else sums)
    joining = np.flatnonzero(likeness > max(JOINING_SHARE * np.median(likeness[core]), 0))
    own = (points[joining] @ directions.T)[np.arange(len(joining)), draft.owners[joining]]
    return np.union1d(core, joining[(likeness[joining] > own) | (draft.owners[joining] == NO_TOPIC)])


def topic_covering(chosen: Integers, draft: Draft) -> int | None:
    """The topic that these texts already make up, if there is one."""
    topics, counts = np.unique(draft.owners[chosen], return_counts=True)
    topic, shared = int(topics[counts.argmax()]), counts.max()
    is_whole = shared >= COVERED_SHARE * len(draft.texts_of(topic)) and 2 * shared > len(chosen)
    return topic if is_whole and topic != NO_TOPIC else None


def topic_showing(subject: Subject, chosen: Integers, draft: Draft) -> int | None:
    """The topic that has most of these texts, if its keywords show the subject."""
    topics, counts = np.unique(draft.owners[chosen], return_counts=True)
    topic, keywords = int(topics[counts.argmax()]), draft.model.keywords
    return (
        topic
        if 0 <= topic < len(keywords) and shows(keywords[topic], np.flatnonzero(subject.words))
        else None
    )


def shows(keywords: Integers, words: Integers) -> bool:
    """Whether two of the words are among the keywords, or half of them."""
    return bool(np.isin(words, keywords).sum() >= min(2, len(words) / 2))


def _least_cosine(model: TopicModel, texts: Texts) -> float:
    """Encoders differ: unrelated sentences have a cosine of 0.05 by MiniLM, and of 0.75 by e5."""
    strangers = model.encode([*STRANGERS]).vectors
    assert strangers

    def best_matches(vectors: Floats, rank: int) -> float:
        return float(np.median(np.sort(vectors @ texts.vectors.T)[:, -min(rank, len(texts))]))

    chance = best_matches(strangers.documents, 1)
    return chance + LEAST_NEARNESS * (best_matches(texts.sample(50).vectors, 1 + LEAST_TEXTS) - chance)


def _core(subject: Subject, draft: Draft) -> Integers:
    held = draft.texts.bags[:, np.flatnonzero(subject.words)].sign().sum(1)
    scores = draft.texts.weights @ unit(subject.words) * (held >= subject.least_words)
    share, has_words = CORE_SHARE_BY_WORDS, scores > 0
    scores[subject.examples] = 0
    if draft.centres and subject.vector is not None:
        cosines = draft.centres.centred(draft.texts.vectors) @ draft.centres.centred(subject.vector[None])[0]
        is_plausible = has_words | (
            draft.texts.vectors @ subject.vector > _least_cosine(draft.model, draft.texts)
        )
        scores, share = (cosines + WORDS_WEIGHT * scores) * is_plausible, CORE_SHARE_BY_MEANING
        scores[subject.examples] = 0
    best = np.sort(scores)[-LEAST_TEXTS:].mean() if len(scores) else 0
    return np.union1d(np.flatnonzero(scores > max(share * best, 0)), subject.examples)
