"""A tagged corpus as it is stored: named groups of arrays, each for one run of documents.

    mean/N, geometric/N   `theta` [documents, T]; zeros where there is none
    tags/N                `words` [tokens], and each token's best `topics` with their `p` in 65,535ths
    examples              for each `keys` = word·T + topic, the one of `documents` that shows it best
    index                 `version`, each run's first document; each document's known tokens, `fit` and topic
    vectors/N, clauses/N  with an encoder, float16 vectors: of `documents`; of `clauses`, with tokens' `rows`

Tags may also hold their tokens' `places`. Without them, the text is read again to find the words.
They may hold the rest of a `Corpus` too, from which a later model trains without encoding it again.
"""

from collections.abc import Callable, Iterable, Iterator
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

VERSION = 2
STORED_TOPICS = 5
P_SCALE = np.iinfo(np.uint16).max
RUN_TOKENS = 1 << 16
RUN_THETA_VALUES = 1 << 19
DOCUMENT_BITS = 28
RECORD = np.dtype([("fit", np.float32), ("topics", np.int32), ("has_theta", bool), ("lengths", np.int32)])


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
    """For each document of a corpus, its fit and its number of known tokens."""

    fits: DocumentFits
    lengths: NDArray[np.int32]


class TagWriter:
    """Tags a corpus a run at a time, and gives the arrays to store."""

    def __init__(self, model: TopicModel, tagger: Tagger) -> None:
        self._model, self._tagger = model, tagger
        self._topics = len(model.em.topic_counts)
        self._tagged: Arrays = {}  # a record for each document, by its run's first position
        self._examples = np.zeros(model.em.phi.size, np.uint32)

    def tag(self, run: DocumentRun) -> Tags:
        """The devices' part of the work, which may go on beside another run's `chunks`."""
        return self._tagger.tag(run.corpus, top=STORED_TOPICS)

    def chunks(self, run: DocumentRun, tags: Tags) -> Iterator[tuple[str, Arrays]]:
        """What to store for one run."""
        corpus = run.corpus
        self._note_examples(run, tags)
        fits = judge_documents(self._model, corpus, tags.mean)
        self._tagged[str(run.first)] = np.rec.fromarrays([*fits, corpus.lengths], RECORD)
        yield f"mean/{run.number}", {"theta": tags.mean * fits.has_theta[:, None]}
        yield f"geometric/{run.number}", {"theta": tags.geometric * fits.has_theta[:, None]}
        arrays = corpus.to_arrays()
        del arrays["offsets"]
        if corpus.vectors:
            yield f"vectors/{run.number}", {"documents": arrays.pop("documents")}
            yield f"clauses/{run.number}", {name: arrays.pop(name) for name in ("clauses", "rows")}
        topics = tags.topics.astype(np.min_scalar_type(self._topics - 1))
        p = (tags.p.clip(0, 1) * P_SCALE + 0.5).astype(np.uint16)
        yield f"tags/{run.number}", {"topics": topics, "p": p, **arrays}

    def finish(self, group: Group = ALONE) -> tuple[dict[str, Arrays], TaggedDocuments]:
        """What to store for the whole corpus, once every member has tagged its runs; and its documents."""
        examples = group.maximum(self._examples)
        keys = np.flatnonzero(examples)
        firsts, documents = self._of_all_members(group)
        index = {"version": np.array(VERSION), "firsts": firsts, "lengths": documents.lengths}
        index |= {"fit": documents.fits.fit, "topics": documents.fits.topics}
        index |= {"has_vectors": np.array(bool(self._model.encoder))}
        shown = {"keys": keys, "documents": examples[keys] % (1 << DOCUMENT_BITS)}
        return {"examples": shown, "index": index}, documents

    def _of_all_members(self, group: Group) -> tuple[NDArray[np.int64], TaggedDocuments]:
        """Where each run starts and the last one ends, and the documents of all runs in order."""
        runs = {int(first): records for own in group.gather(self._tagged) for first, records in own.items()}
        records = np.concatenate([runs[first] for first in sorted(runs)])
        fits = DocumentFits(*(records[name] for name in DocumentFits._fields))
        return np.array([*sorted(runs), len(records)]), TaggedDocuments(fits, records["lengths"])

    def _note_examples(self, run: DocumentRun, tags: Tags) -> None:
        """An example is better the surer its tag and the more its document is about the topic."""
        documents, best = run.corpus.token_documents, tags.topics[:, 0]
        grades = 1 + (14 * tags.p[:, 0] * np.sqrt(tags.mean[documents, best])).astype(np.uint32)
        # With the grade in the high bits, the maximum carries its document along.
        graded = grades << DOCUMENT_BITS | (documents + run.first).astype(np.uint32)
        np.maximum.at(self._examples, run.corpus.words.astype(np.int64) * self._topics + best, graded)


class StoredRuns:
    """`read` gives a group of arrays by its name."""

    def __init__(self, read: Callable[[str], Arrays]) -> None:
        index = read("index")
        check_version("The stored tagging", int(index["version"]), VERSION)
        self._read, self._firsts, self._lengths = read, index["firsts"], index["lengths"]
        self._has_vectors = bool(index.get("has_vectors"))

    def spread(self, most_runs: int | None = None) -> Corpus:
        """The whole corpus, or so many runs from all over it."""
        count = len(self._firsts) - 1
        runs = range(0, count, -(-count // (most_runs or count)))
        return Corpus.joined([self._run(run, self._has_vectors) for run in runs])

    def documents(self, positions: range, with_vectors: bool) -> Corpus:
        """The documents at these consecutive positions."""
        first_run, last_run = self._firsts.searchsorted([positions[0], positions[-1]], "right") - 1
        runs = Corpus.joined([self._run(run, with_vectors) for run in range(first_run, last_run + 1)])
        return runs.slice(positions.start - self._firsts[first_run], positions.stop - self._firsts[first_run])

    def _run(self, run: int, with_vectors: bool) -> Corpus:
        lengths = self._lengths[self._firsts[run] : self._firsts[run + 1]]
        arrays = self._read(f"tags/{run}") | {"offsets": np.append(0, lengths.cumsum(dtype=np.int64))}
        if with_vectors:
            arrays |= self._read(f"clauses/{run}") | self._read(f"vectors/{run}")
        return Corpus.from_arrays(arrays)
