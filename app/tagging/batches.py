"""Answering the short requests that arrive together as one: half of a short one's cost is the same for many.

No request waits for company. A batch has those that the event loop has read in one turn.
"""

import asyncio
from collections.abc import Callable, Hashable, Iterable
from typing import Any

# Gives each request's answer. They must be read in order.
Work = Callable[[list[Any]], list[Iterable[bytes]]]

# A batch takes no more once it holds this many characters' worth of work, which is about ten milliseconds.
FULL_COST = 60_000


class RequestBatch:
    """Requests that the same work answers, at the event loop's next turn."""

    def __init__(self, key: Hashable, work: Work) -> None:
        self.cost = 0
        self._key, self._work = key, work
        self._waiting: list[tuple[Any, asyncio.Future[bytes]]] = []
        asyncio.get_running_loop().call_soon(self._run)

    def add(self, request: Any, cost: int) -> asyncio.Future[bytes]:
        self.cost += cost
        self._waiting.append((request, answer := asyncio.get_running_loop().create_future()))
        return answer

    def _run(self) -> None:
        _open.pop(self._key, None)
        if waiting := [(request, answer) for request, answer in self._waiting if not answer.cancelled()]:
            self._answer(waiting)

    def _answer(self, waiting: list[tuple[Any, asyncio.Future[bytes]]]) -> None:
        """If the work fails, each request is tried alone, so that only the one at fault gets the error."""
        requests, answers = zip(*waiting, strict=True)
        try:
            bodies = [b"".join(pieces) for pieces in self._work(list(requests))]
        except Exception as error:
            if len(waiting) == 1:
                answers[0].set_exception(error)
            else:
                for each in waiting:
                    self._answer([each])
        else:
            for answer, body in zip(answers, bodies, strict=True):
                answer.set_result(body)


_open: dict[Hashable, RequestBatch] = {}


def in_batch(key: Hashable, work: Work, request: Any, cost: int) -> asyncio.Future[bytes]:
    """The answer to a request. Those with an equal key must have the same work."""
    if key not in _open or _open[key].cost >= FULL_COST:
        _open[key] = RequestBatch(key, work)
    return _open[key].add(request, cost)
