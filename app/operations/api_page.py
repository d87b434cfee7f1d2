"""The page at /docs. All of its addresses are relative, so that it works behind a proxy's path prefix."""

from typing import Any

from fastapi import APIRouter, Request
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse

FILES = "static-offline-docs"

router = APIRouter(include_in_schema=False)


@router.get("/docs")
async def get_api_page() -> HTMLResponse:
    return get_swagger_ui_html(
        title="contopic API",
        openapi_url="docs/openapi.json",
        swagger_js_url=f"{FILES}/swagger-ui-bundle.js",
        swagger_css_url=f"{FILES}/swagger-ui.css",
        swagger_favicon_url=f"{FILES}/favicon.png",
        swagger_ui_parameters={"validatorUrl": None},
    )


@router.get("/docs/openapi.json")
def get_api_page_document(request: Request) -> dict[str, Any]:
    """/openapi.json with a relative server, which the page understands, but not every other tool."""
    return request.app.openapi() | {"servers": [{"url": ".."}]}
