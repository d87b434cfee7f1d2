"""The file of a discovery, and the documents that its themes name by position."""

from sqlalchemy import select

from store.database import reading
from store.tables.corpora import CorpusRow, DocumentRow

THEMES = "themes"


def texts_at(corpus: CorpusRow, positions: list[int]) -> list[str | list[str]]:
    """The text or tokens of the documents at these positions, in the same order."""
    query = select(DocumentRow.position, DocumentRow.text, DocumentRow.tokens).filter_by(folder=corpus.folder)
    with reading() as session:
        rows = session.execute(query.where(DocumentRow.position.in_(positions)))
        found = {position: text or "" if tokens is None else tokens for position, text, tokens in rows}
    return [found[position] for position in positions]
