"""Whether a run encodes all its clauses or predicts most of them, and the sample that it learns that from."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, compress
from typing import NamedTuple, Self

import numpy as np

from engine.corpus.group import Group
from engine.corpus.parts import TextParts
from engine.encoder.predictor import EncodedSample, Predictor, text_hash
from engine.model.clause_reader import ClauseReader
from engine.sentiment.scores import signs
from engine.text import Text
from engine.threads import cancelling_pool

# Predicting costs a little quality, so it starts only where encoding these many characters would take half a
# minute. Categories can be far nearer to each other than found topics, and languages share no word pieces:
# with those it waits for the second number.
LEAST_CHARACTERS, LEAST_DEMANDING_CHARACTERS = 2_000_000, 15_000_000
# Of N clauses, the sample has this many times √N, within these characters.
SAMPLE_SCALE, MOST_SAMPLED_CHARACTERS = 35, 3_000_000
# So large a share of the text is in doubt at that size. It falls with the root of the size, to the second.
DOUBTED_SHARE, LEAST_DOUBTED_SHARE = 0.3, 0.03
# The sample is drawn from at most so many parts, from all over the corpus.
SAMPLED_PARTS = 32
LONGEST_SAMPLED, LEAST_SAMPLED = 5000, 1000
CLAUSES_AT_ONCE = 500


class ClauseCounts(NamedTuple):
    """A corpus's documents, their clauses, and the characters of those that an encoder would read."""

    documents: int
    clauses: int
    characters: int


class PredictionPlan(NamedTuple):
    """The clauses to encode as a sample, the documents that hold them, and the share to doubt."""

    clauses: int
    documents: int
    doubted_share: float

    @classmethod
    def of(cls, corpus: ClauseCounts, is_demanding: bool) -> Self | None:
        """None if all of the corpus is to be encoded."""
        documents, clauses, characters = corpus
        least = LEAST_DEMANDING_CHARACTERS if is_demanding else LEAST_CHARACTERS
        if characters < least:
            return None
        sampled = min(round(SAMPLE_SCALE * clauses**0.5), clauses * MOST_SAMPLED_CHARACTERS // characters)
        doubted = max(DOUBTED_SHARE * (least / characters) ** 0.5, LEAST_DOUBTED_SHARE)
        # Twice the documents that should do, since clauses repeat.
        return cls(sampled, 2 * sampled * documents // clauses + 1, doubted)


def fit_predictor(
    texts: TextParts, reader: ClauseReader, plan: PredictionPlan, group: Group, keep_alive: Callable[[], None]
) -> Predictor | None:
    """The same for every member. None if the corpus has few distinct clauses, which are quickly encoded.

    Texts are drawn by their hashes, so a corpus that gains or loses a few keeps nearly the same sample.
    """
    assert reader.encoder
    parts = range(0, len(texts), -(-len(texts) // SAMPLED_PARTS))
    drawn = heapq.nsmallest(plan.documents, _distinct(texts, parts), key=_hash)
    clauses = heapq.nsmallest(plan.clauses, set(reader.cut([*drawn]).texts) - {""}, key=_hash)
    clauses = list(compress(clauses, reader.encoder.word_pieces(clauses)))
    if len(clauses) < min(plan.clauses / 2, LEAST_SAMPLED):
        return None
    sample = _encoded_sample(clauses, reader, group, keep_alive)
    # Only the leader solves the regression, which another processor would round otherwise.
    fitted = Predictor.fitted(reader.encoder, sample, plan.doubted_share).to_arrays() if group.leads else {}
    predictor = Predictor.from_arrays(group.leaders(fitted))
    assert predictor
    return replace(predictor, sample=sample)


def _encoded_sample(
    clauses: list[str], reader: ClauseReader, group: Group, keep_alive: Callable[[], None]
) -> EncodedSample:
    """Each member writes its share of the batches into zeros, so the group's total holds them all."""
    assert reader.encoder
    sums = np.zeros((len(clauses), reader.encoder.size), np.float32)
    sentiments = np.zeros(len(clauses), np.float32)
    batches = [slice(first, first + CLAUSES_AT_ONCE) for first in range(0, len(clauses), CLAUSES_AT_ONCE)]
    own = [batches[number] for number in group.share(len(batches))]
    with cancelling_pool(2, "encoding") as threads:
        encoded = threads.map(reader.encoded, (clauses[batch] for batch in own))
        for batch, (batch_sums, batch_sentiments) in zip(own, encoded, strict=True):
            sums[batch], sentiments[batch] = batch_sums, batch_sentiments
            keep_alive()
    sums, sentiments = group.total(sums), group.total(sentiments)
    return EncodedSample(clauses, sums, sentiments, signs(sentiments))


def _distinct(texts: TextParts, parts: range) -> Iterator[str]:
    return chain.from_iterable(set(map(_opening, texts.read(number))) for number in parts)


def _opening(text: Text) -> str:
    return (text if isinstance(text, str) else " ".join(text))[:LONGEST_SAMPLED]


def _hash(text: str) -> tuple[int, str]:
    return text_hash(text), text
