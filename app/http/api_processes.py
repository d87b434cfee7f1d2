"""What the API processes of one `serve` tell each other: a record for each, in memory that they all map.

A process writes only its own record, so there is no lock that a killed one could leave held.
"""

import os
import time
from typing import Any

import numpy as np
from prometheus_client import values
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from store.settings import MAX_API_PROCESSES

RECORD = np.dtype(
    [
        ("pid", np.int64),  # 0 unless the process takes requests
        ("joined_at", np.float64),  # when it began to, on the monotonic clock
        ("changed_at", np.float64),  # when it last changed a model or an alias
        ("wants_warm", np.int64),  # the folder of a model that the others should warm, or 0
        ("has_warmed", np.int64, MAX_API_PROCESSES),  # the `wants_warm` of each, once that is done here
    ]
)

# Every process's record, and the number of this process. A process that is alone shares nothing.
records = np.zeros(1, RECORD)
number = 0

SPREAD_SECONDS = 1


def attach(memory: Any, own_number: int) -> None:
    """Use this buffer of records from now on. A replacement takes over the record of a process that died."""
    global records, number
    records, number = np.frombuffer(memory, RECORD), own_number
    # Files of metrics go by this number instead of the pid, so that replacements add none.
    values.ValueClass = values.MultiProcessValue(lambda: own_number)


def own() -> np.void:
    """This process's record."""
    return records[number]


def join() -> None:
    """Tell the others that this process takes requests."""
    own()["pid"], own()["joined_at"] = os.getpid(), time.monotonic()


def latest(field: str) -> float:
    """The latest of all processes' times in this field."""
    return max(records[field].tolist())


class ConnectionSpreading:
    """For a moment after a process has joined, answers end their connections.

    The kernel deals out only new connections, so the clients that came before it would never reach it.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_and_close(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), (b"connection", b"close")]
            await send(message)

        is_time = time.monotonic() < latest("joined_at") + SPREAD_SECONDS
        await self._app(scope, receive, send_and_close if is_time else send)
