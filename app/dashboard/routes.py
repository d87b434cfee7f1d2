"""The dashboard at /, whose static files use the public API like any client, and the API's page at /docs."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse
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

API_PAGE_FILES = "static-offline-docs"


@router.get("/")
async def get_dashboard(request: Request) -> Response:
    return await get_dashboard_file("index.html", request)


@router.get("/dashboard/{path:path}")
async def get_dashboard_file(path: str, request: Request) -> Response:
    response = await files.get_response(path, request.scope)
    response.headers.update(HEADERS)
    return response


@router.get("/docs")
async def get_api_page() -> HTMLResponse:
    """All of its addresses are relative, so that it works behind a proxy's path prefix."""
    return get_swagger_ui_html(
        title="contopic API",
        openapi_url="docs/openapi.json",
        swagger_js_url=f"{API_PAGE_FILES}/swagger-ui-bundle.js",
        swagger_css_url=f"{API_PAGE_FILES}/swagger-ui.css",
        swagger_favicon_url=f"{API_PAGE_FILES}/favicon.png",
        swagger_ui_parameters={"validatorUrl": None},
    )


@router.get("/docs/openapi.json")
def get_api_page_document(request: Request) -> dict[str, Any]:
    """/openapi.json with a relative server, which the page understands, but not every other tool."""
    return request.app.openapi() | {"servers": [{"url": ".."}]}
