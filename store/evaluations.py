"""The files of quality reports, evaluations and comparisons."""

from collections.abc import Iterable

from sqlalchemy import select

from store.database import reading
from store.tables.base import Json
from store.tables.corpora import CorpusRow, DocumentRow

REPORT = "quality"
RESULTS = "results"
# An evaluation's values for each document lie in numbered files of this many.
DOCUMENTS_A_FILE = 1000


def documents_file(number: int) -> str:
    return f"documents/{number}"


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
