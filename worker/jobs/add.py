"""The job that adds documents to a corpus.

It writes only new folders, and changes the corpus's row in memory. Its last transaction publishes that row
together with the tags of the models that have an alias. So an addition happens whole or not at all.
"""

from collections import Counter

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from engine.errors import InputError
from engine.readers.columns import column_names
from engine.readers.document_builder import Document
from engine.readers.read_options import ReadAs, ReadOptions
from engine.readers.read_report import ReadReport, SettledChoices
from engine.readers.settled import after_addition
from engine.readers.upload_limits import UploadLimits
from engine.tagging.offsets import joined
from store import documents
from store.database import reading
from store.folders import MissingFile
from store.pieces import first_to_merge, set_pieces
from store.problems import Problem
from store.tables.corpora import CorpusRow, DocumentRow
from store.tables.folders import Piece
from store.tables.models import AliasRow, TaggingRow
from worker.job import Job
from worker.jobs.watch import order_watch
from worker.tag_pieces import caught_up, publish_pieces
from worker.uploads import store_upload

COPIED_AT_ONCE = 5000


def add(job: Job) -> None:
    """Read the upload with the corpus's choices, tag what is new, and publish both at once."""
    corpus = job.load(CorpusRow)
    asked = ReadOptions.model_validate(corpus.job.payload["options"])
    settled = SettledChoices(ReadAs.model_validate(corpus.read_as), asked, corpus.next_number)
    report = ReadReport(ReadOptions.model_validate(job.payload["options"]), UploadLimits(), settled=settled)
    overlap = Overlap(corpus, report)
    count, characters = store_upload(job, report, corpus.next_number, overlap.changed)
    tagged: dict[TaggingRow, list[Piece]] = {}
    if count:
        numbering = corpus.numbering.changed(count, overlap.replaced_numbers)
        report.limits.check("documents", len(numbering), "the corpus")
        corpus.pieces = [*corpus.pieces, Piece(job.folder.id, corpus.next_number, numbering.end)]
        corpus.removed, corpus.documents = numbering.packed(), len(numbering)
        corpus.characters = (corpus.characters or 0) + characters - overlap.replaced_characters
        corpus.pieces = _compacted(job, corpus)
        tagged = _tagged_by_aliases(job, corpus, report)
    overlap.warn_of_doubtful_ids()
    result = {name: overlap.counts[name] for name in ("added", "replaced", "unchanged")}
    with job.succeeding(result | {"documents": corpus.documents, "warnings": report.warnings}) as session:
        if count:
            _publish(session, corpus, report.read_as)
        for tagging, pieces in tagged.items():
            if publish_pieces(session, tagging, pieces):
                order_watch(session, tagging)


class Overlap:
    """Compares the upload's documents with those of the corpus that have their ids."""

    def __init__(self, corpus: CorpusRow, report: ReadReport) -> None:
        self._corpus, self._report = corpus, report
        self.counts: Counter[str] = Counter()
        self.replaced_numbers: list[int] = []
        self.replaced_characters = 0

    def changed(self, batch: list[Document]) -> list[Document]:
        """Those that are new, or differ from the document that they replace."""
        columns = DocumentRow.text, DocumentRow.tokens, DocumentRow.meta, DocumentRow.date
        known = documents.rows_by_id(self._corpus, [document.id for document in batch], *columns)
        if known and not self._report.read_as.id_column:
            raise InputError(
                f"These documents have no ids, and one would get {next(iter(known))!r}, which the corpus "
                "has. Give them ids."
            )
        kept = []
        for document in batch:
            if (old := known.get(document.id)) is None:
                self.counts["added"] += 1
            elif document == (stored := Document(old.id, joined(old.text or old.tokens or ""), *old[3:])):
                self.counts["unchanged"] += 1
                continue
            else:
                self.counts.update(replaced=1, rewritten=int(stored.text != document.text))
                self.replaced_numbers.append(old.number)
                self.replaced_characters += len(stored.text)
            kept.append(document)
        return kept

    def warn_of_doubtful_ids(self) -> None:
        """A column such as `user_id` is taken for the id if it happens to be unique in the first upload."""
        name = self._report.read_as.id_column or ""
        is_guess = not self._corpus.job.payload["options"].get("id_column")
        if self.counts["rewritten"] and is_guess and not column_names.is_one_of(name, column_names.ID_ITSELF):
            self._report.warn(
                f"Documents have replaced others with the same {name!r} and another text "
                f"({self.counts['rewritten']:,}). If that column is no id of documents, start a corpus with "
                "another id_column."
            )


def _compacted(job: Job, corpus: CorpusRow) -> list[Piece]:
    """The corpus's pieces, of which the last small ones may have been copied into one."""
    pieces = corpus.pieces
    if (first := first_to_merge(pieces)) == len(pieces) - 1:
        return pieces
    merged = Piece(job.new_folder().id, pieces[first].first, pieces[-1].end)
    positions = range(*corpus.numbering.positions([merged.first, merged.end]).tolist())
    step = COPIED_AT_ONCE * documents.batch_size(corpus) // documents.BATCH
    for start in range(0, len(positions), step):
        with job.writing() as session:
            documents.copy(session, corpus, positions[start : start + step], merged.folder)
    return [*pieces[:first], merged]


def _tagged_by_aliases(job: Job, corpus: CorpusRow, report: ReadReport) -> dict[TaggingRow, list[Piece]]:
    """The pieces of the aliased models' taggings. One model's fault does not keep the documents out."""
    has_alias = exists().where(AliasRow.model_id == TaggingRow.model_id)
    with reading() as session:
        taggings = session.scalars(select(TaggingRow).filter_by(corpus_id=corpus.id).where(has_alias)).all()
    tagged = {}
    for tagging in (each for each in taggings if each.status == "succeeded"):
        try:
            tagged[tagging] = caught_up(job, tagging, corpus)
        except MissingFile:
            raise
        except (Problem, InputError) as error:
            report.warn(f"{tagging.model_id} could not tag these documents. {error}")
    return tagged


def _publish(session: Session, changed: CorpusRow, found: ReadAs) -> None:
    """Its columns' types may have been corrected meanwhile. The first upload is no longer the corpus."""
    corpus = session.get_one(CorpusRow, changed.id, with_for_update={"of": CorpusRow})
    set_pieces(session, corpus, changed.pieces)
    corpus.removed, corpus.documents, corpus.characters = (
        changed.removed,
        changed.documents,
        changed.characters,
    )
    corpus.read_as = after_addition(ReadAs.model_validate(corpus.read_as), found).model_dump()
    corpus.upload = None
