"""Tagging a whole corpus, and storing each document's θ and each token's topics."""

from collections.abc import Callable, Iterable

from engine.em.tagger import Tagger, Tags
from engine.model.topic_model import TopicModel
from engine.tagging.stored_tags import DocumentRun, TaggedDocuments, TagWriter, runs_in_order
from engine.threads import in_background
from store.tables.corpora import CorpusRow
from store.tables.models import ModelRow, TaggingRow
from worker.job import Job
from worker.loading import load_model, text_parts


def tag(job: Job) -> None:
    """The job that tags a stored corpus with a stored model, a part in memory at a time."""
    tagging = job.load(TaggingRow)
    corpus, model = job.load(CorpusRow, tagging.corpus_id), load_model(job.load(ModelRow, tagging.model_id))
    model = model.for_corpus(corpus.ordered)
    texts = text_parts(corpus)
    parts = (model.encode([*texts.read(number)]) for number in range(len(texts)))
    runs = runs_in_order(parts, len(model.keywords))
    store_tags(job, model, Tagger(model.em), runs, lambda done: job.report("tagging", done, corpus.documents))
    with job.publishing():
        pass


def store_tags(
    job: Job, model: TopicModel, tagger: Tagger, runs: Iterable[DocumentRun], report: Callable[[int], None]
) -> TaggedDocuments:
    """Write the θ and tags of this member's runs into the job's folder; `report` counts their documents."""
    chunker, folder, done = TagWriter(model, tagger), job.folder, 0

    def store(run: DocumentRun, tags: Tags, done: int) -> None:
        for name, arrays in chunker.chunks(run, tags):
            folder.write_arrays(name, arrays)
        report(done)

    with in_background() as later:
        for run in runs:
            later(store, run, chunker.tag(run), done := done + len(run.corpus))
    # No member gets past this before all have written their runs.
    summaries, tagged = chunker.finish(job.group)
    for name, arrays in summaries.items() if job.group.leads else ():
        folder.write_arrays(name, arrays)
    return tagged
