"""Writing and reading a corpus's documents in bulk."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain
from typing import Any, cast

import orjson
from sqlalchemy import Connection, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from store.database import reading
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
    """The rows of documents, each its id, text, tokens, meta and date, from position `first` on."""
    return [_row(folder, position, document) for position, document in enumerate(documents, first)]


def add(session: Session, rows: list[tuple]) -> None:
    """The rows go straight to the driver: SQLAlchemy's work on each would take as long as the database's."""
    connection = session.connection()
    (_copy if connection.dialect.name == "postgresql" else _insert)(connection, rows)


def _row(folder: int, position: int, document: Fields) -> tuple:
    id, text, tokens, meta, date = document
    moment = date and date.isoformat(" ", "microseconds")
    content = (text, None) if tokens is None else (None, orjson.dumps(tokens).decode())
    return folder, position, id, moment, orjson.dumps(meta).decode(), *content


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


def texts(corpus: CorpusRow, positions: range | None = None) -> Iterator[str | list[str]]:
    """The text or tokens at these rising positions, by default all, a batch in memory at a time."""
    positions = range(corpus.documents or 0) if positions is None else positions
    everything = select(DocumentRow.text, DocumentRow.tokens).filter_by(folder=corpus.folder)
    size, position = batch_size(corpus), DocumentRow.position
    for first in range(0, len(positions), size):
        wanted = positions[first : first + size]
        batch = everything.where(
            position.between(wanted[0], wanted[-1]) if wanted.step == 1 else position.in_(wanted)
        )
        with reading() as session:
            rows = session.execute(batch.order_by(position)).all()
        yield from (text or "" if tokens is None else tokens for text, tokens in rows)


def texts_at(corpus: CorpusRow, positions: list[int]) -> list[str | list[str]]:
    """The text or tokens of the documents at these positions, in the same order."""
    query = select(DocumentRow.position, DocumentRow.text, DocumentRow.tokens).filter_by(folder=corpus.folder)
    with reading() as session:
        rows = session.execute(query.where(DocumentRow.position.in_(positions)))
        found = {position: text or "" if tokens is None else tokens for position, text, tokens in rows}
    return [found[position] for position in positions]


def document_ids(corpus: CorpusRow, positions: Iterable[int]) -> dict[int, str]:
    """The ids of the documents at these positions."""
    query = select(DocumentRow.position, DocumentRow.id).filter_by(folder=corpus.folder)
    with reading() as session:
        return dict(session.execute(query.where(DocumentRow.position.in_(set(positions)))).all())


def name_documents(result: Json, corpus: CorpusRow) -> Json:
    """A measure's result, with ids in its lists of documents in place of positions."""
    lists = [topic.get("best_documents", []) for topic in result["topics"]]
    lists.append(result.get("documents", {}).get("worst", []))
    ids = document_ids(corpus, (position for each in lists for position in each))
    for each in lists:
        each[:] = [ids[position] for position in each]
    return result
