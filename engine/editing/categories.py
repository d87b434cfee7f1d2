"""Topics from a user's categories: the rule, run on their names and examples and on a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax

from engine.clustering.centres import Centres
from engine.clustering.ward import groups_after, ward_joins
from engine.corpus.arrays import Corpus
from engine.editing import rule
from engine.editing.draft import filled_up
from engine.editing.encoded_examples import encoded
from engine.editing.texts import Texts
from engine.means import Floats, Integers, members, unit
from engine.model.examples import TopicExample
from engine.model.topic_model import TopicModel
from engine.tagging.document_fit import NO_TOPIC

# The rule runs on at most so many of the corpus's documents, and its regression on so many examples.
DOCUMENTS, REGRESSED_EXAMPLES = 12_000, 3000
FOLDS = 10
# The guessed shares are a softmax of the scores, in which a typical text's best score is this.
DECISIVENESS = 6
# The standard deviation of the categories' log sizes that guessing causes, from examples and from names.
SIZE_NOISE, NAME_NOISE = 0.3, 0.55
# In a clause's topic, its cosine to a category weighs this much beside ln of its document's share.
CLAUSE_WEIGHT = 4
# A found topic belongs to a category if it is this share as like it as the category's likest topic is.
CLAIMED_SHARE = 0.5


@dataclass(frozen=True)
class Labelling:
    """Whole documents, and after them the examples that are not among those. `rows` has each example's."""

    texts: Texts
    centres: Centres | None
    space: rule.Space
    examples: Sequence[TopicExample]
    rows: Integers
    count: int

    @classmethod
    def of(
        cls, corpus: Corpus, read: Corpus, rows: Integers, examples: Sequence[TopicExample], words: int
    ) -> Self:
        """`read` and `rows` are what `encoded` gives for the examples."""
        texts, places = Texts(corpus, np.arange(len(corpus)), words).including(read)
        none = np.empty(0, np.int64)
        centres = None
        if corpus.vectors:
            centres = Centres.of(texts.vectors.sum(0) / (len(texts) + 1), texts.vectors[:0], none, none)
        space = rule.Space.of(texts, np.arange(len(texts)), centres)
        return cls(texts, centres, space, examples, places[rows], max(each.topic for each in examples) + 1)

    @cached_property
    def answers(self) -> tuple[Integers, Floats]:
        """The rows that are example texts, and a 1 for each of their categories."""
        is_text = np.array([each.kind == "text" for each in self.examples])
        known, numbers = np.unique(self.rows[is_text], return_inverse=True)
        answers = np.zeros((len(known), self.count), np.float32)
        answers[numbers, self._topics[is_text]] = 1
        return known, answers

    def shares(self, hidden: Integers | None = None) -> Floats:
        """Texts × categories, as if the `hidden` rows were no examples."""
        known, answers = self.answers
        is_shown = ~np.isin(known, [] if hidden is None else hidden)
        columns = is_shown[self._regressed]
        used = self._regressed[columns]
        scores = rule.guess(
            self._kernel[:, columns], self._prior, known[used], answers[used], rule.EXAMPLE_NOISE
        )
        known, answers = known[is_shown], answers[is_shown]
        found = rule.spread(self.space, _as_shares(scores), known, answers)
        if len(known) >= self.count:
            return _evened(found, SIZE_NOISE)
        # Names lie apart from the texts that they name, so the texts that they have found get the larger say.
        points = self.space.points
        scores = scores + 2 * points @ unit(_evened(found, NAME_NOISE).T ** 2 @ points).T
        return _evened(
            rule.spread(self.space, _as_shares(scores, 2 * DECISIVENESS), known, answers), NAME_NOISE
        )

    def scores_of_units(self, shares: Floats, units: Corpus, documents: Integers) -> Floats:
        """Units × categories, for these parts of its `documents`. A clause goes by its own vector too."""
        scores, centres = np.log(shares + 1e-9)[documents], self.centres
        if centres and units.vectors and len(np.unique(documents)) < len(documents):
            directions = unit(shares.T**3 @ centres.centred(self.texts.vectors))
            scores += CLAUSE_WEIGHT * centres.centred(units.vectors.documents) @ directions.T
        return scores

    def by_names(self) -> Integers:
        """Each text's category by the names and descriptions alone, whatever sizes that gives."""
        none = np.empty(0, np.int64)
        return rule.spread(self.space, _as_shares(self._prior), none, self._prior[none]).argmax(1)

    def guesses(self) -> list[int | None]:
        """The category that each example text gets by cross-validation."""
        known, answers = self.answers
        order = np.random.default_rng(0).permutation(len(known))
        rows = known[order[np.argsort(answers[order].argmax(1), kind="stable")]]
        found, folds = np.zeros(len(self.texts), np.int64), FOLDS if len(known) < 1000 else FOLDS // 2
        for fold in range(min(folds, len(known))):
            hidden = rows[fold::folds]
            found[hidden] = self.shares(hidden)[hidden].argmax(1)
        return [
            int(found[row]) if each.kind == "text" else None
            for each, row in zip(self.examples, self.rows, strict=True)
        ]

    @cached_property
    def _topics(self) -> Integers:
        return np.array([each.topic for each in self.examples])

    @cached_property
    def _prior(self) -> Floats:
        """Each text's mean cosine to each category's name and description."""
        described = [k for k, each in enumerate(self.examples) if each.kind != "text"]
        holds = members(self._topics[described], self.count)
        return self.space.cosines(self.rows[described]) @ (holds.T / np.maximum(holds.sum(1), 1)).toarray()

    @cached_property
    def _regressed(self) -> Integers:
        """Which of the answers the regression takes: of many, about as many for each category."""
        _, answers = self.answers
        keys = np.random.default_rng(0).random(len(answers)) * answers.sum(0)[answers.argmax(1)]
        return np.sort(np.argsort(keys)[:REGRESSED_EXAMPLES])

    @cached_property
    def _kernel(self) -> Floats:
        return self.space.kernel(self.answers[0][self._regressed])


def sampled_documents(corpus: Corpus) -> Integers:
    """Those that the rule runs on, in order."""
    return np.sort(np.random.default_rng(0).permutation(len(corpus))[:DOCUMENTS])


def _as_shares(scores: Floats, decisiveness: float = DECISIVENESS) -> Floats:
    best = scores.max(1)
    return softmax(scores * decisiveness / (np.median(best[best > 0]) if best.max() > 0 else 1), axis=1)


def _evened(shares: Floats, noise: float) -> Floats:
    """The shares, with the categories' sizes drawn together by as much as chance could have parted them."""
    variance = np.log(np.bincount(shares.argmax(1), minlength=shares.shape[1]) + 1).var()
    wanted = (shares.sum(0) + 1e-9) ** max(1 - noise**2 / max(variance, 1e-9), 0)
    for _ in range(3):
        shares = shares * (wanted / (shares.sum(0) + 1e-9)).astype(np.float32)
        shares /= shares.sum(1, keepdims=True) + 1e-20
    return shares


class FoundTopics(NamedTuple):
    """The topics that a corpus shows by itself: that of each of its units, and any of bare opinions."""

    of_units: Integers
    general: int | None = None


class Categorized(NamedTuple):
    """The start of a model whose first topics are the categories.

    `units` are those of the corpus that went into the centres, and `clusters` has the cluster of each.
    """

    topics: int
    counts: Floats
    centres: Centres | None
    units: Integers
    clusters: Integers
    general: int | None
    examples: list[TopicExample]
    read: tuple[Corpus, Integers]  # what `encoded` gives for them


def categorize(
    reader: TopicModel,
    corpus: Corpus,
    examples: Sequence[TopicExample],
    found: FoundTopics | None = None,
    further: int | None = None,
) -> Categorized:
    """The `found` topics that no category claims follow the categories: so many, or else all of them.

    Every category needs an example. Of `reader`, only the way that it reads text matters.
    """
    words, every_unit = len(reader.vocabulary), corpus.units()[1]
    chosen = sampled_documents(corpus)
    read = encoded(reader, examples)
    labelling = Labelling.of(corpus.select(chosen), *read, examples, words)
    shares, centres, count = labelling.shares(), labelling.centres, labelling.count
    units, documents = labelling.texts.corpus.units()
    texts, positions = Texts(units, documents, words), np.flatnonzero(np.isin(every_unit, chosen))
    is_example = np.isin(documents, labelling.rows)
    scores = labelling.scores_of_units(shares, units, documents)
    for example, row in zip(examples, labelling.rows, strict=True):
        if example.kind != "text":
            scores[documents == row, example.topic] += 100
    topics, general = scores.argmax(1), None
    weights = np.where(is_example, rule.EXAMPLE_WEIGHT, shares[documents, topics])
    if found:
        groups = np.append(found.of_units[positions], np.full(len(units) - len(positions), NO_TOPIC))
        places = _further_topics(labelling, texts, groups, further)
        moving = (places[groups] != NO_TOPIC) & ~is_example
        topics[moving], weights[moving] = count + places[groups][moving], 1
        if found.general is not None and np.sum(places == places[found.general]) == 1:
            general = count + int(places[found.general]) if places[found.general] != NO_TOPIC else None
        count += int(places.max()) + 1 if further is None else further
    guessed = [replace(each, guess=guess) for each, guess in zip(examples, labelling.guesses(), strict=True)]
    counts, clusters = texts.counts(np.arange(len(units)), topics, count), np.zeros(len(units), np.int64)
    if centres:
        centres, clusters = rule.clusters_of(centres.mean, texts.vectors, topics, len(texts))
        taught = np.argsort(-weights, kind="stable")[: 2 * DOCUMENTS]
        everything = np.arange(len(centres.owners))
        centres = rule.turned(centres, texts.vectors[taught], topics[taught], weights[taught], everything)
    counts = filled_up(counts, np.flatnonzero(np.bincount(topics[: len(positions)], minlength=count) == 0))
    return Categorized(count, counts, centres, positions, clusters[: len(positions)], general, guessed, read)


def _further_topics(labelling: Labelling, texts: Texts, groups: Integers, further: int | None) -> Integers:
    """For each group of the texts, and last for none: its number among the further topics, or NO_TOPIC."""
    centres, size = labelling.centres, int(groups.max()) + 1

    def summed(of: Texts, rows: Integers, owners: Integers, count: int) -> Floats:
        holds = members(owners, count)
        return unit(
            holds @ centres.centred(of.vectors[rows]) if centres else (holds @ of.weights[rows]).toarray()
        )

    grouped, topics = (
        np.flatnonzero(groups != NO_TOPIC),
        np.array([each.topic for each in labelling.examples]),
    )
    directions, sizes = summed(texts, grouped, groups[grouped], size), np.bincount(groups[grouped])
    likeness = directions @ summed(labelling.texts, labelling.rows, topics, labelling.count).T
    # A category that the corpus lacks has no likest topic to go by, so it is held to the usual one's.
    claims = (likeness / np.maximum(likeness.max(0), max(np.median(likeness.max(0)), 1e-9))).max(1)
    if len(texts) == len(labelling.texts):
        claims[groups[grouped[np.isin(grouped, labelling.answers[0])]]] = 1
    order = np.argsort(claims, kind="stable")
    order = order[sizes[order] > 0]
    left = order[: max(np.count_nonzero(claims[order] < CLAIMED_SHARE), further or 0)]
    left, places = left[np.argsort(-sizes[left], kind="stable")], np.full(size + 1, NO_TOPIC)
    if len(left):
        places[left] = groups_after(
            ward_joins(directions[left], sizes[left], further or len(left)), len(left)
        )
    return places
