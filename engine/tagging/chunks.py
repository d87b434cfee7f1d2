"""A tagged corpus as it is stored: named groups of arrays, each for one run of documents.

    mean/N, geometric/N   `theta` [documents, T]; zeros where there is none
    tags/N                `words` [tokens], and each token's best `topics` with their `p` in 65,535ths
    examples              for each `keys` = word·T + topic, the one of `documents` that shows it best
    index                 `version`, each run's first document; each document's known tokens, `fit` and topic
    vectors/N, clauses/N  with an encoder, float16 vectors: of `documents`; of `clauses`, with tokens' `rows`

Tags may also hold their tokens' `places`. Without them, the text is read again to find the words.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine.corpus import Corpus, Vectors
from engine.em.infer import Tagger, Tags
from engine.errors import check_version
from engine.model.topic_model import TopicModel
from engine.tagging.fit import DocumentFits, judge_documents

Arrays = dict[str, NDArray]

VERSION = 2
STORED_TOPICS = 5
P_SCALE = np.iinfo(np.uint16).max
RUN_TOKENS = 1 << 16
RUN_THETA_VALUES = 1 << 19
DOCUMENT_BITS = 28


class Chunker:
    """Tags a corpus a part at a time, and gives the arrays to store."""

    def __init__(self, model: TopicModel) -> None:
        self._tagger = Tagger(model.em)
        self._model = model
        self._fits: list[DocumentFits] = []
        self._topics = len(model.em.topic_counts)
        self._firsts = [0]
        self._lengths = [np.empty(0, np.int32)]
        self._examples = np.zeros(model.em.phi.size, np.uint32)

    @property
    def documents(self) -> int:
        """How many documents have been tagged."""
        return self._firsts[-1]

    @property
    def fits(self) -> DocumentFits:
        """Those of the documents that have been tagged."""
        return DocumentFits(*map(np.concatenate, zip(*self._fits, strict=True)))

    def chunks(self, parts: Iterable[Corpus]) -> Iterator[tuple[str, Arrays]]:
        """Everything to store for the corpus that these parts make up."""
        for part in parts:
            for run in part.batches(RUN_TOKENS, RUN_THETA_VALUES // self._topics):
                yield from self._tag(run)
        keys = np.flatnonzero(self._examples)
        yield "examples", {"keys": keys, "documents": self._examples[keys] % (1 << DOCUMENT_BITS)}
        index = {"firsts": np.array(self._firsts), "lengths": np.concatenate(self._lengths)}
        index |= {
            "fit": self.fits.fit,
            "topics": self.fits.topics,
            "has_vectors": np.array(bool(self._model.encoder)),
        }
        yield "index", {"version": np.array(VERSION), **index}

    def _tag(self, run: Corpus) -> Iterator[tuple[str, Arrays]]:
        number, tags = len(self._firsts) - 1, self._tagger.tag(run, top=STORED_TOPICS)
        self._note_examples(run, tags)
        self._firsts.append(self.documents + len(run))
        self._lengths.append(run.lengths.astype(np.int32))
        self._fits.append(fits := judge_documents(self._model, run, tags.mean))
        yield f"mean/{number}", {"theta": tags.mean * fits.has_theta[:, None]}
        yield f"geometric/{number}", {"theta": tags.geometric * fits.has_theta[:, None]}
        if run.vectors:
            used, rows = np.unique(run.vectors.rows, return_inverse=True)
            yield f"vectors/{number}", {"documents": run.vectors.documents.astype(np.float16)}
            yield (
                f"clauses/{number}",
                {"clauses": run.vectors.clauses[used].astype(np.float16), "rows": rows.astype(np.int32)},
            )
        topics = tags.topics.astype(np.min_scalar_type(self._topics - 1))
        p = (tags.p.clip(0, 1) * P_SCALE + 0.5).astype(np.uint16)
        places = {} if run.places is None else {"places": run.places}
        yield f"tags/{number}", {"words": run.words, "topics": topics, "p": p, **places}

    def _note_examples(self, run: Corpus, tags: Tags) -> None:
        """An example is better the surer its tag and the more its document is about the topic."""
        documents, best = run.token_documents, tags.topics[:, 0]
        grades = 1 + (14 * tags.p[:, 0] * np.sqrt(tags.mean[documents, best])).astype(np.uint32)
        # With the grade in the high bits, the maximum carries its document along.
        graded = grades << DOCUMENT_BITS | (documents + self.documents).astype(np.uint32)
        np.maximum.at(self._examples, run.words.astype(np.int64) * self._topics + best, graded)


def stored_corpus(read: Callable[[str], Arrays], most_runs: int | None = None) -> Corpus:
    """The words and any vectors of a stored tagging, whose groups `read` gives; or of evenly spread runs."""
    index = read("index")
    check_version("The stored tagging", int(index["version"]), VERSION)
    count = len(index["firsts"]) - 1
    runs = range(0, count, -(-count // (most_runs or count)))
    lengths = np.concatenate(
        [index["lengths"][index["firsts"][run] : index["firsts"][run + 1]] for run in runs]
    )
    words, places = zip(
        *((tags["words"], tags.get("places")) for run in runs for tags in [read(f"tags/{run}")]), strict=True
    )
    corpus = Corpus(
        np.concatenate(words),
        np.append(0, lengths.cumsum(dtype=np.int64)),
        places=None if places[0] is None else np.concatenate(places),
    )
    if not index.get("has_vectors"):
        return corpus
    parts = [
        (own["clauses"], own["rows"], read(f"vectors/{run}")["documents"])
        for run in runs
        for own in [read(f"clauses/{run}")]
    ]
    clauses, rows, documents = Vectors.joined(parts)
    return replace(corpus, vectors=Vectors(clauses.astype(np.float32), rows, documents.astype(np.float32)))
