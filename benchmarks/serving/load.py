"""Clients that cost almost nothing, since they share their cores with the server."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import cycle

import httptools
import numpy as np
import orjson

# Documents in a request, and words in each.
SHAPES = {
    "20 words": (1, 20),
    "1,000 words": (1, 1000),
    "64 × 20 words": (64, 20),
    "64 × 200 words": (64, 200),
}


@dataclass(frozen=True)
class Timing:
    """Requests a second, and latencies in milliseconds."""

    rate: float
    p50: float
    p99: float


class Connection:
    """A kept-alive connection to a server on loopback. It reads answers whole, and throws them away."""

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port))
        self._parser, self._buffer = httptools.HttpResponseParser(self), memoryview(bytearray(1 << 20))

    def on_message_complete(self) -> None:
        self._complete = True

    def time(self, request: bytes) -> float:
        """The seconds that a request takes; it must succeed."""
        started, self._complete = time.perf_counter(), False
        self.socket.sendall(request)
        while not self._complete:
            if not (size := self.socket.recv_into(self._buffer)):
                raise ConnectionError("The server hung up")
            self._parser.feed_data(self._buffer[:size])
        if self._parser.get_status_code() != 200:
            raise RuntimeError(f"{self._parser.get_status_code()} for {request[:100]!r}")
        return time.perf_counter() - started


def request(path: str, body: object = None) -> bytes:
    """A GET, or with a body a POST, as it goes over the wire."""
    method, content = ("GET", b"") if body is None else ("POST", orjson.dumps(body))
    head = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content


def requests_for(path: str, texts: list[str], documents: int, words: int) -> list[bytes]:
    """Runs of words from the middle of random documents, joined where one is too short."""
    random = np.random.default_rng(0)

    def text() -> str:
        found: list[str] = []
        while len(found) < words:
            whole = texts[random.integers(len(texts))].split()
            found += whole[len(whole) // 3 :]
        return " ".join(found[:words])

    return [request(path, {"documents": [{"text": text()} for _ in range(documents)]}) for _ in range(32)]


def once(port: int, wire: bytes) -> float:
    """The milliseconds of one request."""
    connection = Connection(port)
    with connection.socket:
        return 1000 * connection.time(wire)


def measure(port: int, requests: list[bytes], clients: int, seconds: float) -> Timing:
    """Each client sends the requests in turn, the next as soon as it has an answer, for this long."""

    def client(number: int) -> list[float]:
        connection, times = Connection(port), []
        with connection.socket:
            for wire in cycle(requests[number:] + requests[:number]):
                times.append(connection.time(wire))
                if time.perf_counter() - started > seconds:
                    break
        return times

    started = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        times = np.concatenate(list(pool.map(client, range(clients))))
    return Timing(len(times) / (time.perf_counter() - started), *np.percentile(1000 * times, [50, 99]))
