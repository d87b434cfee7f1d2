"""Finding an earlier model that has encoded a job's corpus with the same text settings."""

from sqlalchemy import select

from engine.group import Arrays
from engine.model.topic_model import stored_reading
from engine.text import TextSizes
from engine.training.options import TrainingOptions
from engine.training.reading import ReadCorpus
from engine.training.reuse import StoredEncoding, text_settings
from store.database import reading
from store.folders import Folder, MissingFile
from store.models import ARRAYS
from store.tables.base import Json
from store.tables.jobs import JobRow
from store.tables.models import ModelRow
from worker.job import Interrupted, Job


def encoding_figures(row: ModelRow, read: ReadCorpus) -> Json:
    """What a later model needs besides this one's folder. The row's options are still as requested."""
    settings = text_settings(TrainingOptions.model_validate(row.options))
    return {"encoding": {"settings": settings, "warnings": read.warnings, "sizes": [*read.sizes]}}


def stored_encoding(job: Job, row: ModelRow) -> StoredEncoding | None:
    """The encoding of the model that the group's leader finds, if any."""
    found = job.group.agreed(_newest_alike(row) if job.group.leads else None)
    if found is None:
        return None
    folder, encoding = found

    def read(name: str) -> Arrays:
        try:
            return Folder(folder).read_arrays(name, cached=False)
        except MissingFile as error:
            raise Interrupted("the model whose encoded corpus it was reading was deleted") from error

    vocabulary, encoder = stored_reading(read(ARRAYS))
    return StoredEncoding(vocabulary, encoding["warnings"], TextSizes(*encoding["sizes"]), encoder, read)


def _newest_alike(row: ModelRow) -> tuple[int, Json] | None:
    """The folder and the record of its encoding. One that has an encoder's vectors too comes first."""
    if (settings := text_settings(TrainingOptions.model_validate(row.options))) is None:
        return None
    alike = (
        select(ModelRow.folder, ModelRow.figures["encoding"])
        .join(JobRow)
        .where(ModelRow.corpus_id == row.corpus_id, JobRow.kind == "train")
        .where(ModelRow.figures["encoding"]["settings"].as_string() == settings)
        .order_by(ModelRow.encoder["name"].as_string() == "none", ModelRow.id.desc())
    )
    with reading() as session:
        found = session.execute(alike.limit(1)).first()
    return (found[0], found[1]) if found else None
