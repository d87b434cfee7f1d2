"""Storing what a job has made: a corpus's tags, and a new model."""

from collections.abc import Callable, Iterable

import numpy as np
from sqlalchemy.orm import Session

from engine.editing.lineage import Descendant
from engine.em.tagger import Tagger, Tags
from engine.model.topic_model import TopicModel
from engine.tagging.stored_tags import DocumentRun, TaggedDocuments, TagWriter
from engine.threads import in_background
from store.folders import DraftFolder, Folder
from store.models import add_labels, add_marks, training_corpus_ids
from store.tables.base import Json, new_id
from store.tables.corpora import CorpusRow
from store.tables.models import ModelRow, TaggingRow
from store.written_names import inherit_names
from worker.job import Job

# So many tagged runs may wait in memory to be stored.
WAITING_RUNS = 4


def publish_model(job: Job, session: Session, row: ModelRow, made: Descendant, report: Json | None) -> None:
    """Fill in what a trained and an edited model have in common. One with no corpus has no report."""
    row.changes, row.warnings = [change._asdict() for change in made.changes], made.warnings
    row.figures = row.figures | {"training_corpus_ids": training_corpus_ids(session, row)}
    row.figures = row.figures | made.annotated.model.examples.figures
    add_labels(session, row.id, made.annotated.names)
    add_marks(session, row.id, made.annotated.marks)
    inherit_names(session, row)
    if report:
        row.verdict, row.warnings = report["verdict"], made.warnings + report["warnings"]
        next_number = job.load(CorpusRow, row.corpus_id).next_number
        session.add(
            TaggingRow(
                id=new_id("tagging"),
                job_id=row.job_id,
                model_id=row.id,
                corpus_id=row.corpus_id,
                next_number=next_number,
            )
        )


def store_tags(
    job: Job,
    model: TopicModel,
    tagger: Tagger,
    runs: Iterable[DocumentRun],
    numbers: np.ndarray,
    report: Callable[[int], None],
    folder: DraftFolder | None = None,
    like: Folder | None = None,
) -> TaggedDocuments:
    """Write the θ and tags of this member's runs into the `folder`, by default the job's.

    `numbers` are those of all members' documents, and `report` counts this one's. Vectors that the folder
    `like` has already are not stored again.
    """
    chunker, folder, done = TagWriter(model, tagger), folder or job.folder, 0

    def store(run: DocumentRun, tags: Tags, done: int) -> None:
        for name, arrays in chunker.chunks(run, tags):
            folder.write_arrays(name, arrays, like if name.startswith(("vectors/", "clauses/")) else None)
        report(done)

    with in_background(WAITING_RUNS) as later:
        for run in runs:
            later(store, run, chunker.tag(run), done := done + len(run.corpus))
    # No member gets past this before all have written their runs.
    summaries, tagged = chunker.finish(numbers, job.group)
    for name, arrays in summaries.items() if job.group.leads else ():
        folder.write_arrays(name, arrays)
    return tagged
