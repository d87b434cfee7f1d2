"""The job that reads an upload into a new corpus."""

from engine.readers.read_options import ReadOptions
from engine.readers.read_report import ReadReport
from engine.readers.upload_limits import UploadLimits
from store.tables.corpora import CorpusRow
from worker.job import Job
from worker.uploads import store_upload


def read(job: Job) -> None:
    """Store the upload's documents; nobody sees them until the last is in."""
    report = ReadReport(ReadOptions.model_validate(job.payload["options"]), UploadLimits())
    count, characters = store_upload(job, report)
    with job.publishing() as session:
        corpus = session.get_one(CorpusRow, job.subject_id)
        corpus.documents = corpus.next_number = count
        corpus.characters, corpus.ordered = characters, report.read_as.word_order
        corpus.read_as, corpus.warnings = report.read_as.model_dump(), report.warnings
