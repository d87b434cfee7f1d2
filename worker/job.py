"""What a job's function is given: its inputs, and the only ways in which it may write."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import pairwise
from typing import Any, cast

import numpy as np
from sqlalchemy import func, insert, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from engine.corpus.group import ALONE, Group
from store import garbage
from store.database import reading, writing
from store.folders import DraftFolder, Folder
from store.jobs import Attempt
from store.problems import Problem
from store.products import P, find
from store.tables.base import Json, Now
from store.tables.corpora import CorpusRow
from store.tables.folders import product_tables
from store.tables.jobs import ACTIVE, EventRow, JobRow, NeedRow

REPORT_SECONDS = 0.2


class Superseded(BaseException):
    """The job was cancelled or claimed by another worker. Like an interrupt, it is not to be caught."""


class Interrupted(Exception):
    """The attempt cannot go on, but another may. The message says why, to follow "the last time,"."""


class Job:
    """One attempt at a job, which may be cut short and repeated at any time. Its leader shows progress."""

    def __init__(self, row: JobRow, group: Group = ALONE) -> None:
        self.group = group
        self.id, self.subject_id, self.payload = row.id, row.subject_id, row.payload
        self.result = row.result
        self._corpora: dict[str, CorpusRow] = {}
        self._attempt = Attempt(row.id, row.attempt)
        self._checkpoint = row.checkpoint
        self._progress: dict[str, Any] = {}
        self._events: list[dict[str, Any]] = []
        self._stages: dict[str, float] = {}
        self._reported_at = 0.0

    def load(self, table: type[P], id: str | None = None) -> P:
        """A product that this job needs, or by default the one that it makes.

        A corpus stays for the whole attempt as it was first loaded, whatever is added to it meanwhile.
        """
        id = id or self.subject_id
        if id in self._corpora:
            return cast(P, self._corpora[id])
        with reading() as session:
            product = find(session, table, id)
        if isinstance(product, CorpusRow):
            self._corpora[id] = product
        return product

    def load_documents(self, corpus_id: str | None) -> CorpusRow:
        """A corpus that has documents, and is the same for all members, who ask for it together."""
        corpus = self.load(CorpusRow, corpus_id)
        if self.group.agreed(corpus.revision) != corpus.revision:
            raise Interrupted("its corpus changed just as its workers began")
        if not corpus.documents:
            raise Problem(422, f"All documents of {corpus.id} have been erased. Add some first.")
        return corpus

    def new_folder(self) -> DraftFolder:
        """A further folder, which is garbage when the job ends unless a product holds it."""
        return DraftFolder.create(self.id, self.writing)

    @cached_property
    def folder(self) -> DraftFolder:
        """Where this attempt writes its results. All members ask for it together, the first time."""
        created = self.new_folder().id if self.group.leads else None
        return DraftFolder(self.group.agreed(created), self.writing)

    @contextmanager
    def writing(self, **job_values: Any) -> Iterator[Session]:
        """A short transaction that commits only while the job is this attempt's."""
        try:
            with writing(final=bool({"status", "result"} & job_values.keys())) as session:
                yield session
                session.flush()
                if not self._attempt.update(session, progressed_at=Now(), **job_values):
                    raise Superseded
                if self._events:
                    self._store_events(session)
        except IntegrityError as error:
            # Once a job has ended, the folder that this wrote to is collected.
            if not self._attempt.renew():
                raise Superseded from error
            raise

    def report(self, stage: str, done: int = 0, total: int | None = None, **figures: Any) -> None:
        """Say how far the job is. Within a stage this is throttled, so call it as often as you like."""
        self._stages.setdefault(stage, time.monotonic())
        same_stage = stage == self._progress.get("stage")
        self._progress = {"stage": stage, "done": done, "total": total, **figures}
        if not same_stage or time.monotonic() - self._reported_at > REPORT_SECONDS:
            with self.writing(**{"progress": self._progress} if self.group.leads else {}):
                self._reported_at = time.monotonic()

    def record(self, stage: str, done: int = 0, total: int | None = None, **figures: Any) -> None:
        """Report progress, and keep it among the job's events, which are stored with the next write."""
        data = {"stage": stage, "done": done, "total": total, "attempt": self._attempt.number, **figures}
        if self.group.leads:
            self._events.append({"job_id": self.id, "data": data, "created_at": time.time()})
        self.report(stage, done, total, **figures)

    def _store_events(self, session: Session) -> None:
        last = session.scalar(select(func.max(EventRow.number)).filter_by(job_id=self.id)) or 0
        session.execute(
            insert(EventRow), [row | {"number": n} for n, row in enumerate(self._events, last + 1)]
        )
        self._events.clear()

    @property
    def seconds(self) -> dict[str, float]:
        """How long each stage has taken in this attempt."""
        spans = pairwise([*self._stages.values(), time.monotonic()])
        return {stage: round(end - start, 3) for stage, (start, end) in zip(self._stages, spans, strict=True)}

    def checkpoint(self) -> dict[str, np.ndarray] | None:
        """The arrays that any attempt saved last."""
        return (
            None if self._checkpoint is None else Folder(self._checkpoint).read_arrays("state", cached=False)
        )

    def save_checkpoint(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Keep arrays for a later attempt to resume from. As progress, this renews the job's attempts."""
        draft = self.new_folder()
        draft.write_arrays("state", arrays)
        with self.writing(checkpoint=draft.id, failures_in_a_row=0):
            older, self._checkpoint = self._checkpoint, draft.id
        if older is not None:
            garbage.drop(older)

    def wait_for(self, job_ids: Sequence[str]) -> bool:
        """If any of these jobs has not ended, go back to the queue until all have: the caller returns."""
        active = select(JobRow.id).where(JobRow.id.in_(job_ids), JobRow.status.in_(ACTIVE))
        with reading() as session:
            if not session.scalar(active.limit(1)):
                return False
        with self.writing(status="queued") as session:
            for id in session.scalars(active).all():
                session.merge(NeedRow(job_id=self.id, needed_id=id, must_succeed=False))
        return True

    @contextmanager
    def succeeding(self, result: Json | None = None) -> Iterator[Session]:
        """The last transaction, with which the job succeeds."""
        total = self._progress.get("total") or self._progress.get("done") or 1
        progress = self._progress | {"stage": "done", "done": total, "total": total, "seconds_left": 0}
        with self.writing(status="succeeded", progress=progress, result=result, finished_at=Now()) as session:
            yield session

    @contextmanager
    def publishing(self) -> Iterator[Session]:
        """The last transaction: the job succeeds, and every product with its `job_id` gets its folder."""
        folder = self.folder.id
        with self.succeeding() as session:
            yield session
            for table in product_tables():
                session.execute(update(table).filter_by(job_id=self.id).values(folder=folder))
