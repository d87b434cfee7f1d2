"""A linear stand-in for an encoder, fitted to a sample of one corpus, which knows when it is in doubt.

It is a ridge regression from a clause's word pieces to the clause's centred vector. Ridge regression shrinks
what it cannot explain, so a short prediction is an unsure one. So is one from pieces that the sample lacks,
as in text on other subjects.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from engine.encoder.encoder import Encoder
from engine.means import Floats, Integers, unit

PENALTY = 0.3
# A pair of word pieces weighs this much beside a single one that is as rare.
PAIR_WEIGHT = 0.5
# Solving costs the cube of the features.
CLAUSES_A_FEATURE, MOST_FEATURES = 2, 8000
# Every so-manieth clause of the sample is left out of the regression, to set the limits of doubt.
HELD_OUT_EVERY = 8
# Of the sentiments that count as sure, this share may lie on another side than the encoder's.
WRONG_SIDES = 0.02
NEVER = 1e9
STORED = "features", "rarities", "weights", "mean", "growth", "limits", "sampled"


def text_hash(text: str) -> int:
    """The same on any machine, unlike Python's own."""
    return crc32(text.encode(errors="replace"))


class Prediction(NamedTuple):
    """For each clause: its summed states and its sentiment, and whether each of the two is sure."""

    sums: Floats
    sentiments: NDArray[np.float32]
    is_sure_of_vector: NDArray[np.bool_]
    is_sure_of_sentiment: NDArray[np.bool_]


class EncodedSample(NamedTuple):
    """Distinct clauses by rising `text_hash`, their summed states, and their sentiments with their signs."""

    clauses: list[str]
    sums: Floats
    sentiments: Floats
    signs: Integers


class Pieces(NamedTuple):
    """The word pieces of some clauses, one after another."""

    ids: NDArray[np.int64]
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, encoder: Encoder, clauses: list[str]) -> Self:
        cut = encoder.word_pieces(clauses)
        return cls(np.fromiter(chain.from_iterable(cut), np.int64), np.array([*map(len, cut)], np.int64))

    @property
    def offsets(self) -> NDArray[np.int64]:
        return np.append(0, self.counts.cumsum())

    def features(self) -> NDArray[np.int64]:
        """A row for each piece: its id, and a number for its pair with the one before, or −1."""
        pairs = (np.roll(self.ids, 1) + 1) << 32 | self.ids
        pairs[self.offsets[:-1][self.counts > 0]] = -1
        return np.stack([self.ids, pairs], 1)


class Inputs(NamedTuple):
    """For each clause: its tf-idf of the features; the mean input vector of its pieces, followed by a 1; and
    the length of its tf-idf of known pieces, which is 1 if it has no others.

    The input vectors are the encoder's own, and tell something of pieces that the sample lacks.
    """

    bags: sparse.csr_array
    dense: Floats
    familiarity: Floats


@dataclass(frozen=True, eq=False)
class Predictor:
    """`weights` has a row for each of the sorted `features`, one for each number of a piece's input vector,
    and a constant one. Its columns are the centred vector, and last the sentiment.

    `rarities` are the features' idf, and last that of any other piece. A clause of n pieces has summed states
    of length exp(growth[0] · ln(n + 2) + growth[1]). `limits` are the least sureness of a sure vector, and
    the least size of a sure sentiment.

    The clauses of the sample are never predicted, so that topics are found from as many true vectors as have
    been paid for. A stored predictor knows them only by their hashes, `sampled`, and has them encoded again.
    """

    features: NDArray[np.int64]
    rarities: NDArray[np.float32]
    weights: NDArray[np.float16]
    mean: NDArray[np.float32]
    growth: NDArray[np.float64]
    limits: NDArray[np.float64]
    sampled: NDArray[np.uint32]
    sample: EncodedSample | None = field(default=None, repr=False)

    @classmethod
    def fitted(cls, encoder: Encoder, sample: EncodedSample, doubted_share: float) -> Self:
        """The predictor that doubts about this share of the word pieces in text like the sample."""
        pieces, vectors = Pieces.of(encoder, sample.clauses), unit(sample.sums)
        features, counts = np.unique(pieces.features(), return_counts=True)
        repeated = np.flatnonzero((counts > 1) & (features >= 0))
        most = min(len(vectors) // CLAUSES_A_FEATURE, MOST_FEATURES)
        kept = np.sort(repeated[np.argsort(-counts[repeated], kind="stable")[:most]])
        rarities = 1 + np.log1p(len(vectors) / np.append(counts[kept], 1), dtype=np.float32)
        growth = np.polyfit(np.log(pieces.counts + 2), np.log(np.linalg.norm(sample.sums, axis=1)), 1)
        hashes, none = np.array([*map(text_hash, sample.clauses)], np.uint32), np.empty(0, np.float16)
        blank = cls(features[kept], rarities, none, vectors.mean(0), growth, np.zeros(2), hashes, sample)

        is_held_out = np.arange(len(vectors)) % HELD_OUT_EVERY == 0
        inputs = blank._inputs(encoder, pieces)
        targets = np.column_stack([vectors - blank.mean, sample.sentiments]).astype(np.float32)
        weights = _ridge(inputs.bags[~is_held_out], inputs.dense[~is_held_out], targets[~is_held_out])
        fitted = replace(blank, weights=weights.astype(np.float16))

        _, sureness, sentiments = fitted._outputs(Inputs(*(each[is_held_out] for each in inputs)))
        limits = (
            np.quantile(sureness.repeat(pieces.counts[is_held_out]), doubted_share),
            _least_sure(sentiments, sample.signs[is_held_out]),
        )
        # Rounded, a limit is no clause's own figure, which another machine might put on the other side.
        return replace(fitted, limits=np.round(limits, 3))

    def predict(self, encoder: Encoder, clauses: list[str]) -> Prediction:
        """A clause's prediction depends on no other. That of an empty one is zeros, and sure."""
        pieces = Pieces.of(encoder, clauses)
        centred, sureness, sentiments = self._outputs(self._inputs(encoder, pieces))
        is_empty = pieces.counts == 0
        # From the mean, go in the predicted direction to where the vector has length 1.
        directions = unit(centred)
        along = directions @ self.mean
        reach = np.sqrt(np.maximum(along**2 + 1 - self.mean @ self.mean, 0)) - along
        lengths = np.exp(np.polyval(self.growth, np.log(pieces.counts + 2))) * ~is_empty
        prediction = Prediction(
            ((self.mean + reach[:, None] * directions) * lengths[:, None]).astype(np.float32),
            (sentiments.clip(-1, 1) * ~is_empty).astype(np.float32),
            is_empty | (sureness >= self.limits[0]),
            is_empty | (abs(sentiments) >= self.limits[1]),
        )
        self._recall_sample(clauses, prediction)
        return prediction

    def _recall_sample(self, clauses: list[str], prediction: Prediction) -> None:
        """Gives the sample's own clauses their true answers or, without those, puts them in doubt."""
        hashes = np.array([*map(text_hash, clauses)], np.uint32)
        places = self.sampled.searchsorted(hashes).clip(max=len(self.sampled) - 1)
        for row in np.flatnonzero(self.sampled[places] == hashes):
            sample, place, is_known = self.sample, places[row], False
            if sample and (is_known := sample.clauses[place] == clauses[row]):
                prediction.sums[row], prediction.sentiments[row] = (
                    sample.sums[place],
                    sample.sentiments[place],
                )
            prediction.is_sure_of_vector[row] = prediction.is_sure_of_sentiment[row] = is_known

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {f"predictor_{name}": getattr(self, name) for name in STORED}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self | None:
        """The one that `to_arrays` put among these arrays, if any."""
        if "predictor_features" not in arrays:
            return None
        return cls(**{name: arrays[f"predictor_{name}"] for name in STORED}, sample=None)

    def check(self, encoder: Encoder) -> None:
        """Raises a ValueError unless it is whole, and suits this encoder."""
        count, inputs = self.features.size, encoder.bert.config.hidden_size + 1
        shapes = [(count,), (count + 1,), (count + inputs, encoder.size + 1), (encoder.size,), (2,), (2,)]
        arrays = self.to_arrays().values()
        is_shaped = [array.shape for array in arrays] == [*shapes, (self.sampled.size,)]
        if not (is_shaped and count and self.sampled.size and self.features.dtype == np.int64):
            raise ValueError("the predictor does not suit the encoder")
        if not all(np.isfinite(array).all() for array in arrays) or abs(self.growth).max() > 10:
            raise ValueError("the predictor is not finite")

    def _inputs(self, encoder: Encoder, pieces: Pieces) -> Inputs:
        found, count, offsets = pieces.features(), len(self.features), pieces.offsets
        columns = self.features.searchsorted(found).clip(max=count - 1)
        is_known = self.features[columns] == found
        rarities = self.rarities[np.where(is_known, columns, count)]
        owners = np.repeat(np.arange(len(pieces.counts)), pieces.counts)
        lengths = np.sqrt(np.bincount(owners, rarities[:, 0] ** 2))[owners, None]
        values = (rarities * is_known * [1, PAIR_WEIGHT] / lengths).astype(np.float32)
        bags = sparse.csr_array((values.ravel(), columns.ravel(), 2 * offsets), (len(pieces.counts), count))
        table = encoder.bert.piece_vectors
        holds = sparse.csr_array((rarities[:, 0], pieces.ids, offsets), (len(pieces.counts), len(table)))
        dense = np.column_stack([unit(holds @ table), np.ones(len(pieces.counts), np.float32)])
        return Inputs(bags, dense, np.sqrt(np.bincount(owners, values[:, 0] ** 2, len(pieces.counts))))

    def _outputs(self, inputs: Inputs) -> tuple[Floats, Floats, Floats]:
        """The centred vectors, how sure they are, and the sentiments."""
        of_features, of_dense = self._weights
        outputs = inputs.bags @ of_features + inputs.dense @ of_dense
        return outputs[:, :-1], np.linalg.norm(outputs[:, :-1], axis=1) * inputs.familiarity, outputs[:, -1]

    @cached_property
    def _weights(self) -> tuple[Floats, Floats]:
        """In float32, the rounding of a dense product's row would depend on the size of its batch."""
        of_features, of_dense = np.split(self.weights, [len(self.features)])
        return of_features.astype(np.float32), of_dense.astype(np.float64)


def _ridge(bags: sparse.csr_array, dense: Floats, targets: Floats) -> Floats:
    """The weights of the sparse inputs, and under them those of the dense ones."""
    count = bags.shape[1]
    # Cholesky's method reads only the upper triangle.
    gram = np.zeros((count + dense.shape[1],) * 2, np.float32, order="F")
    products = (bags.T @ bags).tocoo()
    gram[products.coords] = products.data
    gram[:count, count:], gram[count:, count:] = bags.T @ dense, dense.T @ dense
    gram[np.diag_indices_from(gram)] += PENALTY
    factor = linalg.cho_factor(gram, overwrite_a=True, check_finite=False)
    return linalg.cho_solve(factor, np.vstack([bags.T @ targets, dense.T @ targets]), check_finite=False)


def _least_sure(sentiments: Floats, true_signs: Integers) -> float:
    """The least size from which on few enough of these are wrong, even if the next one were."""
    order = np.argsort(-abs(sentiments))
    wrong = np.cumsum(np.sign(sentiments[order]) != true_signs[order])
    sure = np.flatnonzero(wrong + 1 <= WRONG_SIDES * np.arange(1, len(order) + 1))
    return float(abs(sentiments[order[sure[-1]]])) if len(sure) else NEVER
