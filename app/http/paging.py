"""Pages of a list: `?limit=&after=` gives `{"items", "next"}`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, Query
from pydantic import BaseModel, Field
from sqlalchemy import Select
from sqlalchemy.orm import InstrumentedAttribute

from store.database import reading
from store.problems import Problem

T = TypeVar("T")


class Page(BaseModel, Generic[T]):
    """Part of a list."""

    items: list[T]
    next: str | None = Field(
        description="Pass it as `after` for the next page; null on the last.", examples=[None]
    )


@dataclass(frozen=True)
class Cursor:
    """Which page a request wants."""

    limit: int
    after: str | None

    @property
    def start(self) -> int:
        """The first position of the page, in a list whose cursors are positions."""
        if self.after is None:
            return 0
        if not (self.after.isascii() and self.after.isdigit() and len(self.after) < 10):
            raise Problem(422, "`after` is not a cursor of this list. Pass the `next` of the page before.")
        return int(self.after) + 1

    def newest_first(
        self, query: Select[Any], key: InstrumentedAttribute[str], view: Callable[[Any], T]
    ) -> Page[T]:
        """A page of the rows of a query, by falling id."""
        if self.after is not None:
            query = query.where(key < self.after)
        return self._page(query.order_by(key.desc()), key, view)

    def in_order(
        self, query: Select[Any], key: InstrumentedAttribute[int], view: Callable[[Any], T]
    ) -> Page[T]:
        """A page of the rows of a query, by rising position."""
        return self._page(query.where(key >= self.start).order_by(key), key, view)

    def _page(self, query: Select[Any], key: InstrumentedAttribute[Any], view: Callable[[Any], T]) -> Page[T]:
        with reading() as session:
            rows: Sequence[Any] = session.scalars(query.limit(self.limit + 1)).all()
        last = str(getattr(rows[-2], key.key)) if len(rows) > self.limit else None
        return Page(items=[view(row) for row in rows[: self.limit]], next=last)


async def _cursor(
    limit: Annotated[int, Query(ge=1, le=1000, description="How many items at most.")] = 100,
    after: Annotated[
        str | None, Query(max_length=200, pattern=r"^[^\x00]*$", description="The `next` of the page before.")
    ] = None,
) -> Cursor:
    return Cursor(limit, after)


Paging = Annotated[Cursor, Depends(_cursor)]
