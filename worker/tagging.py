"""Tagging a whole corpus, and storing each document's θ and each token's topics."""

from collections.abc import Callable, Iterable
from itertools import islice

from engine.em.corpus import Corpus
from engine.model import TopicModel
from engine.serving.chunks import Chunker
from store.documents import batch_size, texts
from store.tables.corpora import CorpusRow
from store.tables.models import ModelRow
from store.tables.taggings import TaggingRow
from worker.job import Job
from worker.models import load_model
from worker.writing import in_background


def tag(job: Job) -> None:
    """The job that tags a stored corpus with a stored model, a batch of documents in memory at a time."""
    tagging = job.load(TaggingRow)
    corpus, model = job.load(CorpusRow, tagging.corpus_id), load_model(job.load(ModelRow, tagging.model_id))
    unread, size = texts(corpus), batch_size(corpus)
    batches = range(0, corpus.documents or 0, size)
    parts = (model.vocabulary.encode(islice(unread, size), model.em.context.borders) for _ in batches)
    store_tags(job, model, parts, lambda done: job.report("tagging", done, corpus.documents))
    with job.publishing():
        pass


def store_tags(job: Job, model: TopicModel, parts: Iterable[Corpus], report: Callable[[int], None]) -> None:
    """Write the θ and tags of the documents in `parts` into the job's folder; `report` counts them."""
    chunker = Chunker(model.em)
    with in_background() as later:
        for name, arrays in chunker.chunks(parts):
            later(job.folder.write_arrays, name, arrays)
            later(report, chunker.documents)
