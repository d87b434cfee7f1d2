"""Where a request's work runs, so that it holds up no other: long work in a thread, short work in a batch.

Half of a short task's cost is the same for many, so those that the event loop has read in one turn run as
one. No task waits for company.
"""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import anyio

from app.cache.served_models import WarmModel
from app.tagging.inference import TaggedTexts, TaggingTask

T = TypeVar("T")
Waiting = list[tuple[TaggingTask, asyncio.Future[TaggedTexts]]]

# Up to this cost a task takes a few milliseconds, of which a change of thread would be a good part.
SHORT_COST = 20_000
# A batch takes no more tasks once it has this cost, which is about ten milliseconds.
FULL_BATCH_COST = 60_000
# Work over this cost queues for two threads, so that it takes neither all threads nor all memory.
LONG_COST = 1_000_000
_long_work = anyio.CapacityLimiter(2)


def is_short(task: TaggingTask) -> bool:
    """Whether the event loop may do the task and write its answer. Other options compile on first use."""
    return task.cost <= SHORT_COST and task.is_plain and task.method == "mean"


async def run(task: TaggingTask) -> TaggedTexts:
    """The task's result."""
    if not (is_short(task) and task.warm.compile().done()):
        return await in_thread(task.cost, task.run)
    # An encoder would compile for a batch's size, and meanwhile hold up every request.
    if task.warm.has_encoder:
        return task.run()
    batch = _open_batches.get((task.warm, task.top))
    if batch is None or batch.cost >= FULL_BATCH_COST:
        batch = RequestBatch(task.warm, task.top)
    return await batch.add(task)


async def in_thread(cost: int, work: Callable[..., T], *arguments: Any) -> T:
    """The result of work that is too long for the event loop."""
    return await anyio.to_thread.run_sync(work, *arguments, limiter=_long_work if cost > LONG_COST else None)


class RequestBatch:
    """Short tasks with one model and one `top`, which run together at the event loop's next turn."""

    def __init__(self, warm: WarmModel, top: int) -> None:
        self.cost = 0
        self._key = warm, top
        self._waiting: Waiting = []
        _open_batches[self._key] = self
        asyncio.get_running_loop().call_soon(self._close)

    def add(self, task: TaggingTask) -> asyncio.Future[TaggedTexts]:
        """The task's result, to come."""
        result = asyncio.get_running_loop().create_future()
        self.cost += task.cost
        self._waiting.append((task, result))
        return result

    def _close(self) -> None:
        _open_batches.pop(self._key, None)
        waiting = [(task, result) for task, result in self._waiting if not result.cancelled()]
        if len(waiting) > 1:
            _run_together(waiting)
        else:
            _run_each(waiting)


_open_batches: dict[tuple[WarmModel, int], RequestBatch] = {}


def _run_together(waiting: Waiting) -> None:
    first_task, _ = waiting[0]
    try:
        tagged = replace(first_task, texts=[text for task, _ in waiting for text in task.texts]).run()
    except Exception:  # Only the task that is at fault should get the error.
        _run_each(waiting)
        return
    first = 0
    for task, result in waiting:
        result.set_result(tagged.of_documents(first, first + len(task.texts)))
        first += len(task.texts)


def _run_each(waiting: Waiting) -> None:
    for task, result in waiting:
        try:
            result.set_result(task.run())
        except Exception as error:
            result.set_exception(error)
