"""Choosing stored documents by topic, date and metadata."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Annotated

import numpy as np
from fastapi import Depends, Query
from numpy.typing import NDArray
from pydantic import Field

from app.loaded import columns
from app.loaded.stored import RequestedCorpus, TaggedCorpus
from store.problems import Problem


@dataclass(frozen=True)
class Selection:
    """The documents of a tagged corpus that pass a request's filters."""

    stored: TaggedCorpus
    allowed: NDArray[np.bool_]
    topic: int | None
    min_share: float | None

    def blocks(
        self, method: str = "mean", start: int = 0
    ) -> Iterator[tuple[NDArray[np.intp], NDArray[np.float32]]]:
        """The positions of those from `start` on, and their θ, a block at a time."""
        for first, theta in self.stored.thetas(method, start):
            kept = self.allowed[first : first + len(theta)]
            if self.topic is not None:
                shares = theta[:, self.topic]
                enough = theta.argmax(1) == self.topic if self.min_share is None else shares >= self.min_share
                kept = kept & enough & (shares > 0)
            yield first + np.flatnonzero(kept), theta if kept.all() else theta[kept]


def _select(
    stored: RequestedCorpus,
    topic: Annotated[
        int | None, Query(ge=0, description="Only documents whose largest topic this is.")
    ] = None,
    min_share: Annotated[
        float | None,
        Query(gt=0, le=1, description="With `topic`: instead, all where it has at least this share."),
    ] = None,
    date_from: Annotated[date | None, Query(description="Only documents of this day or later.")] = None,
    date_to: Annotated[date | None, Query(description="Only documents of this day or earlier.")] = None,
    meta: Annotated[
        list[Annotated[str, Field(pattern="=")]],
        Query(
            max_length=100, description="`field=value`. Repeat it for more fields, or for a choice of values."
        ),
    ] = [],  # noqa: B006
) -> Selection:
    if min_share is not None and topic is None:
        raise Problem(422, "`min_share` is the share of a topic. Name one with `topic`.")
    allowed = np.ones(len(stored.lengths), bool)
    if date_from:
        allowed &= columns.dates(stored.corpus) >= np.datetime64(date_from)
    if date_to:
        allowed &= columns.dates(stored.corpus) <= np.datetime64(date_to)
    pairs = [pair.split("=", 1) for pair in meta]
    for field in {field for field, _ in pairs}:
        codes, values = columns.field(stored.corpus, field)
        wanted = [value for name, value in pairs if name == field]
        allowed &= np.isin(codes, np.flatnonzero(np.isin(values, wanted)))
    return Selection(stored, allowed, None if topic is None else stored.model.topic(topic), min_share)


Selected = Annotated[Selection, Depends(_select)]
