"""The one error that users see, from a request or from a job (RFC 9457)."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any


class Problem(Exception):
    """`detail` names the cause and the remedy; `members` are added to the body."""

    def __init__(
        self, status: int, detail: str, headers: Mapping[str, str] | None = None, **members: Any
    ) -> None:
        super().__init__(detail)
        self.status, self.headers, self.members = status, headers, members
        # A detail may quote the user's input, which may hold what neither JSON nor Postgres can.
        self.detail = detail.encode(errors="backslashreplace").decode().replace("\0", "\\0")

    def body(self) -> dict[str, Any]:
        """The problem as JSON."""
        title = HTTPStatus(self.status).phrase
        return {
            "type": "about:blank",
            "title": title,
            "status": self.status,
            "detail": self.detail,
        } | self.members
