"""Tagging a whole corpus, and storing each document's θ and each token's topics."""

from engine.em.tagger import Tagger
from engine.tagging.stored_tags import runs_in_order
from store.tables.corpora import CorpusRow
from store.tables.models import ModelRow, TaggingRow
from worker.job import Job
from worker.loading import encoded_parts, load_model
from worker.publishing import store_tags


def tag(job: Job) -> None:
    """The job that tags a stored corpus with a stored model, a part in memory at a time."""
    tagging = job.load(TaggingRow)
    corpus, model = job.load(CorpusRow, tagging.corpus_id), load_model(job.load(ModelRow, tagging.model_id))
    model = model.for_corpus(corpus.ordered)
    parts = encoded_parts(model, corpus, report=lambda _: None)
    runs = runs_in_order(parts, len(model.keywords))
    store_tags(job, model, Tagger(model.em), runs, lambda done: job.report("tagging", done, corpus.documents))
    with job.publishing():
        pass
