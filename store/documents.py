"""Writing and reading a corpus's documents in bulk. Positions are those of its row as it was loaded."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import date, datetime, time
from itertools import chain
from typing import Any, cast

import numpy as np
import orjson
from numpy.typing import ArrayLike
from sqlalchemy import ColumnElement, Connection, Row, and_, bindparam, false, insert, literal, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from store.database import reading
from store.folders import MissingFile
from store.problems import Problem
from store.tables.base import Json
from store.tables.corpora import CorpusRow, DocumentRow

BATCH = 1000
BATCH_CHARACTERS = 16 << 20
STATEMENT_ROWS = 256
# Ids and dates in no order touch pages all over their indexes, which should be written once for a batch.
SQLITE_CACHE_KB = 64 << 10

_TABLE = "documents (folder, position, id, date, meta, text, tokens)"

Fields = tuple[str, str, list[str] | None, dict[str, Any], datetime | None]


def rows_of(folder: int, first: int, documents: Iterable[Fields]) -> list[tuple]:
    """The rows of documents, each its id, text, tokens, meta and date, from number `first` on."""
    return [_row(folder, number, document) for number, document in enumerate(documents, first)]


def add(session: Session, rows: list[tuple]) -> None:
    """The rows go straight to the driver: SQLAlchemy's work on each would take as long as the database's."""
    connection = session.connection()
    (_copy if connection.dialect.name == "postgresql" else _insert)(connection, rows)


def _row(folder: int, number: int, document: Fields) -> tuple:
    id, text, tokens, meta, date = document
    moment = date and date.isoformat(" ", "microseconds")
    content = (text, None) if tokens is None else (None, orjson.dumps(tokens).decode())
    return folder, number, id, moment, orjson.dumps(meta).decode(), *content


def _insert(connection: Connection, rows: list[tuple]) -> None:
    """Many rows a statement, since the driver gives up the GIL for each statement and must win it back."""
    usual_cache = connection.exec_driver_sql("PRAGMA cache_size").scalar_one()
    connection.exec_driver_sql(f"PRAGMA cache_size=-{SQLITE_CACHE_KB}")
    for first in range(0, len(rows), STATEMENT_ROWS):
        some = rows[first : first + STATEMENT_ROWS]
        marks = ", ".join(["(?, ?, ?, ?, ?, ?, ?)"] * len(some))
        connection.exec_driver_sql(f"INSERT INTO {_TABLE} VALUES {marks}", tuple(chain.from_iterable(some)))
    connection.exec_driver_sql(f"PRAGMA cache_size={usual_cache}")


def _copy(connection: Connection, rows: list[tuple]) -> None:
    """SQLAlchemy doesn't know COPY, so its errors are wrapped here."""
    import psycopg

    statement = f"COPY {_TABLE} FROM STDIN"
    driver = cast(psycopg.Connection, connection.connection.driver_connection)
    try:
        with driver.cursor().copy(statement) as copy:
            for row in rows:
                copy.write_row(row)
    except psycopg.Error as error:
        connection.invalidate()
        raise DBAPIError.instance(statement, None, error, psycopg.Error) from error


def batch_size(corpus: CorpusRow) -> int:
    """How many of this corpus's documents to hold at once: fewer if they are books."""
    return min(BATCH, 1 + BATCH_CHARACTERS * (corpus.documents or 0) // (corpus.characters or 1))


def copy(session: Session, corpus: CorpusRow, positions: range, folder: int) -> None:
    """Copy these documents into another folder, inside the database."""
    columns = [column for column in DocumentRow.__table__.columns if column.name != "folder"]
    rows = select(literal(folder, DocumentRow.folder.type), *columns).where(within(corpus, positions))
    session.execute(insert(DocumentRow).from_select([DocumentRow.folder, *columns], rows))


def in_corpus(corpus: CorpusRow) -> ColumnElement[bool]:
    """The condition for the rows in a corpus's folders, among which may be those of removed documents."""
    return DocumentRow.folder.in_([piece.folder for piece in corpus.pieces])


def within(corpus: CorpusRow, positions: Sequence[int]) -> ColumnElement[bool]:
    """The condition for exactly the documents at these positions."""
    if not len(positions):
        return false()
    numbering, number = corpus.numbering, DocumentRow.number
    if isinstance(positions, range) and positions.step == 1:
        first, last = numbering.numbers([positions[0], positions[-1]]).tolist()
        if len(holes := numbering.removed_between(first, last)) <= len(positions):
            between = and_(_in_folders(corpus, first, last), number.between(first, last))
            return and_(between, number.not_in(listed(holes))) if len(holes) else between
    numbers = numbering.numbers(positions)
    return and_(_in_folders(corpus, numbers.min(), numbers.max()), number.in_(listed(numbers)))


def listed(numbers: ArrayLike) -> Any:
    """Numbers for `in_`. They are written into the statement, which can have only so many parameters."""
    return bindparam(None, np.asarray(numbers).tolist(), expanding=True, literal_execute=True)


def _in_folders(corpus: CorpusRow, first: int, last: int) -> ColumnElement[bool]:
    return DocumentRow.folder.in_(
        [each.folder for each in corpus.pieces if first < each.end and each.first <= last]
    )


def rows_at(corpus: CorpusRow, positions: Sequence[int], *columns: Any) -> list[Row]:
    """The `number` and these columns of the documents at these positions, in the same order."""
    query = select(DocumentRow.number, *columns).where(within(corpus, positions))
    with reading() as session:
        found = {row[0]: row for row in session.connection().execute(query).all()}
    try:
        return [found[number] for number in corpus.numbering.numbers(positions).tolist()]
    except KeyError:
        raise MissingFile from None


def rows_by_id(corpus: CorpusRow, ids: Collection[str], *columns: Any) -> dict[str, Row]:
    """The `number` and these columns of each document that has one of these ids."""
    wanted = [id for id in ids if "\0" not in id]
    found: dict[str, Row] = {}
    query = select(DocumentRow.number, DocumentRow.id, *columns).where(in_corpus(corpus))
    for first in range(0, len(wanted), BATCH):
        with reading() as session:
            some = query.where(DocumentRow.id.in_(wanted[first : first + BATCH]))
            rows = session.connection().execute(some).all()
        is_held = corpus.numbering.holds([row.number for row in rows])
        found |= {row.id: row for row, held in zip(rows, is_held, strict=True) if held}
    return found


def positions_of(corpus: CorpusRow, ids: Collection[str]) -> dict[str, int]:
    """The positions of the documents that have these ids. An unknown id is left out."""
    rows = rows_by_id(corpus, ids)
    positions = corpus.numbering.positions([row.number for row in rows.values()])
    return dict(zip(rows, positions.tolist(), strict=True))


def texts_by_id(corpus: CorpusRow, ids: Collection[str]) -> dict[str, str | list[str]]:
    """The text or tokens of the documents with these ids, which must all be known."""
    rows = rows_by_id(corpus, ids, DocumentRow.text, DocumentRow.tokens)
    if missing := sorted(set(ids) - rows.keys()):
        raise Problem(422, f"The corpus {corpus.id} has no document {missing[0][:100]!r}. Check the ids.")
    return {id: row.text or "" if row.tokens is None else row.tokens for id, row in rows.items()}


def column_values(corpus: CorpusRow, field: str) -> Iterator[tuple[str, Any]]:
    """The id of each document that has a value in this field of its metadata, and that value."""
    for rows in batches(corpus, None, DocumentRow.id, DocumentRow.meta):
        yield from ((id, meta[field]) for _, id, meta in rows if meta.get(field) is not None)


def dated(corpus: CorpusRow, first: date) -> CorpusRow:
    """A state of the corpus that has only its documents of this day or later. It is for reading alone."""
    query = select(DocumentRow.number).where(
        in_corpus(corpus), DocumentRow.date >= datetime.combine(first, time.min)
    )
    with reading() as session:
        numbers = session.scalars(query).all()
    numbering = corpus.numbering.changed(0, np.setdiff1d(np.arange(corpus.next_number), numbers))
    share = len(numbering) / max(corpus.documents or 0, 1)
    part = {
        "removed": numbering.packed(),
        "documents": len(numbering),
        "characters": round(share * (corpus.characters or 0)),
    }
    return CorpusRow(
        **{column.key: getattr(corpus, column.key) for column in CorpusRow.__table__.columns} | part
    )


def batches(corpus: CorpusRow, positions: Sequence[int] | None, *columns: Any) -> Iterator[list[Row]]:
    """The `rows_at` these positions, or at all, in batches that are small enough to hold with their texts."""
    positions, size = range(corpus.documents or 0) if positions is None else positions, batch_size(corpus)
    for first in range(0, len(positions), size):
        yield rows_at(corpus, positions[first : first + size], *columns)


def texts(corpus: CorpusRow, positions: Sequence[int] | None = None) -> Iterator[str | list[str]]:
    """The text or tokens at these positions, by default all, a batch in memory at a time."""
    for rows in batches(corpus, positions, DocumentRow.text, DocumentRow.tokens):
        yield from (text or "" if tokens is None else tokens for _, text, tokens in rows)


def texts_at(corpus: CorpusRow, positions: Sequence[int]) -> list[str | list[str]]:
    """The text or tokens of the documents at these positions, in the same order."""
    return list(texts(corpus, positions))


def document_ids(corpus: CorpusRow, positions: Sequence[int]) -> list[str]:
    """The ids of the documents at these positions, in the same order."""
    return [row.id for row in rows_at(corpus, positions, DocumentRow.id)]


def remaining(corpus: CorpusRow, numbers: Sequence[int]) -> list[int]:
    """The positions of those of these documents that the corpus still has, in the same order."""
    return corpus.numbering.positions(numbers)[corpus.numbering.holds(numbers)].tolist()


def number_documents(result: Json, corpus: CorpusRow) -> Json:
    """A measure's result as it is stored, with numbers in its lists of documents in place of positions."""
    return _with_lists(result, lambda positions: corpus.numbering.numbers(positions).tolist())


def name_documents(result: Json, corpus: CorpusRow) -> Json:
    """A measure's stored result, with the ids of the remaining documents in place of their numbers."""
    return _with_lists(result, lambda numbers: document_ids(corpus, remaining(corpus, numbers)))


def _with_lists(result: Json, convert: Callable[[list[int]], list]) -> Json:
    lists = [topic.get("best_documents") for topic in result["topics"]]
    for each in filter(None, [*lists, result.get("documents", {}).get("worst")]):
        each[:] = convert(each)
    return result
