"""Tagging: the topics of each token of new text, and each document's θ."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple, Self

import jax
import numpy as np
from jax import Array
from numpy.typing import NDArray

from engine.corpus.arrays import Corpus, Vectors
from engine.em import devices
from engine.em.blocks import STRIPS, BlockBatch, batches_of, lay_out
from engine.em.collect import Wanted, collect
from engine.em.em_model import EmModel
from engine.em.estep import Table, background_mask, make_table
from engine.em.options import Context

# Any `top` up to this shares one program; a larger one sorts the whole distributions.
QUICK_TOP = 5
# More would hand a text on two subjects to whichever its whole vector is nearer to.
MEANING_TOKENS = 2
# Where the tags take in little of q, it counts in θ as up to this share of further tokens.
MEANING_SHARE = 0.35

table_of = jax.jit(make_table, static_argnames="smoothing")


class Tags(NamedTuple):
    """Each token's likeliest topics with their p_ti, and each document's θ: zeros with no token or vector."""

    topics: NDArray[np.uint16]
    p: NDArray[np.float32]
    mean: NDArray[np.float32]
    geometric: NDArray[np.float32]  # has no rows unless asked for


class Tagger:
    """A model on the devices. It holds no other state, so threads can share it."""

    def __init__(self, model: EmModel) -> None:
        (self.words, self.topics), self.context = model.phi.shape, model.context
        self.centres, self._pins, self._alive = model.centres, model.pins, model.topic_counts > 0
        shape = devices.padded_shape(self.words, self.topics)
        padded = devices.pad(model.phi, shape), devices.pad(model.topic_counts, shape[1:])
        mask = background_mask(model.background, shape[1])
        phi, self.topic_counts, background = devices.put((*padded, mask))
        self.table = table_of(phi, self.topic_counts, self.words, background, self.context.smoothing)

    @classmethod
    def in_training(
        cls, table: Table, topic_counts: Array, words: int, topics: int, context: Context
    ) -> Self:
        """A tagger over arrays that are on the devices already."""
        tagger = cls.__new__(cls)
        tagger.table, tagger.topic_counts, tagger.context = table, topic_counts, context
        tagger.words, tagger.topics, tagger.centres, tagger._pins = words, topics, None, None
        return tagger

    def tag(self, corpus: Corpus, top: int = 3, geometric: bool = True) -> Tags:
        """The `top` topics of each token, likeliest first, and θ by both methods."""
        top = min(top, self.topics)
        wanted = Wanted(QUICK_TOP if 0 < top <= QUICK_TOP else 0, top > QUICK_TOP, geometric)
        topics = np.empty((len(corpus.words), top), np.uint16)
        p = np.empty(topics.shape, np.float32)
        thetas = np.zeros((1 + geometric, len(corpus), self.topics), np.float32)
        token = document = 0
        for part, batch in self.batches(corpus, wanted):
            sums = np.zeros((1 + geometric, len(batch.span_starts), self.topics), np.float32)
            for piece, arrays, partial in collect(batch, self.table, self.context, wanted):
                sums += partial[..., : self.topics]
                if top:
                    found = sort_rows(arrays[0], top) if wanted.dense else arrays
                    rows = slice(token + piece.start, token + piece.end)
                    topics[rows], p[rows] = found[0][:, :top], found[1][:, :top]
            thetas[:, document : document + len(part)] = document_thetas(part, batch, sums)
            token, document = token + batch.tokens, document + len(part)
        if self.centres and corpus.vectors and corpus.vectors.documents.any():
            self._add_meaning(
                thetas, corpus.lengths, self.centres.topic_weights(corpus.vectors.documents, self.topics)
            )
        if self._pins:
            self._pins.overrule(corpus, topics, p, thetas)
        return Tags(topics, p, thetas[0], thetas[1] if geometric else thetas[0][:0])

    def _add_meaning(self, thetas: np.ndarray, lengths: np.ndarray, weights: np.ndarray) -> None:
        """A document's own q counts as further tokens in the mean, and as a factor in the geometric."""
        q = weights * self._alive
        untaken = 0 if self.context.meaning is None else 1 - self.context.meaning
        tokens = MEANING_TOKENS + MEANING_SHARE * untaken * lengths[:, None]
        thetas[0] = thetas[0] * lengths[:, None] + tokens * q / q.sum(1, keepdims=True)
        thetas[1:] = np.where(lengths[:, None] > 0, thetas[1:], 1) * q
        thetas /= thetas.sum(2, keepdims=True)

    def theta(self, corpus: Corpus, method: Literal["mean", "geometric"] = "mean") -> NDArray[np.float32]:
        """Each document's topics: the mean of p_ti, or norm_t (Π_i θ_ti)^(1/n_d)."""
        return getattr(self.tag(corpus, top=0, geometric=method == "geometric"), method)

    def distributions(
        self, corpus: Corpus, context: Context | None = None
    ) -> Iterator[tuple[int, NDArray[np.float32], NDArray[np.float32]]]:
        """In order and in bounded blocks: the position of a block's first token, its p_ti and its θ_ti."""
        wanted, token, context = Wanted(dense=True), 0, context or self.context
        for _, batch in self.batches(corpus, wanted, context):
            for piece, (p, theta), _ in collect(batch, self.table, context, wanted):
                yield token + piece.start, p[:, : self.topics], theta[:, : self.topics]
            token += batch.tokens

    def warm(self) -> None:
        """Compile, or load from the cache, the programs that requests for tags and θ run."""
        for strip in STRIPS:
            corpus = Corpus.of([np.zeros(strip // 2 * devices.mesh().size)])
            if self.centres:
                vector = self.centres.directions[:1]
                corpus = replace(corpus, vectors=Vectors(vector, corpus.words, vector))
            self.tag(corpus, geometric=False)
            self.theta(corpus)

    def batches(
        self, corpus: Corpus, wanted: Wanted, context: Context | None = None
    ) -> Iterator[tuple[Corpus, BlockBatch]]:
        strips, reach = STRIPS[:-1] if wanted.dense else STRIPS, (context or self.context).reach
        shape = self.table.topics_of_words.shape
        for part in batches_of(corpus, strips[-1]):
            yield part, lay_out(part, shape, reach, strips, self.centres, meaning_power=self.context.meaning)


def sort_rows(p: np.ndarray, top: int) -> list[np.ndarray]:
    topics = np.argsort(-p, axis=1, kind="stable")[:, :top]
    return [topics, np.take_along_axis(p, topics, axis=1)]


def document_thetas(corpus: Corpus, batch: BlockBatch, sums: np.ndarray) -> np.ndarray:
    """θ by each method, from the sums over spans of p_ti and, if they are there, of ln θ_ti."""
    lengths = corpus.lengths
    if corpus.borders is not None:
        firsts = np.searchsorted(batch.span_starts, corpus.offsets[:-1])
        sums = np.add.reduceat(sums, firsts, axis=1)
    if len(sums) > 1:
        sums[1] = np.exp(sums[1] / np.maximum(lengths, 1)[:, None])
    return sums * ((lengths > 0) / np.maximum(sums.sum(2), 1e-30))[..., None]
