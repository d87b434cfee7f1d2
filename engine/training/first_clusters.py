"""Clusters of a sample of the corpus: how many subjects it has and, with an encoder, their centres."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform

from engine.clustering.centres import Centres
from engine.clustering.clusters import MAX_DIMENSIONS, distinct_rows, embed, gather_round, tf_idf
from engine.clustering.copies import counted_once
from engine.clustering.links import NEIGHBOURS, Neighbourhoods
from engine.clustering.ward import groups_after
from engine.corpus.arrays import Corpus, bags_of, passages
from engine.em.guidance import Guidance
from engine.em.start import CLUSTERED_WORDS, anchors_and_places
from engine.means import Floats, Integers, members, unit
from engine.text import Vocabulary
from engine.text.languages.identification import likeliest_languages

# Finding neighbours costs the square of these.
SAMPLE_DOCUMENTS, SAMPLE_PASSAGES = 12_000, 4_000
# Fewer texts than this show no reliable subjects, and the number of topics follows from the tokens.
FEW_TEXTS, FEW_TEXTS_TOPICS = 60, 20
# With an encoder, so many do: it knows which texts are alike though they share no word.
FEW_VECTORS = 15
TEXTS_A_CLUSTER, MAX_CLUSTERS, CLUSTERS_A_TOPIC = 8, 800, 2
# Shares of the median cluster's coherence. A cluster of clauses with less than the first is about nothing.
# Groups of clauses with a mean cosine of the second between them are one subject, put in other words.
LOOSE_SHARE, ONE_SUBJECT_SHARE = 0.65, 0.25
# Clauses are first put into this many times the groups that their links show, so that none mixes subjects.
FINER = 2
# Bare opinions need a topic from this share of the texts on.
BARE_SHARE = 0.01
# A language's mean vector is drawn towards that of all texts, as if by so many of those.
PRIOR_TEXTS = 10
NO_SUBJECT = -1

# Marks the clusters of bare opinions, given the share of each one's texts that hold each word.
FindBare = Callable[[Centres, sparse.csr_array], NDArray[np.bool_]]


class Clustered(NamedTuple):
    """Centres, the texts that they were made from, the cluster of each, and any topic of bare opinions."""

    centres: Centres
    documents: Integers
    clusters: Integers
    general: int | None = None


class SmallClusters(NamedTuple):
    """The cluster of each text. Each cluster is bare, or loose, or has a subject that others may share."""

    of_texts: Integers
    bare: NDArray[np.bool_]
    subjects: Integers  # NO_SUBJECT for the bare and the loose


class SampleClusters:
    """The texts are the corpus's `units`: with vectors the distinct ones, and without, their passages."""

    def __init__(
        self,
        corpus: Corpus,
        vocabulary: Vocabulary,
        seed: int,
        topics: int | None,
        find_bare: FindBare | None = None,
    ) -> None:
        self._corpus, _ = corpus.units()
        self._by_clause = corpus.clause_spans is not None and corpus.vectors is not None
        self._side = _direction_of_sentiment(corpus) if self._by_clause else None
        self._vocabulary, self._words = vocabulary, len(vocabulary)
        self._topics, self._find_bare = topics, find_bare
        self._random = np.random.default_rng(seed)
        self._counted: dict[int, SmallClusters] = {}  # the clusters behind the answer of `count`

    def count(self) -> int:
        """The number of topics that suits the corpus."""
        if len(self._sample) < (FEW_VECTORS if self._corpus.vectors else FEW_TEXTS):
            return min(max(round((len(self._corpus.words) / 50) ** 0.5), 2), FEW_TEXTS_TOPICS)
        clusters, bare, subjects = small = self._small_clusters(self._cluster_count(FEW_TEXTS_TOPICS // 2))
        count = int(subjects.max()) + 1
        if not self._by_clause or len(self._sample) < FEW_TEXTS:
            count = self._neighbourhoods.count_groups(subjects[clusters], count)
        count += int(bare.any())
        self._counted[count] = small
        return count

    def centres(self, topics: int, guidance: Guidance) -> Clustered:
        """Small clusters, merged into the topics. Seeded and kept topics gather round their words."""
        anchors, free, places = anchors_and_places(guidance, self._words, topics)
        small = self._counted.get(free) or self._small_clusters(self._cluster_count(free), free)
        fixed, has_general = len(anchors), bool(small.bare.any())
        # The groups are the anchors, then the subjects, and last one for all that has none.
        count = fixed + small.subjects.max() + 1
        groups_of_clusters = np.where(small.subjects == NO_SUBJECT, count, fixed + small.subjects)
        groups = groups_of_clusters[small.of_texts]
        unlike = gather_round(
            anchors, tf_idf(self._bags), groups, count + 1, max(len(groups) // (3 * topics), 1)
        )
        merges = self._neighbourhoods.merges(
            np.where(groups < count, groups, NO_SUBJECT), count, fixed + free - has_general, unlike[:, :count]
        )
        topics_of_groups = np.take(places, [*groups_after(merges, count), -1])
        owners = topics_of_groups[np.append(np.arange(fixed), groups_of_clusters)]
        clusters = np.where(groups < fixed, groups, fixed + small.of_texts)
        centres = Centres.of(self._mean, self._vectors, clusters, owners)
        kept = (centres.sizes > 0) & np.append(
            np.ones(fixed, bool), small.bare | (small.subjects != NO_SUBJECT)
        )
        # Were every cluster like a shunned topic, the text would still have to go somewhere.
        kept &= (owners < topics) | (owners[kept] == topics).all()
        centres, used = replace(centres, owners=centres.owners % topics).only(kept), kept[clusters]
        general = places[-1] if has_general else None
        return Clustered(centres, self._documents[used], (np.cumsum(kept) - 1)[clusters[used]], general)

    def _small_clusters(self, count: int, topics: int = 3) -> SmallClusters:
        """`count` clusters, with subjects enough for so many topics. Any bare ones fill one of those."""
        clusters = self._neighbourhoods.clusters(count, self._random)
        plain = SmallClusters(clusters, np.zeros(count, bool), np.arange(count))
        if not (self._by_clause or self._find_bare) or len(self._sample) < FEW_TEXTS:
            return plain
        centres, bare = Centres.of(self._mean, self._vectors, clusters, np.zeros(count, int)), plain.bare
        if self._find_bare and topics > 2:
            holders = members(clusters, count) @ self._bags.sign()
            bare = self._find_bare(centres, sparse.csr_array(holders / np.maximum(centres.sizes, 1)[:, None]))
            # A single cluster may be like an opinion by chance, as wishes are like recommendations.
            bare &= bare.sum() > 1 and centres.sizes[bare].sum() >= BARE_SHARE * len(clusters)
        coherence = np.nanmedian(centres.coherence)
        is_loose = self._by_clause & (centres.coherence < LOOSE_SHARE * coherence)
        has_subject = (centres.sizes > 0) & ~bare & ~is_loose
        if np.count_nonzero(has_subject) < topics:
            return plain
        subjects = np.where(has_subject, np.cumsum(has_subject) - 1, NO_SUBJECT)
        if self._by_clause:
            least = topics - bool(bare.any())
            subjects[has_subject] = self._subjects(
                subjects[clusters], centres.only(has_subject), coherence, least
            )
        return SmallClusters(clusters, bare, subjects)

    def _subjects(self, clusters: Integers, centres: Centres, coherence: float, least: int) -> Integers:
        """The subject of each cluster of clauses; `least` subjects or more.

        People put one subject in many ways, which the links keep apart. Ward's method would join small
        subjects before it joined those, so the last joins go by the mean cosine alone.
        """
        count = len(centres.sizes)
        fine = min(max(FINER * self._neighbourhoods.count_groups(clusters, count), least), count)
        owners = groups_after(self._neighbourhoods.merges(clusters, count, fine), count)
        groups = replace(centres, owners=owners.astype(np.int32)).grouped(fine)
        means = self._impartial(groups.sums / groups.sizes[:, None])
        tree = linkage(squareform(np.maximum(1 - means @ means.T, 0), checks=False), "average")
        apart = fine - np.count_nonzero(tree[:, 2] <= 1 - ONE_SUBJECT_SHARE * coherence)
        return cut_tree(tree, max(apart, least))[owners, 0]

    def _impartial(self, centred: Floats) -> Floats:
        """Less what tells praise from complaint, so that the two share their subject's topic."""
        return centred if self._side is None else centred - np.outer(centred @ self._side, self._side)

    def _cluster_count(self, topics: int) -> int:
        texts = len(self._sample)
        return min(max(min(texts // TEXTS_A_CLUSTER, MAX_CLUSTERS), CLUSTERS_A_TOPIC * topics), texts)

    @cached_property
    def _documents(self) -> Integers:
        """Copies and notices count once: they would be each other's only neighbours."""
        assert self._corpus.vectors
        distinct = distinct_rows(self._corpus.vectors.documents, self._random)
        return counted_once(self._corpus, np.sort(self._random.permutation(distinct)[:SAMPLE_DOCUMENTS]))

    @cached_property
    def _sample(self) -> Corpus:
        if self._corpus.vectors:
            return self._corpus.select(self._documents)
        cut = passages(self._corpus)
        return cut.select(counted_once(cut, np.sort(self._random.permutation(len(cut))[:SAMPLE_PASSAGES])))

    @property
    def _vectors(self) -> np.ndarray:
        assert self._sample.vectors
        return self._sample.vectors.documents

    @cached_property
    def _mean(self) -> np.ndarray:
        """As if with one more vector of zeros, so that a lone text does not lie on the mean."""
        return self._vectors.sum(0) / (len(self._vectors) + 1)

    @cached_property
    def _bags(self) -> sparse.csr_array:
        return bags_of(self._sample, self._words)[:, :CLUSTERED_WORDS]

    @cached_property
    def _neighbourhoods(self) -> Neighbourhoods:
        latent = embed(tf_idf(self._bags), MAX_DIMENSIONS, self._random)
        # In a small corpus, a full set of neighbours would reach into other topics.
        texts = len(latent)
        fitting = texts // (3 * self._topics) if self._topics else max(texts // 30, round(texts**0.5 / 2))
        if not self._corpus.vectors:
            return Neighbourhoods.of(latent, None, int(np.clip(fitting, 4, NEIGHBOURS)))
        languages, centred = self._languages(), self._impartial(self._vectors - self._mean)
        latent = latent * (self._sample.lengths > 0)[:, None]
        if languages is not None:
            # Words would link the texts of one language, and so would what all their vectors share.
            speakers = members(languages, languages.max() + 1)
            means = speakers @ centred / (speakers.sum(1)[:, None] + PRIOR_TEXTS)
            latent, centred = 0 * latent, centred - means[languages]
        least = 3 if texts < FEW_TEXTS else 4
        return Neighbourhoods.of(latent, centred, int(np.clip(fitting, least, NEIGHBOURS)), languages)

    def _languages(self) -> Integers | None:
        """That of each text, by its words, if the corpus has several."""
        languages, spellings = self._vocabulary.options.languages, self._vocabulary.words
        if len(languages) == 1:
            return None
        texts = np.split(self._sample.words, self._sample.offsets[1:-1])
        written = (" ".join(spellings[word] for word in words[:50].tolist()) for words in texts)
        return np.array(likeliest_languages(written, languages))


def _direction_of_sentiment(corpus: Corpus) -> Floats | None:
    """The way that the vectors of clauses move as their sentiment rises, if that is read."""
    if corpus.vectors is None or corpus.clause_sentiments is None or not len(corpus.words):
        return None
    sentiments = corpus.clause_sentiments - corpus.clause_sentiments.mean()
    weights = np.bincount(corpus.vectors.rows, sentiments, len(corpus.vectors.clauses)).astype(np.float32)
    return unit(weights @ corpus.vectors.clauses)
