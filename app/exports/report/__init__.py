"""The report: one HTML file that tells a reader what the documents are about."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.documents.filters import Selected
from app.exports.naming import download
from app.exports.report.content import gather
from app.exports.report.page import POLICY, render
from app.http.responses import download_of

router = APIRouter(prefix="/v1/models/{model_id}", tags=["exports"])


@router.get("/exports/report", **download_of("text/html"))
def export_report(
    selection: Selected,
    field: Annotated[
        list[str],
        Query(max_length=10, description="The metadata fields to report on; by default the likeliest few."),
    ] = [],  # noqa: B006
) -> Response:
    """Download a page that opens offline and prints: topics with quotes, impact, trends and the verdict."""
    page = render(gather(selection, field))
    response = download([page.encode()], "text/html", selection.stored.model, "-report.html")
    response.headers["Content-Security-Policy"] = POLICY
    return response
