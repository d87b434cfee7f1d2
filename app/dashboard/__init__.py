"""The dashboard at /: static files, which use the public API like any client."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles

# Trusted Types, with no policy, make the browser refuse every way of turning a string into markup.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}

router = APIRouter(include_in_schema=False)
files = StaticFiles(directory=Path(__file__).parent / "static")


@router.get("/")
async def get_dashboard(request: Request) -> Response:
    return await get_dashboard_file("index.html", request)


@router.get("/dashboard/{path:path}")
async def get_dashboard_file(path: str, request: Request) -> Response:
    response = await files.get_response(path, request.scope)
    response.headers.update(HEADERS)
    return response
