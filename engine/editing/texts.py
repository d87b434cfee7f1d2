"""The pieces of a corpus that are each given one topic when topics are divided, found or compared."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from engine.clustering.clusters import MAX_DIMENSIONS, embed, k_means, tf_idf
from engine.clustering.links import NEIGHBOURS, Neighbourhoods
from engine.clustering.ward import Join, groups_after
from engine.corpus.arrays import Corpus, bags_of, passages
from engine.em.pins import Pins, fingerprints
from engine.means import Floats, Integers, members

# Finding neighbours costs the square of this.
CLUSTERED_TEXTS = 8000
TEXTS_A_CLUSTER, MAX_CLUSTERS = 5, 800


@dataclass(frozen=True)
class Texts:
    """With an encoder's vectors, whole documents; without, passages. `documents` has the document of each."""

    corpus: Corpus
    documents: Integers
    words: int

    @classmethod
    def of(cls, corpus: Corpus, words: int) -> Self:
        """`words` is the size of the corpus's vocabulary."""
        units, documents = corpus.units()
        if units.vectors:
            return cls(units, documents, words)
        cut = passages(units)
        return cls(cut, documents[units.offsets.searchsorted(cut.offsets[:-1], "right") - 1], words)

    def __len__(self) -> int:
        return len(self.corpus)

    def sample(self, count: int) -> Self:
        """At most `count` of the texts, always the same ones."""
        if len(self) <= count:
            return self
        chosen = np.sort(np.random.default_rng(0).permutation(len(self))[:count])
        return type(self)(self.corpus.select(chosen), self.documents[chosen], self.words)

    def including(self, more: Corpus) -> tuple[Self, Integers]:
        """These texts, then those of `more` that are not among them; and the row of each of `more`.

        The further ones have −1 as their document.
        """
        rows = np.full(len(more), -1)
        pins = Pins.of(self.words, zip(fingerprints(more, self.words), range(len(more)), strict=True))
        for row, numbers in pins.found_in(self.corpus).items() if pins else ():
            rows[numbers] = row
        if not len(new := np.flatnonzero(rows < 0)):
            return self, rows
        rows[new] = len(self) + np.arange(len(new))
        corpus = Corpus.joined([self.corpus, more.select(new)]) if len(self) else more.select(new)
        return type(self)(corpus, np.append(self.documents, np.full(len(new), -1)), self.words), rows

    @property
    def vectors(self) -> Floats:
        assert self.corpus.vectors, "only a model with an encoder asks for vectors"
        return self.corpus.vectors.documents

    @cached_property
    def bags(self) -> sparse.csr_array:
        """Texts × words counts."""
        return bags_of(self.corpus, self.words)

    @cached_property
    def weights(self) -> sparse.csr_array:
        """Texts × words tf-idf, in rows of unit length."""
        return tf_idf(self.bags)

    def counts(self, chosen: Integers, groups: Integers, count: int) -> Floats:
        """Words × groups: the tokens of the chosen texts, each text in its group."""
        return (members(groups, count) @ self.bags[chosen]).T.toarray(order="C")

    def tree(self, chosen: Integers, least_clusters: int = 1) -> tuple[Integers, list[Join]]:
        """A small cluster for each chosen text, and the merges that make one group of the clusters."""
        random = np.random.default_rng(0)
        count = min(max(len(chosen) // TEXTS_A_CLUSTER, least_clusters), MAX_CLUSTERS, len(chosen))
        latent = embed(self.weights[chosen], min(max(count, 8), MAX_DIMENSIONS), random)
        centred = self.vectors[chosen] - self.vectors[chosen].mean(0) if self.corpus.vectors else None
        neighbourhoods = Neighbourhoods.of(latent, centred, int(np.clip(len(chosen) // 300, 5, NEIGHBOURS)))
        clusters = np.unique(k_means(neighbourhoods.points, count, random), return_inverse=True)[1]
        return clusters, neighbourhoods.merges(clusters, clusters.max() + 1, 1)

    def divide(self, chosen: Integers, parts: int) -> Integers:
        """A part for each chosen text. Texts that are all alike make fewer parts."""
        clusters, merges = self.tree(chosen, 2 * parts)
        return groups_after(merges[: max(len(merges) + 1 - parts, 0)], len(merges) + 1)[clusters]
