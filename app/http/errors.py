"""Every error as problem+json, the framework's own included."""

from typing import Any

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy.exc import DataError, IntegrityError
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY

from engine.errors import InputError
from store.database import UNAVAILABLE
from store.problems import Problem
from store.settings import settings

MEDIA_TYPE = "application/problem+json"
SHOWN_ERRORS = 10
REMEDIES = {
    400: "Send JSON in UTF-8, or the form that /docs describes.",
    404: "There is no such path; /docs lists them all.",
    405: "The Allow header names what this path takes.",
}
# Any other exception is a crash, which is answered and then raised again, to be logged.
EXPECTED = (
    Problem,
    InputError,
    RequestValidationError,
    HTTPException,
    DataError,
    IntegrityError,
    UnicodeError,
    *UNAVAILABLE,
)

log = structlog.get_logger()


class ProblemDetails(BaseModel):
    """An error, in the shape of RFC 9457."""

    model_config = ConfigDict(extra="allow")

    type: str = Field(examples=["about:blank"])
    title: str = Field(examples=["Not Found"])
    status: int = Field(examples=[404])
    detail: str = Field(
        description="The cause and the remedy.", examples=["There is no model 'x'. Check the id."]
    )


_CONTENT = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/ProblemDetails"}}}
RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "The request is at fault.", "content": _CONTENT},
    "503": {
        "description": "The database is unavailable; retry after Retry-After seconds.",
        "content": _CONTENT,
    },
}


def respond(problem: Problem) -> Response:
    """The HTTP answer that states a problem."""
    return JSONResponse(problem.body(), problem.status, problem.headers, MEDIA_TYPE)


def install(app: FastAPI) -> None:
    """Make the app answer every exception with a problem."""
    for kind in (*EXPECTED, Exception):
        app.add_exception_handler(kind, _handle)


def too_large(limit: int) -> Problem:
    """The refusal of a body over this many bytes."""
    names: dict[int, str] = {
        settings().max_upload_bytes: "CONTOPIC_MAX_UPLOAD_BYTES",
        settings().max_request_bytes: "CONTOPIC_MAX_REQUEST_BYTES",
    }
    named = f" ({names[limit]})" if limit in names else ""
    return Problem(413, f"The body is over the limit of {limit:,} bytes{named}. Send less, or raise it.")


async def _handle(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException) and error.status_code == 413:
        return respond(too_large(request.scope[MAX_BODY_SIZE_SCOPE_KEY]))
    return respond(explain(error))


def explain(error: Exception) -> Problem:
    """The problem that an exception stands for."""
    match error:
        case Problem():
            return error
        case InputError():
            return Problem(422, str(error))
        case RequestValidationError():
            return _invalid(error)
        case HTTPException():
            detail = f"{error.detail}. {REMEDIES.get(error.status_code, '')}"
            return Problem(error.status_code, detail.strip(), error.headers)
        case DataError() | UnicodeError():
            return Problem(
                422, "The request holds a NUL, a lone surrogate or a number out of range. Remove it."
            )
        case IntegrityError():
            return Problem(
                409, "Another request has just created, used or deleted this. Look again, then retry."
            )
    if isinstance(error, UNAVAILABLE):
        log.warning("database unavailable", exc_info=error)
        return Problem(
            503, "The database is unreachable, busy or out of space. Try again.", {"Retry-After": "2"}
        )
    return Problem(500, "An internal error. The service's log has it under this answer's X-Request-Id.")


def _invalid(error: RequestValidationError) -> Problem:
    """Where and what, but never the input itself: it may be huge, private or not even JSON."""
    faults = [
        f"{'.'.join(map(str, fault['loc']))[:200]}: {fault['msg']}" for fault in error.errors()[:SHOWN_ERRORS]
    ]
    if isinstance(error.body, bytes):
        faults.append("send the body as JSON, with the header Content-Type: application/json")
    return Problem(422, f"{'; '.join(faults)}. /docs describes the request.")
