"""Which stored documents a question is about."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, Literal, TypedDict

from .connection import Json
from .corpus import Corpus


class Among(TypedDict, total=False):
    """The documents of `corpus`, by default the model's own, that pass all the other filters."""

    corpus: Corpus
    topic: int | Literal["none"]
    min_share: float
    date_from: date | str
    date_to: date | str
    meta: Mapping[str, Any]
    contains: str | Sequence[str]


def filter_query(among: Among) -> Json:
    """The filters as query parameters. The service would pass over a misspelt one, so it is refused here."""
    if unknown := sorted(among.keys() - Among.__optional_keys__):
        raise TypeError(f"There is no filter {unknown[0]!r}. Use {', '.join(Among.__annotations__)}.")
    query: Json = {name: value for name, value in among.items() if name != "corpus"}
    if "topic" in query and query["topic"] is None:
        query["topic"] = "none"
    for name in ("date_from", "date_to"):
        if isinstance(day := query.get(name), date):
            query[name] = day.isoformat()[:10]
    query["meta"] = [
        f"{field}={str(value).lower() if isinstance(value, bool) else value}"
        for field, choice in among.get("meta", {}).items()
        for value in (choice if isinstance(choice, list | tuple | set) else [choice])
    ]
    return query
