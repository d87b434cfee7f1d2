"""A tagged corpus as it is stored: named groups of arrays, each for one run of documents.

    mean/N, geometric/N   `theta` [documents, T]; zeros where there is none
    tags/N                `words` [tokens], and each token's best `topics` with their `p` in 65,535ths
    mentions/N            `mentions`, whose documents go by their positions in the corpus
    examples              for each `keys` = word·T + topic, the best one of `documents`, and its grade
    index                 `version`, each run's first document; each document's known tokens, `fit` and topic,
                          and whether it is `unanswered`
    vectors/N, clauses/N  with an encoder, float16 vectors: of `documents`; of `clauses`, with tokens' `rows`

The index also has the documents' `numbers`, by which `JoinedRuns` finds them when their corpus has changed.
Without them, a document's number is its position.
Tags may also hold their tokens' `places`. Without them, the text is read again to find the words.
They may hold the rest of a `Corpus` too, from which a later model trains without encoding it again.

A further group is a line above, a `yield` in `run_files`, a method of `StoredRuns`, and a case in
`JoinedRuns`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.corpus.arrays import Corpus
from engine.corpus.group import ALONE, Arrays, Group
from engine.corpus.spool import SpooledCorpus
from engine.em.tagger import Tagger, Tags
from engine.errors import check_version
from engine.model.topic_model import TopicModel
from engine.tagging.document_fit import DocumentFits, judge_documents
from engine.tagging.mentions import Mentions, documents_by_topic, find_subjects, whole_documents
from engine.text.packed_offsets import unpack

VERSION = 3
STORED_TOPICS = 5
P_SCALE = np.iinfo(np.uint16).max
RUN_TOKENS = 1 << 16
RUN_THETA_VALUES = 1 << 19
DOCUMENT_BITS = 28
RECORD = np.dtype(
    [("fit", "f4"), ("topics", "i4"), ("has_theta", bool), ("lengths", "i4"), ("unanswered", bool)]
)


class DocumentRun(NamedTuple):
    """Documents that are stored together, from position `first` on."""

    number: int
    first: int
    corpus: Corpus


def runs_in_order(
    parts: Iterable[Corpus], topics: int, number: int = 0, first: int = 0
) -> Iterator[DocumentRun]:
    """The runs of parts that follow each other, from this number and position on."""
    for part in parts:
        for corpus in part.batches(RUN_TOKENS, RUN_THETA_VALUES // topics):
            yield DocumentRun(number, first, corpus)
            number, first = number + 1, first + len(corpus)


def own_runs(corpus: SpooledCorpus, topics: int) -> Iterator[DocumentRun]:
    """The runs of this member's parts, numbered as they stand in the whole corpus."""
    counts = np.zeros(corpus.count, np.int64)
    for number in corpus.numbers:
        counts[number] = sum(1 for _ in runs_in_order([corpus.bare_part(number)], topics))
    earlier = np.append(0, corpus.group.total(counts).cumsum())
    for number in corpus.numbers:
        yield from runs_in_order([corpus.part(number)], topics, earlier[number], corpus.firsts[number])


class TaggedDocuments(NamedTuple):
    """Each document's fit and number of known tokens, the size of each topic, and the non-answers."""

    fits: DocumentFits
    lengths: NDArray[np.int32]
    topic_documents: NDArray[np.int64]
    unanswered: NDArray[np.bool_]


class TokenTags(NamedTuple):
    """For each known token of some documents: its word, its best topics, and their p(t|i)."""

    words: NDArray[np.int32]
    topics: NDArray[np.integer]
    p: NDArray[np.float32]


class TaggedRun(NamedTuple):
    """All that is stored of one run, as it is stored. Its `mentions` go by positions in the corpus."""

    run: DocumentRun
    topics: NDArray[np.integer]
    p: NDArray[np.uint16]
    mean: NDArray[np.float32]
    geometric: NDArray[np.float32]
    mentions: Mentions


def run_files(tagged: TaggedRun) -> Iterator[tuple[str, Arrays]]:
    """The groups of arrays of one run, by name."""
    number, _, corpus = tagged.run
    yield f"mentions/{number}", {"mentions": tagged.mentions}
    yield f"mean/{number}", {"theta": tagged.mean}
    yield f"geometric/{number}", {"theta": tagged.geometric}
    arrays = corpus.to_arrays()
    del arrays["offsets"]
    if corpus.vectors:
        yield f"vectors/{number}", {"documents": arrays.pop("documents")}
        yield f"clauses/{number}", {name: arrays.pop(name) for name in ("clauses", "rows")}
    yield f"tags/{number}", {"topics": tagged.topics, "p": tagged.p, **arrays}


class BestExamples:
    """For each word and topic, the document that shows the word best in that topic."""

    def __init__(self, model: TopicModel) -> None:
        self._topics = len(model.em.topic_counts)
        self._best = np.zeros(model.em.phi.size, np.uint32)

    def note(self, tagged: TaggedRun) -> None:
        """An example is better the surer its tag and the more its document is about the topic."""
        _, first, corpus = tagged.run
        documents, best = corpus.token_documents, tagged.topics[:, 0]
        sureness = tagged.p[:, 0] / np.float32(P_SCALE)
        grades = 1 + (14 * sureness * np.sqrt(tagged.mean[documents, best])).astype(np.uint32)
        # With the grade in the high bits, the maximum carries its document along.
        graded = grades << DOCUMENT_BITS | (documents + first).astype(np.uint32)
        np.maximum.at(self._best, corpus.words.astype(np.int64) * self._topics + best, graded)

    def to_arrays(self, group: Group = ALONE) -> Arrays:
        """The best of all members."""
        best = group.maximum(self._best)
        keys = np.flatnonzero(best)
        grades, documents = np.divmod(best[keys], 1 << DOCUMENT_BITS)
        return {"keys": keys, "documents": documents, "grades": grades.astype(np.uint8)}


class TagWriter:
    """Tags a corpus a run at a time, and gives the arrays to store."""

    def __init__(self, model: TopicModel, tagger: Tagger) -> None:
        self._model, self._tagger = model, tagger
        self._topics = len(model.em.topic_counts)
        self._tagged: Arrays = {}  # a record for each document, by its run's first position
        self._examples = BestExamples(model)
        self._topic_documents = np.zeros(self._topics, np.int64)

    def tag(self, run: DocumentRun) -> Tags:
        """The devices' part of the work, which may go on beside another run's `chunks`."""
        return self._tagger.tag(run.corpus, top=STORED_TOPICS)

    def chunks(self, run: DocumentRun, tags: Tags) -> Iterator[tuple[str, Arrays]]:
        """What to store for one run."""
        corpus = run.corpus
        fits, mentions = find_subjects(self._model, corpus, tags)
        self._topic_documents += documents_by_topic(mentions, self._topics)
        mentions["document"] += run.first
        self._tagged[str(run.first)] = np.rec.fromarrays([*fits, corpus.lengths, corpus.non_answers], RECORD)
        topics = tags.topics.astype(np.min_scalar_type(self._topics - 1))
        p = (tags.p.clip(0, 1) * P_SCALE + 0.5).astype(np.uint16)
        mean, geometric = (theta * fits.has_theta[:, None] for theta in (tags.mean, tags.geometric))
        tagged = TaggedRun(run, topics, p, mean, geometric, mentions)
        self._examples.note(tagged)
        yield from run_files(tagged)

    def finish(
        self, numbers: NDArray[np.int64], group: Group = ALONE
    ) -> tuple[dict[str, Arrays], TaggedDocuments]:
        """What to store for the whole corpus, once every member has tagged its runs; and its documents."""
        examples = self._examples.to_arrays(group)
        firsts, documents = self._of_all_members(group)
        index = {"version": np.array(VERSION), "firsts": firsts, "lengths": documents.lengths}
        index |= {"fit": documents.fits.fit, "topics": documents.fits.topics, "numbers": numbers}
        index |= {"unanswered": documents.unanswered, "has_vectors": np.array(bool(self._model.encoder))}
        return {"examples": examples, "index": index}, documents

    def _of_all_members(self, group: Group) -> tuple[NDArray[np.int64], TaggedDocuments]:
        """Where each run starts and the last one ends, and the documents of all runs in order."""
        runs = {int(first): records for own in group.gather(self._tagged) for first, records in own.items()}
        records = np.concatenate([runs[first] for first in sorted(runs)])
        fits = DocumentFits(*(records[name] for name in DocumentFits._fields))
        documents = TaggedDocuments(
            fits, records["lengths"], group.total(self._topic_documents), records["unanswered"]
        )
        return np.array([*sorted(runs), len(records)]), documents


class StoredRuns:
    """Reads what a `TagWriter` gave. Documents go by their positions in the corpus.

    `read` gives a group of arrays by its name. Nothing is kept in memory, unless a subclass overrides `kept`.
    """

    def __init__(self, read: Callable[[str], Arrays]) -> None:
        self._read = read
        self._index = self._group("index")
        check_version("The stored tagging", int(self._index["version"]), VERSION)
        self.firsts: NDArray[np.int64] = self._index["firsts"]
        self.lengths: NDArray[np.int32] = self._index["lengths"]

    def kept(self, key: tuple, load: Callable[[], Arrays]) -> Arrays:
        """The arrays that `load` gives, which are always the same for one key."""
        return load()

    @property
    def numbers(self) -> NDArray[np.int64]:
        """The documents' numbers, which rise."""
        return self._index["numbers"] if "numbers" in self._index else np.arange(len(self.lengths))

    @property
    def runs(self) -> range:
        """The numbers of the runs."""
        return range(len(self.firsts) - 1)

    def run_of(self, position: int) -> int:
        """The number of the run that holds a document."""
        return int(self.firsts[:-1].searchsorted(position, "right")) - 1

    def spread(self, most_runs: int | None = None) -> Corpus:
        """The whole corpus, or so many runs from all over it."""
        step = -(-len(self.runs) // (most_runs or len(self.runs)))
        has_vectors = bool(self._index.get("has_vectors"))
        return Corpus.joined([self._corpus(run, has_vectors) for run in self.runs[::step]])

    def documents(self, positions: range, with_vectors: bool) -> Corpus:
        """The documents at these consecutive positions."""
        runs = range(self.run_of(positions[0]), self.run_of(positions[-1]) + 1)
        joined, first = Corpus.joined([self._corpus(run, with_vectors) for run in runs]), self.firsts[runs[0]]
        return joined.slice(positions.start - first, positions.stop - first)

    def known_words(self) -> Iterator[Corpus]:
        """The documents' known tokens and nothing else, run by run."""
        return map(self._known_words, self.runs)

    def words_at(self, position: int) -> NDArray[np.int32]:
        """One document's known tokens."""
        run, rows = self._token_rows(position, 1)
        return self._known_words(run).words[rows]

    def tags(self, position: int, count: int = 1) -> TokenTags:
        """The tags of `count` consecutive documents of one run."""
        run, rows = self._token_rows(position, count)
        stored = self._group(f"tags/{run}")
        return TokenTags(
            stored["words"][rows], stored["topics"][rows], stored["p"][rows] / np.float32(P_SCALE)
        )

    def token_edges(self, position: int, count: int) -> tuple[NDArray[np.int64], NDArray[np.int64]] | None:
        """Where each of those tokens starts and ends in its text; None if that was not stored."""
        run, rows = self._token_rows(position, count)
        packed = self._group(f"tags/{run}").get("places")
        return None if packed is None else unpack(packed[rows])

    def run_theta(self, run: int) -> NDArray[np.float32]:
        """θ of one run's documents."""
        return self._group(f"mean/{run}")["theta"]

    def thetas(self) -> Iterator[NDArray[np.float32]]:
        """θ of all documents, run by run."""
        return map(self.run_theta, self.runs)

    def theta(self, positions: Sequence[int], method: str = "mean") -> NDArray[np.float32]:
        """θ of these documents."""
        return self._document_rows(positions, method, "theta")

    def shares(self, topic: int) -> NDArray[np.float32]:
        """Each document's share of one topic."""

        def load() -> Arrays:
            # A column that is not copied would keep all of its θ in memory.
            return {"shares": np.concatenate([theta[:, topic].copy() for theta in self.thetas()])}

        return self.kept(("shares", topic), load)["shares"]

    def has_theta(self) -> NDArray[np.bool_]:
        """Whether each document has a θ."""

        def load() -> Arrays:
            # These are not kept, or all of θ would push everything else out of a cache.
            thetas = (self._read(f"mean/{run}")["theta"] for run in self.runs)
            return {"flags": np.concatenate([theta.sum(1) > 0 for theta in thetas])}

        return self.kept(("has theta",), load)["flags"]

    def unanswered(self) -> NDArray[np.bool_]:
        """Whether each document is a non-answer. Before version 3 none was."""
        return self._index.get("unanswered", np.zeros(len(self.lengths), bool))

    def fits(self, model: TopicModel) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
        """Each document's fit and its topic. Version 1 stored neither, so the model judges them again."""

        def judge() -> Arrays:
            runs = list(map(partial(judge_documents, model), self.known_words(), self.thetas()))
            return {name: np.concatenate([getattr(run, name) for run in runs]) for name in ("fit", "topics")}

        judged = self._index if "fit" in self._index else self.kept(("fit",), judge)
        return judged["fit"], judged["topics"]

    def mentions(self, model: TopicModel) -> Mentions:
        """Those of all documents."""

        def load() -> Arrays:
            return {"all": np.concatenate([*self.mentions_by_run(model)])}

        return self.kept(("mentions",), load)["all"]

    def mentions_by_run(self, model: TopicModel) -> Iterator[Mentions]:
        """The same, with only one run in memory."""
        return (self.run_mentions(model, run) for run in self.runs)

    def run_mentions(self, model: TopicModel, run: int) -> Mentions:
        """Those of one run. Before version 3 none were stored, and a document is one mention."""
        if self._index["version"] >= 3:
            return self._read(f"mentions/{run}")["mentions"]
        own = slice(*self.firsts[run : run + 2])
        fit, topics = self.fits(model)
        fits = DocumentFits(fit[own], topics[own], self.has_theta()[own])
        mentions = whole_documents(fits, self._known_words(run), self.run_theta(run))
        mentions["document"] += own.start
        return mentions

    def vectors(self, positions: Sequence[int]) -> NDArray[np.float16]:
        """The unit vectors of these documents, which only a model with an encoder stores."""
        return self._document_rows(positions, "vectors", "documents")

    def all_vectors(self) -> Iterator[NDArray[np.float16]]:
        """Those of all documents, run by run."""
        return (self._group(f"vectors/{run}")["documents"] for run in self.runs)

    def best_example(self, word: int, topic: int, topics: int) -> tuple[int, int] | None:
        """The grade and position of the document that best shows a word in one of the model's `topics`."""
        examples, key = self._group("examples"), word * topics + topic
        first, last = examples["keys"].searchsorted([key, key + 1])
        if first == last:
            return None
        grade = examples["grades"][first] if "grades" in examples else np.iinfo(np.uint8).max
        return int(grade), int(examples["documents"][first])

    def _group(self, name: str) -> Arrays:
        return self.kept((name,), partial(self._read, name))

    def _offsets(self, run: int) -> NDArray[np.int64]:
        """Where each document's known tokens start in its run, and where the last one's end."""
        return np.append(0, self.lengths[self.firsts[run] : self.firsts[run + 1]].cumsum(dtype=np.int64))

    def _token_rows(self, position: int, count: int) -> tuple[int, slice]:
        """The run of these consecutive documents, and their rows among its known tokens."""
        run = self.run_of(position)
        first = self.lengths[self.firsts[run] : position].sum()
        return run, slice(first, first + self.lengths[position : position + count].sum())

    def _document_rows(self, positions: Sequence[int], group: str, name: str) -> NDArray:
        """These documents' rows of an array that each run has."""
        runs = self.firsts.searchsorted(positions, "right") - 1
        # Any run's array has the width and the type, also for no rows.
        like = self._group(f"{group}/{runs.min() if len(runs) else 0}")[name]
        rows = np.empty((len(positions), like.shape[1]), like.dtype)
        for run in np.unique(runs):
            within_run = np.compress(runs == run, positions) - self.firsts[run]
            rows[runs == run] = self._group(f"{group}/{run}")[name][within_run]
        return rows

    def _known_words(self, run: int) -> Corpus:
        def load() -> Arrays:
            # They are kept apart from their tags, which are five times as large.
            return {"words": self._read(f"tags/{run}")["words"], "offsets": self._offsets(run)}

        arrays = self.kept(("words", run), load)
        return Corpus(arrays["words"], arrays["offsets"])

    def _corpus(self, run: int, with_vectors: bool) -> Corpus:
        arrays = self._group(f"tags/{run}") | {"offsets": self._offsets(run)}
        if with_vectors:
            arrays |= self._group(f"clauses/{run}") | self._group(f"vectors/{run}")
        return Corpus.from_arrays(arrays)
