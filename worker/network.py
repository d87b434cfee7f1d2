"""A group of workers on several machines, as one of their runners sees it."""

import io
import math
import multiprocessing
import socket
from collections.abc import Mapping
from pickle import UnpicklingError

import numpy as np

from engine.corpus.group import Arrays, Group
from store.groups import Seat
from store.settings import settings
from worker import collectives
from worker.job import Interrupted

WORD_BYTES = 8


class Network(Group):
    """Its first operation waits for all members to join; work before that overlaps with the joining."""

    def __init__(self, seat: Seat) -> None:
        self.rank, self.size = seat.rank, seat.size
        context = multiprocessing.get_context("spawn")
        ours, theirs = socket.socketpair()
        self._link = collectives.Link(ours)
        given = [theirs, *seat, str(settings().worker_address), math.ceil(settings().lease_seconds)]
        self._process = context.Process(target=collectives.main, args=given, name="contopic-collectives")
        self._process.start()
        theirs.close()

    def total(self, array: np.ndarray) -> np.ndarray:
        return self._reduce("sum", array)

    def maximum(self, array: np.ndarray) -> np.ndarray:
        return self._reduce("max", array)

    def gather(self, arrays: Mapping[str, np.ndarray]) -> list[Arrays]:
        """Each member writes its arrays into its own stretch of zeros, so the sum holds them all."""
        file = io.BytesIO()
        np.savez(file, allow_pickle=False, **arrays)
        sizes = self.total(np.where(np.arange(self.size) == self.rank, file.tell(), 0))
        starts = np.append(0, sizes.cumsum())
        own = np.zeros(-(-starts[-1] // WORD_BYTES) * WORD_BYTES, np.uint8)
        own[starts[self.rank] : starts[self.rank + 1]] = np.frombuffer(file.getbuffer(), np.uint8)
        files = np.split(self.total(own.view(np.uint64)).view(np.uint8), starts[1:])[:-1]
        return [dict(np.load(io.BytesIO(each.data), allow_pickle=False)) for each in files]

    def leave(self, in_good_order: bool) -> None:
        """Otherwise the others' operations fail, instead of waiting for this member."""
        if not in_good_order:
            self._process.kill()
            self._process.join()
        self._link.close()

    def _reduce(self, operation: str, array: np.ndarray) -> np.ndarray:
        try:
            self._link.send((operation, array))
            return self._link.receive()
        except (EOFError, OSError, UnpicklingError) as error:
            raise Interrupted("one of its workers died or could not be reached") from error


def free_port() -> str:
    """The worker's address with a port that is free just now, as `host:port`."""
    address = settings().worker_address
    assert address, "only a worker with an address leads"
    with socket.socket(socket.AF_INET6 if address.version == 6 else socket.AF_INET) as probe:
        probe.bind((str(address), 0))
        host = f"[{address}]" if address.version == 6 else address
        return f"{host}:{probe.getsockname()[1]}"
