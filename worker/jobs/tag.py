"""Tagging a stored corpus, and storing each document's θ and each token's topics."""

from store.tables.corpora import CorpusRow
from store.tables.models import ModelRow, TaggingRow
from worker.job import Job
from worker.loading import load_model
from worker.tag_pieces import caught_up, publish_pieces, tag_documents


def tag(job: Job) -> None:
    """The job that tags a whole corpus with a stored model."""
    tagging = job.load(TaggingRow)
    corpus, model = job.load_documents(tagging.corpus_id), load_model(job.load(ModelRow, tagging.model_id))
    tag_documents(job, model.for_corpus(corpus.ordered), corpus, range(corpus.documents or 0), job.folder)
    with job.publishing() as session:
        session.get_one(TaggingRow, tagging.id).next_number = corpus.next_number


def catch_up(job: Job) -> None:
    """The job that tags the documents that have been added since."""
    tagging = job.load(TaggingRow)
    pieces = caught_up(job, tagging, job.load(CorpusRow, tagging.corpus_id))
    with job.succeeding() as session:
        publish_pieces(session, tagging, pieces)
