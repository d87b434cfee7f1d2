"""Finding models and corpora by the words of their names."""

import re
from typing import Annotated, Any
from unicodedata import combining, normalize

from fastapi import Query
from sqlalchemy import Select

from engine.user_input import Name
from store.database import reading
from store.tables.corpora import CorpusRow
from store.tables.models import ModelRow

NameSearch = Annotated[
    Name | None,
    Query(description="Only those with all these words in their name, in any order, case and accents."),
]


def named(query: Select[Any], table: type[ModelRow | CorpusRow], search: str | None) -> Select[Any]:
    """Narrow a query to the rows that a search finds. SQLite knows the cases of ASCII alone."""
    if not search:
        return query
    words = re.split(r"[\s_-]+", _folded(search))
    with reading() as session:
        rows = session.execute(query.with_only_columns(table.id, table.name)).all()
    names = {id: _folded(name or "") for id, name in rows}
    return query.where(table.id.in_(id for id, name in names.items() if all(word in name for word in words)))


def _folded(text: str) -> str:
    return "".join(letter for letter in normalize("NFKD", text).casefold() if not combining(letter))
