"""Stored models and encoders, as the engine takes them; and storing a new model."""

from typing import cast

from sqlalchemy.orm import Session

from engine.editing.descent import AnnotatedModel, Descendant, Mark
from engine.encoder.shelf import EncoderShelf
from engine.model.topic_model import TopicModel
from store import encoders
from store.database import reading
from store.folders import Folder
from store.models import ARRAYS, add_labels, add_marks, given_labels, given_marks
from store.settings import settings
from store.tables.base import Json, new_id
from store.tables.models import ModelRow
from store.tables.taggings import TaggingRow

shelf = EncoderShelf(encoders, lambda: settings().encoders)


def load_model(row: ModelRow) -> TopicModel:
    """The model that this row has published."""
    return TopicModel.from_arrays(Folder(row.folder).read_arrays(ARRAYS), shelf.identified)


def load_annotated(row: ModelRow) -> AnnotatedModel:
    """The same, with its topics' names and marks as they now stand."""
    with reading() as session:
        names, marks = given_labels(session, row.id), given_marks(session, row.id)
    return AnnotatedModel(load_model(row), names, cast(dict[int, Mark], marks))


def publish_model(session: Session, row: ModelRow, made: Descendant, report: Json | None) -> None:
    """Fill in what a trained and an edited model have in common. One with no corpus has no report."""
    row.changes, row.warnings = [change._asdict() for change in made.changes], made.warnings
    add_labels(session, row.id, made.annotated.names)
    add_marks(session, row.id, made.annotated.marks)
    if report:
        row.verdict, row.warnings = report["verdict"], made.warnings + report["warnings"]
        session.add(
            TaggingRow(id=new_id("tagging"), job_id=row.job_id, model_id=row.id, corpus_id=row.corpus_id)
        )
