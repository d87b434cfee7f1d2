"""Tagging a whole corpus, and storing each document's θ and each token's topics."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any

from engine.corpus import Corpus
from engine.model.topic_model import TopicModel
from engine.tagging.chunks import Chunker
from engine.tagging.fit import DocumentFits
from store.documents import batch_size, texts
from store.tables.corpora import CorpusRow
from store.tables.models import ModelRow
from store.tables.taggings import TaggingRow
from worker.job import Job
from worker.models import load_model

BACKLOG = 12


def tag(job: Job) -> None:
    """The job that tags a stored corpus with a stored model, a batch of documents in memory at a time."""
    tagging = job.load(TaggingRow)
    corpus, model = job.load(CorpusRow, tagging.corpus_id), load_model(job.load(ModelRow, tagging.model_id))
    model = model.for_corpus(corpus.ordered)
    unread, size = texts(corpus), batch_size(corpus)
    batches = range(0, corpus.documents or 0, size)
    parts = (model.encode(list(islice(unread, size))) for _ in batches)
    store_tags(job, model, parts, lambda done: job.report("tagging", done, corpus.documents))
    with job.publishing():
        pass


def store_tags(
    job: Job, model: TopicModel, parts: Iterable[Corpus], report: Callable[[int], None]
) -> DocumentFits:
    """Write the θ and tags of the documents in `parts` into the job's folder; `report` counts them."""
    chunker = Chunker(model)
    with in_background() as later:
        for name, arrays in chunker.chunks(parts):
            later(job.folder.write_arrays, name, arrays)
            later(report, chunker.documents)
    return chunker.fits


@contextmanager
def in_background() -> Iterator[Callable[..., None]]:
    """Gives `later(function, *arguments)`. The calls run in order, and their errors are raised here."""
    calls: deque[Future[object]] = deque()

    def later(function: Callable[..., object], *arguments: Any) -> None:
        calls.append(thread.submit(function, *arguments))
        while calls and (calls[0].done() or len(calls) > BACKLOG):
            calls.popleft().result()

    with ThreadPoolExecutor(1, "writing") as thread:
        yield later
        for call in calls:
            call.result()
