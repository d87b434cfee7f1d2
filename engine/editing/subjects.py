"""From a subject that a user names, by words, a description or a few texts, to the texts that show it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from engine.editing.draft import Draft
from engine.editing.encoded_examples import encoded
from engine.editing.teaching import Moves, hold, moves_for
from engine.editing.texts import Texts
from engine.means import Floats, Integers, unit
from engine.model.examples import TopicExample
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
# A text shows a subject if it scores this share of what the best ones do. A list of words is meant literally.
SHARE_WITH_WORDS, SHARE_BY_MEANING, SHARE_WITHOUT_WORDS = 0.4, 0.7, 0.8
# A topic has a subject already if this share of its texts are about it, and they are most of the subject's.
COVERED_SHARE = 0.7


class Subject(NamedTuple):
    """A weight for each word, and any vector by the encoder. `terms` have each listed word's ids."""

    words: Floats
    vector: Floats | None
    terms: Sequence[Sequence[int]]

    @classmethod
    def of(cls, draft: Draft, descriptions: Sequence[TopicExample], rows: Integers) -> Self:
        """That of names, descriptions or lists of words, and of the texts in these rows."""
        model, texts = draft.model, draft.texts
        words, vector = (
            unit(texts.weights[rows].sum(0)),
            texts.vectors[rows].sum(0) if draft.centres else None,
        )
        listed = [word for each in descriptions if each.kind == "words" for word in each.text or ()]
        terms = [ids for ids in map(model.vocabulary.indexes, listed) if ids]
        if descriptions:
            read, counts = encoded(model, descriptions)[0], model.em.word_counts
            ids = np.union1d(read.words, [id for term in terms for id in term]).astype(int)
            rarity = np.zeros(len(words), np.float32)
            rarity[ids] = np.log(counts.sum() / (counts[ids] + 1) + 1)
            words = words + unit(rarity)
            vector = vector + read.vectors.documents.sum(0) if read.vectors else None
        return cls(unit(words), None if vector is None else unit(vector), terms)


def moves_to_subject(draft: Draft, examples: Sequence[TopicExample]) -> Moves | None:
    """The texts that these examples of one topic would give it; None if the corpus lacks the subject.

    The draft then holds the examples.
    """
    given, descriptions = ([each for each in examples if (each.kind == "text") == side] for side in (1, 0))
    rows = hold(draft, given)[0] if given else np.empty(0, np.int64)
    draft.examples = replace(draft.examples, items=(*draft.examples.items, *descriptions))
    found = np.union1d(_texts_showing(Subject.of(draft, descriptions, rows), draft), rows)
    own = found[draft.texts.documents[found] >= 0]
    if len(own) < min(LEAST_TEXTS, len(rows) or LEAST_TEXTS) or not draft.texts.corpus.lengths[own].any():
        return None
    return moves_for(draft, found, np.full(len(found), examples[0].topic))


def topic_covering(chosen: Integers, draft: Draft) -> int | None:
    """The topic that these texts already make up, if there is one."""
    chosen = chosen[draft.texts.documents[chosen] >= 0]
    topics, counts = np.unique(draft.owners[chosen], return_counts=True)
    topic, shared = int(topics[counts.argmax()]), counts.max()
    is_whole = shared >= COVERED_SHARE * len(draft.texts_of(topic)) and 2 * shared > len(chosen)
    return topic if is_whole and topic != NO_TOPIC else None


def topic_showing(words: Sequence[str], chosen: Integers, draft: Draft) -> int | None:
    """The topic that has most of these texts, if its keywords show the words."""
    topics, counts = np.unique(draft.owners[chosen], return_counts=True)
    topic, keywords = int(topics[counts.argmax()]), draft.model.keywords
    ids = np.unique([id for word in words for id in draft.model.vocabulary.indexes(word)])
    return topic if 0 <= topic < len(keywords) and len(ids) and shows(keywords[topic], ids) else None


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


def _texts_showing(subject: Subject, draft: Draft) -> Integers:
    """Of the texts that are no example. By words alone they need a listed word, or two of a sentence's."""
    texts, has_term = draft.texts, np.zeros(len(draft.texts), bool)
    for term in subject.terms:
        has_term |= texts.bags[:, list(term)].sign().sum(1) == len(term)
    ids = np.flatnonzero(subject.words)
    has_words = has_term if subject.terms else texts.bags[:, ids].sign().sum(1) >= np.clip(len(ids), 1, 2)
    scores, shares = texts.weights @ subject.words * has_words, np.array(SHARE_WITH_WORDS)
    if draft.centres and subject.vector is not None:
        cosines = draft.centres.centred(texts.vectors) @ draft.centres.centred(subject.vector[None])[0]
        is_plausible = has_term | (texts.vectors @ subject.vector > _least_cosine(draft.model, texts))
        scores = (cosines + WORDS_WEIGHT * scores) * is_plausible
        shares = np.where(
            has_term, SHARE_WITH_WORDS, SHARE_WITHOUT_WORDS if subject.terms else SHARE_BY_MEANING
        )
    scores[draft.pinned_rows()] = 0
    best = np.sort(np.append(scores, 0))[-LEAST_TEXTS:]
    return np.flatnonzero((scores >= np.minimum(shares * best.mean(), best[0])) & (scores > 0))
