"""The connection to a running service."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import httpx

from cli.client.failures import Failure, reported

LOOPBACK = ("127.0.0.1", "localhost", "::1")
Json = dict[str, Any]


class Connection(httpx.Client):
    """An HTTP client that knows the service's errors, pages and models."""

    def json(self, method: str, path: str, **request: Any) -> Any:
        """The body of an answer, which must be a success."""
        with self.answer(method, path, **request) as response:
            response.read()
        try:
            return response.json()
        except ValueError:
            raise Failure("The answer is not JSON, so it is not contopic's. Check --url.") from None

    @contextmanager
    def answer(self, method: str, path: str, **request: Any) -> Iterator[httpx.Response]:
        """A successful answer whose body is still to be read."""
        with self.stream(method, path, **request) as response:
            if not response.is_success:
                response.read()
                raise Failure(_explain(response))
            yield response

    def every(self, path: str) -> Iterator[Json]:
        """The items of all pages of a list."""
        page = self.json("GET", path)
        yield from page["items"]
        while page["next"]:
            page = self.json("GET", path, params={"after": page["next"]})
            yield from page["items"]

    def model_path(self, name: str | None) -> str:
        """The path of the model with this id or alias, or else of the newest that is trained."""
        trained = (model["id"] for model in self.every("/v1/models") if model["status"] == "succeeded")
        if name := name or next(trained, None):
            return f"/v1/models/{quote(name, safe='')}"
        raise Failure("There is no trained model yet. Train one with `contopic train FILE`.")


@contextmanager
def connect(url: str, key: str | None) -> Iterator[Connection]:
    """A connection for one command, which ends with one line and status 1 if anything fails."""
    with reported():
        if key and not (key.isascii() and key.strip().isprintable()):
            raise Failure("The API key holds characters that no key has. Check --key or CONTOPIC_KEY.")
        headers = {"Authorization": f"Bearer {key.strip()}"} if key else {}
        address = httpx.URL(url if "://" in url else f"http://{url}")
        # A proxy that the environment names cannot reach this machine's loopback.
        remote, timeout = address.host not in LOOPBACK, httpx.Timeout(600, connect=10)
        with Connection(base_url=address, headers=headers, timeout=timeout, trust_env=remote) as connection:
            yield connection


def _explain(response: httpx.Response) -> str:
    if response.status_code == 401:
        return "The API key is missing or unknown. Give one in CONTOPIC_KEY or with --key."
    if response.headers.get("content-type") == "application/problem+json":
        return response.json()["detail"]
    return f"The answer was {response.status_code} {response.reason_phrase}, and not contopic's. Check --url."
