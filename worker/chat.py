"""Asking the operator's OpenAI-compatible server for a chat completion."""

import json
import time

import httpx

from store.problems import Problem
from store.settings import settings
from store.tables.base import Json
from worker.deliveries import may_use_proxy

TIMEOUT = httpx.Timeout(120, connect=10)
MAX_ANSWER_BYTES = 1 << 20
MAX_TOKENS = 200
# The pauses before a request is repeated that found the server busy.
PAUSE_SECONDS = (1, 4, 15)
BUSY = (429, 502, 503, 504)
REMEDIES = {
    401: "Check CONTOPIC_NAMING_KEY.",
    403: "Check CONTOPIC_NAMING_KEY.",
    404: "Check CONTOPIC_NAMING_MODEL, and that CONTOPIC_NAMING_URL has the API's path, such as /v1.",
}


class Chat:
    """A connection to the server. Its errors quote nothing that the server said, which may be users' text."""

    def __init__(self, http: httpx.Client) -> None:
        self._http = http
        self._takes_options = True

    def answer(self, messages: list[Json], schema: Json) -> str:
        """The text of the reply, which is JSON of this schema if the server can see to that."""
        request = {"model": settings().naming_model, "messages": messages}
        if self._takes_options:
            shape = {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            }
            options = {"response_format": shape, "temperature": 0, "max_tokens": MAX_TOKENS}
            status, body = self._post_patiently(request | options)
            self._takes_options = status not in (400, 422)
        if not self._takes_options:
            status, body = self._post_patiently(request)
        if status != 200:
            remedy = REMEDIES.get(status, "See its log.")
            raise Problem(502, f"The server that writes names answered with status {status}. {remedy}")
        try:
            content = json.loads(body)["choices"][0]["message"]["content"]
        except (ValueError, LookupError, TypeError, RecursionError):
            raise Problem(502, "The answer of CONTOPIC_NAMING_URL is no chat completion. Check it.") from None
        return content if isinstance(content, str) else ""

    def _post_patiently(self, request: Json) -> tuple[int, bytes]:
        for pause in PAUSE_SECONDS:
            status, body = self._post(request)
            if status not in BUSY:
                return status, body
            time.sleep(pause)
        return self._post(request)

    def _post(self, request: Json) -> tuple[int, bytes]:
        body = b""
        try:
            with self._http.stream("POST", "chat/completions", json=request) as answer:
                for piece in answer.iter_bytes():
                    if len(body := body + piece) > MAX_ANSWER_BYTES:
                        break
                return answer.status_code, body
        except httpx.HTTPError as error:
            cause = f"The server that writes names does not answer ({type(error).__name__})."
            raise Problem(502, f"{cause} Check that it runs, and CONTOPIC_NAMING_URL.") from None


def connection() -> httpx.Client:
    """A client for the server of the settings. It follows no redirect, so text goes nowhere else."""
    url, key = settings().naming_url, settings().naming_key
    assert url
    headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}
    address = url.get_secret_value()
    return httpx.Client(base_url=address, headers=headers, timeout=TIMEOUT, trust_env=may_use_proxy(address))
