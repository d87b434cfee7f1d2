"""HTTP to a service: its key, its errors, its pages, and retries."""

import datetime
import ipaddress
import json
import math
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import count
from typing import Any
from urllib.parse import quote

import httpx

from .errors import ContopicError, ServiceError, UnreachableError

Json = dict[str, Any]

TIMEOUT = httpx.Timeout(600, connect=10)
PAGE_ITEMS = 1000
TRANSIENT_STATUSES = (429, 502, 503, 504)
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.25, 10


def path_of(collection: str, name: str) -> str:
    """The path of a corpus, a model or the like, by a name that may hold any character."""
    return f"/v1/{collection}/{quote(name, safe='').replace('.', '%2E') or '%20'}"


def to_json(value: Any) -> bytes:
    """A value as JSON. It may hold NumPy's numbers and arrays, dates, and missing values."""
    return json.dumps(value, default=_plain).encode()


def is_missing(cell: Any) -> bool:
    """Whether it is None, NaN, or one of pandas's missing values."""
    if (pandas := sys.modules.get("pandas")) and (cell is pandas.NA or cell is pandas.NaT):
        return True
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def _plain(value: Any) -> Any:
    """The nearest JSON value to one that `json` cannot write."""
    if is_missing(value):
        return None
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, set | frozenset):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


class Connection:
    """Sends requests to one service, and retries those that fail temporarily."""

    def __init__(self, url: str, key: str | None, retries: int) -> None:
        if key and not (key.isascii() and key.strip().isprintable()):
            raise ContopicError("The API key holds characters that no key has. Check it, or CONTOPIC_KEY.")
        address = _web_address(url)
        self.url = str(address.copy_with(userinfo=b"")).rstrip("/")
        self._retries, self._has_answered = retries, False
        self._http = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {key.strip()}"} if key else {},
            timeout=TIMEOUT,
            # A proxy that the environment names cannot reach this machine, and must not see its texts or key.
            trust_env=not _is_this_machine(address.host),
        )

    def close(self) -> None:
        """Close the open sockets."""
        self._http.close()

    def request(self, method: str, path: str, body: Json | None = None, /, **query: Any) -> Any:
        """The JSON of an answer, which must be a success. A query parameter that is None is left out."""
        request = self._build(method, path, query, content=None if body is None else to_json(body))
        if body is not None:
            request.headers["Content-Type"] = "application/json"
        return self._json(request)

    def every(self, path: str, /, **query: Any) -> Iterator[Json]:
        """The items of all pages of a list."""
        query = {"limit": PAGE_ITEMS} | query
        page = self.request("GET", path, **query)
        yield from page["items"]
        while page["next"]:
            page = self.request("GET", path, **query, after=page["next"])
            yield from page["items"]

    def upload(self, path: str, query: Json, on_sent: Callable[[int, int], None], **body: Any) -> Any:
        """Post `files` or `content`. `on_sent` is told the bytes sent so far, and their total."""
        request = self._build("POST", path, query, **body)
        request.stream = _CountedBody(request, on_sent)
        return self._json(request)

    @contextmanager
    def download(self, path: str, /, **query: Any) -> Iterator[Iterator[bytes]]:
        """The body of a successful answer, in pieces."""
        with (
            self._explaining_failures(),
            closing(self._send(self._build("GET", path, query), stream=True)) as answer,
        ):
            yield answer.iter_bytes()

    def _build(self, method: str, path: str, query: Json, **body: Any) -> httpx.Request:
        """The request to send. Its retries carry the same Idempotency-Key, so nothing is created twice."""
        headers = {"Idempotency-Key": str(uuid.uuid4())} if method == "POST" else {}
        given = {name: value for name, value in query.items() if value is not None}
        return self._http.build_request(method, path, params=given or None, headers=headers, **body)

    def _json(self, request: httpx.Request) -> Any:
        with self._explaining_failures():
            answer = self._send(request, stream=False)
        try:
            return None if answer.status_code == 204 else answer.json()
        except ValueError:
            raise self._not_contopic(answer) from None

    def _send(self, request: httpx.Request, stream: bool) -> httpx.Response:
        for attempt in count():
            is_last, pause = attempt >= self._retries, FIRST_PAUSE_SECONDS * 2**attempt
            try:
                answer = self._http.send(request, stream=stream)
            except (httpx.NetworkError, httpx.RemoteProtocolError, httpx.ConnectTimeout) as error:
                # A service that has answered before may be restarting. Any other is not waited for.
                never_reached = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
                if is_last or (never_reached and not self._has_answered):
                    raise
            else:
                self._has_answered = True
                if answer.is_success:
                    break
                answer.read()
                if answer.status_code == 409 and "retry-after" in answer.headers:
                    time.sleep(FIRST_PAUSE_SECONDS)
                    continue  # A model is tagging the documents that were added, however long that takes.
                if is_last or answer.status_code not in TRANSIENT_STATUSES:
                    raise self._refusal(answer)
                if (asked := answer.headers.get("retry-after", "")).isdecimal():
                    pause = int(asked)
            time.sleep(min(pause, LONGEST_PAUSE_SECONDS))
        return answer

    def _refusal(self, answer: httpx.Response) -> ContopicError:
        if answer.headers.get("content-type") != "application/problem+json":
            return self._not_contopic(answer)
        problem = answer.json()
        if answer.status_code == 401:
            problem["detail"] = "The API key is missing or unknown. Give one, or set CONTOPIC_KEY."
        return ServiceError(problem)

    def _not_contopic(self, answer: httpx.Response) -> UnreachableError:
        status = f"{answer.status_code} {answer.reason_phrase}"
        return UnreachableError(f"The answer of {self.url} ({status}) is not contopic's. Check the address.")

    @contextmanager
    def _explaining_failures(self) -> Iterator[None]:
        try:
            yield
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            remedy = "Start one with `contopic serve`, or check the address."
            raise UnreachableError(f"No service answers at {self.url} ({error}). {remedy}") from None
        except httpx.HTTPError as error:
            raise UnreachableError(f"The connection to {self.url} broke ({error}). Try again.") from None


class _CountedBody(httpx.SyncByteStream):
    """A request's body, which reports how much of it has been read."""

    def __init__(self, request: httpx.Request, on_sent: Callable[[int, int], None]) -> None:
        self._pieces: Any = request.stream
        self._total, self._on_sent = int(request.headers.get("content-length", 0)), on_sent

    def __iter__(self) -> Iterator[bytes]:
        sent = 0
        for piece in self._pieces:
            yield piece
            sent += len(piece)
            self._on_sent(sent, self._total)


def _web_address(url: str) -> httpx.URL:
    refusal = ContopicError("The service's URL is not a web address. Give one such as http://127.0.0.1:8000.")
    try:
        address = httpx.URL(url if "://" in url else f"http://{url}")
    except httpx.InvalidURL:
        raise refusal from None
    if address.scheme not in ("http", "https") or not address.host:
        raise refusal
    return address


def _is_this_machine(host: str) -> bool:
    """Whether a host is a loopback name or address, or the 0.0.0.0 that `contopic serve --host` may print."""
    try:
        address = ipaddress.ip_address(host.removeprefix("::ffff:"))
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
