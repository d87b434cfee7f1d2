"""Who may ask what. This stands in front of the routes, so a refused request's body is never read."""

import hashlib
import ipaddress
import re
from functools import lru_cache

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from app.http.errors import respond
from store.problems import Problem
from store.settings import settings

GUARDED = ("/v1", "/metrics")
READ_ONLY_POST = re.compile(r"/v1/models/[^/]+/(tag|theta|segments|similar)")

router = APIRouter(tags=["operations"])


class Rights(BaseModel):
    may_write: bool = Field(description="False for a key that may only read and tag.", examples=[True])


@router.get("/v1/access")
async def get_access(request: Request) -> Rights:
    """Say what the request's key may do."""
    return Rights(may_write=request.scope.get("may_write", True))


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    """Whether a name or an address can only mean this machine."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def _digest(key: str) -> bytes:
    """Keys are looked up by digest, so the time taken tells nothing about them."""
    return hashlib.sha256(key.encode()).digest()


class Access:
    """With keys, a request needs one. Without, it must not come from a foreign web page."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._hosts = {host.lower() for host in settings().allowed_hosts}
        self._origins = set(settings().cors_origins)
        self._write_keys = {_digest(key.get_secret_value()) for key in settings().write_keys}
        self._keys = {_digest(key.get_secret_value()) for key in settings().read_keys} | self._write_keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        problem = self._refusal(scope) if scope["type"] == "http" else None
        await (respond(problem) if problem else self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Problem | None:
        headers = Headers(scope=scope)
        if self._keys:
            return (self._check_host(headers) if self._hosts else None) or self._check_key(scope, headers)
        return self._check_host(headers) or self._check_origin(headers)

    def _check_host(self, headers: Headers) -> Problem | None:
        """A page can point its own name at loopback, but the Host header still gives it away."""
        host = re.sub(r":\d*$", "", headers.get("host", "").lower())
        if is_loopback(host) or host in self._hosts:
            return None
        return Problem(403, "This Host is not served. Use localhost, or add it to CONTOPIC_ALLOWED_HOSTS.")

    def _check_origin(self, headers: Headers) -> Problem | None:
        origin = headers.get("origin")
        if origin is None or origin in self._origins or origin.partition("://")[2] == headers["host"]:
            return None
        return Problem(403, "Pages of this Origin may not call the service. Add it to CONTOPIC_CORS_ORIGINS.")

    def _check_key(self, scope: Scope, headers: Headers) -> Problem | None:
        if not scope["path"].startswith(GUARDED):
            return None
        scheme, _, key = headers.get("authorization", "").partition(" ")
        digest = _digest(key.strip())
        if scheme.lower() != "bearer" or digest not in self._keys:
            detail = "The API key is missing or unknown. Send one as `Authorization: Bearer KEY`."
            return Problem(401, detail, {"WWW-Authenticate": "Bearer"})
        scope["may_write"] = digest in self._write_keys
        if scope["may_write"] or _only_reads(scope["method"], scope["path"]):
            return None
        return Problem(403, "This key may only read and tag. Use a write key.")


def _only_reads(method: str, path: str) -> bool:
    return method in ("GET", "HEAD") or (method == "POST" and bool(READ_ONLY_POST.fullmatch(path)))
