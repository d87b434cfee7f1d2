"""Tokens laid out for the devices, in a few fixed shapes, so that no new length compiles a new program."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from engine.clustering.centres import Centres
from engine.corpus.arrays import Corpus
from engine.em import devices

SPANS_PER_BATCH = 1 << 13
# The sizes of a strip, and the spans that each has room for.
SLOTS = {64: 16, 1 << 10: 1 << 8, 1 << 14: 1 << 10, 1 << 18: SPANS_PER_BATCH}
STRIPS = tuple(SLOTS)
# A few blocks of the third size cost less than clearing the results of a largest one that is mostly empty.
MOST_PIECES = {STRIPS[2]: 4}


class Tile(NamedTuple):
    """Tokens that are worked on together, with `reach` more on each side.

    A span is a run of tokens between two borders.
    """

    words: Array
    spans: Array
    meaning: Array | None = None  # q_t of each token's clause

    def inner(self, margin: int) -> "Tile":
        return jax.tree.map(lambda row: row[margin : len(row) - margin], self)

    def after(self, count: int) -> "Tile":
        return jax.tree.map(lambda row: row[count:], self)


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Block:
    """A run of tokens cut into one strip a device, which holds word ids, span numbers and any clauses."""

    strips: Any  # [devices, 2 or 3, reach + strip + reach]
    tiles: Any  # [devices]: how many tiles of each strip are in use
    tile: int = field(metadata={"static": True})
    reach: int = field(metadata={"static": True})
    meaning: Any = None  # [devices, clauses, topics]: q_t

    @property
    def strip(self) -> int:
        return self.strips.shape[-1] - 2 * self.reach

    def fold(self, visit: Callable[[Any, Array, Tile], Any], carry: Any) -> Any:
        """On one device: carry ← visit(carry, position, tile), over the tiles of its strip."""

        def step(number: Array, carry: Any) -> Any:
            size = self.tile + 2 * self.reach
            rows = lax.dynamic_slice(
                self.strips, (0, 0, number * self.tile), (1, self.strips.shape[1], size)
            )[0]
            meaning = None if self.meaning is None else self.meaning[0, rows[2]]
            # Without the barrier, every loop that reads the tile works out its place again for each token.
            words, spans = lax.optimization_barrier((rows[0], rows[1]))
            return visit(carry, number * self.tile, Tile(words, spans, meaning))

        # A GPU waits for the host at each turn of a loop, so a strip of one tile gets none.
        if self.tile == self.strip:
            return step(jnp.int32(0), carry)
        return lax.fori_loop(0, self.tiles[0], step, carry)


class BlockSpan(NamedTuple):
    """A block, and where its tokens lie in the batch: `share` to a strip, from `start` to `end`."""

    block: Block
    start: int
    end: int
    share: int

    def gather(self, per_token: Array) -> np.ndarray:
        """What the devices worked out for each token of their strips, back in the corpus's order."""
        return np.concatenate(devices.first_rows(per_token, self.share))[: self.end - self.start]


@dataclass(frozen=True)
class BlockBatch:
    """Whole documents, as pieces; `slots` is the room that a sum for each span takes."""

    pieces: list[BlockSpan]
    span_starts: np.ndarray
    slots: int
    tokens: int


def lay_out(
    corpus: Corpus,
    shape: tuple[int, ...],
    reach: int,
    strips: tuple[int, ...] = STRIPS,
    centres: Centres | None = None,
    in_play: int | None = None,
    meaning_power: float | None = None,
) -> BlockBatch:
    """The corpus as one batch for a table of this shape, in the smallest of `strips` that holds it.

    Tiles are sized for `in_play` topics a token, or else for all.
    """
    count, tokens = devices.mesh().size, len(corpus.words)
    edges = corpus.offsets
    if corpus.borders is not None:
        edges = np.append(np.union1d(edges[:-1], corpus.borders), tokens)
    starts = edges[:-1]
    roomy = (size for size in strips if SLOTS[size] >= len(starts))
    strip = next((size for size in roomy if size * count * MOST_PIECES.get(size, 1) >= tokens), strips[-1])
    fits = len(starts) <= SLOTS[strip]
    slots = SLOTS[strip] if fits else max(SPANS_PER_BATCH, devices.power_of_two(len(starts)))
    tile = devices.tile_size(in_play or shape[1], reach, strip)
    # Padding is the table's last row, which is zero, in a span that no token has.
    vectors = corpus.vectors if centres else None
    rows = np.zeros((3 if vectors else 2, reach + tokens + count * tile + reach), np.int32)
    rows[0], rows[1] = shape[0] - 1, slots
    rows[0, reach : reach + tokens] = corpus.words
    rows[1, reach : reach + tokens] = np.arange(len(starts), dtype=np.int32).repeat(edges[1:] - starts)
    if vectors:
        rows[2, reach : reach + tokens] = vectors.rows
    pieces = []
    for start in range(0, tokens, count * strip):
        end = min(start + count * strip, tokens)
        share = devices.round_up(end - start, count * tile) // count
        laid = np.zeros((count, len(rows), strip + 2 * reach), np.int32)
        for device, first in enumerate(range(start, start + count * share, share)):
            laid[device, :, : share + 2 * reach] = rows[:, first : first + share + 2 * reach]
        meaning = _meaning(laid[:, 2], vectors.clauses, centres, shape[1]) if vectors and centres else None
        if meaning is not None and meaning_power is not None:
            np.power(meaning, meaning_power, out=meaning, where=meaning > 0)
        block = Block(laid, np.full(count, share // tile, np.int32), tile, reach, meaning)
        pieces.append(BlockSpan(block, start, end, share))
    return BlockBatch(pieces, starts, slots, tokens)


def _meaning(clauses: np.ndarray, vectors: np.ndarray, centres: Centres, topics: int) -> np.ndarray:
    """q_t of the clauses that each strip names. The strips then name them by their rows in it."""
    distinct = [np.unique(strip, return_inverse=True) for strip in clauses]
    most = max(len(numbers) for numbers, _ in distinct)
    meaning = np.zeros(
        (len(clauses), devices.power_of_two(max(most, min(clauses.shape[1], 2048))), topics), np.float32
    )
    for device, (numbers, rows) in enumerate(distinct):
        meaning[device, : len(numbers)], clauses[device] = (
            centres.topic_weights(vectors[numbers], topics),
            rows,
        )
    return meaning


def batches_of(corpus: Corpus, strip: int = STRIPS[-1]) -> Iterator[Corpus]:
    """The corpus in runs of whole documents that each fill one block."""
    return corpus.batches(strip * devices.mesh().size, SPANS_PER_BATCH)
