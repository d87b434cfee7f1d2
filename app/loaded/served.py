"""The model that a request names, by its id or by an alias."""

import asyncio
import time
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Path
from fastapi.concurrency import run_in_threadpool

from app import shared_memory
from app.loaded.warm import WarmModel, warm_model
from store.database import reading
from store.models import find_model, given_labels, given_marks
from store.problems import Problem
from store.products import ready
from store.tables.models import ModelRow

# How long tagging trusts what a name stood for. Asking the database costs more than tagging a sentence.
TRUST_SECONDS = 0.5

ModelName = Annotated[str, Path(description="A model's id, or an alias.", examples=["support-tickets"])]


@dataclass(frozen=True)
class ServedModel:
    """A published model, with its labels as they now stand."""

    row: ModelRow
    warm: WarmModel
    labels: list[str]
    named: set[int]  # the topics whose labels are users'
    marks: dict[int, str]

    @property
    def fields(self) -> dict[str, Any]:
        """What an answer says of its model."""
        return {"model_id": self.row.id, "labels": self.labels}

    def topic(self, index: int) -> int:
        """The index, if the model has such a topic."""
        if not 0 <= index < self.warm.topics:
            raise Problem(404, f"There is no topic {index}. This model's are 0 to {self.warm.topics - 1}.")
        return index


# When each name was last looked up. Requests that come meanwhile share the look-up.
_recent: dict[str, tuple[float, asyncio.Task[ServedModel]]] = {}


def current_model(model_id: ModelName) -> ServedModel:
    """The model as the database has it now."""
    try:
        return _read(model_id)
    except Problem:  # Perhaps an alias moved, and its old model was deleted, between two queries.
        return _read(model_id)


async def recent_model(model_id: str) -> ServedModel:
    """The model from a cache that lasts TRUST_SECONDS, or until a process of this `serve` changes a model."""
    now = time.monotonic()
    trusted_after = max(now - TRUST_SECONDS, shared_memory.latest("changed_at"))
    for name in [name for name, (at, _) in _recent.items() if at <= trusted_after]:
        del _recent[name]
    if model_id not in _recent:
        _recent[model_id] = now, asyncio.create_task(run_in_threadpool(current_model, model_id))
    _, lookup = _recent[model_id]
    try:
        return await asyncio.shield(lookup)
    except Exception:  # The next request asks again: a model that was still training may be ready.
        _recent.pop(model_id, None)
        raise


def forget_recent_models() -> None:
    """To be called once a model is deleted, an alias moved or a label changed."""
    shared_memory.own()["changed_at"] = time.monotonic()


def _read(name: str) -> ServedModel:
    with reading() as session:
        row = ready(find_model(session, name))
        given, marks = given_labels(session, row.id), given_marks(session, row.id)
    warm = warm_model(row.folder)
    labels = [given.get(topic, label) for topic, label in enumerate(warm.labels)]
    return ServedModel(row, warm, labels, set(given), marks)


RequestedModel = Annotated[ServedModel, Depends(current_model)]
