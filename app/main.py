"""The application: its routes, and what stands in front of them."""

from typing import Any

from fastapi import Depends, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp

from app.cache.warming import lifespan
from app.corpora import changes
from app.corpora import routes as corpora
from app.dashboard import routes as dashboard
from app.documents import alerts, document_map, impact, mentions, period_means, search, taggings, trends
from app.documents import routes as documents
from app.exports import routes as exports
from app.http import access, api_processes, errors, health, monitoring, repeating
from app.http.access import Access
from app.http.api_processes import ConnectionSpreading
from app.http.body_limits import BodyLimitProblems, StructureLimit
from app.http.direct import DirectRoutes
from app.http.monitoring import RequestLogging
from app.http.query_check import check_query
from app.jobs import routes as jobs
from app.models import aliases, discoveries, edits, examples, lineage, previews, transfer
from app.models import routes as models
from app.quality import comparisons, evaluations, pairing
from app.quality import routes as quality
from app.tagging import routes as tagging
from app.tagging import segments
from app.topics import excerpts, hierarchy, names
from app.topics import routes as topics
from engine.em import devices
from store.settings import settings

DESCRIPTION = """Contextual topic modelling: upload a corpus, train a model, and get a topic for every token.

Errors are problem+json (RFC 9457). Where keys are set, send one as `Authorization: Bearer KEY`."""
# Routes are tried in order, and tagging is the most frequent request.
RESOURCES = (
    tagging, segments, topics, excerpts, documents, mentions, search, trends, alerts, impact, document_map,
    taggings, exports, transfer, aliases, corpora, changes, models, lineage, edits, hierarchy, discoveries,
    previews, examples, quality, evaluations, comparisons, pairing, period_means, jobs, access, health,
    monitoring, names, dashboard,
)  # fmt: skip


def create_app() -> ASGIApp:
    """The API behind its middleware, which is plain ASGI so that a request pays only microseconds for it."""
    devices.configure(settings().cache_dir, training=False)
    api = create_api()
    app: ASGIApp = Access(DirectRoutes(api, BodyLimitProblems(StructureLimit(api))))
    if origins := settings().cors_origins:
        exposed = ["Content-Disposition", "Retry-After", "X-Request-Id"]
        app = CORSMiddleware(app, origins, allow_methods=["*"], allow_headers=["*"], expose_headers=exposed)
    return RequestLogging(ConnectionSpreading(app) if len(api_processes.records) > 1 else app)


def create_api() -> FastAPI:
    """All routes, and their OpenAPI document."""
    api = FastAPIOffline(
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        static_url=f"/{dashboard.API_PAGE_FILES}",
        title="contopic",
        version="1",
        description=DESCRIPTION,
        dependencies=[Depends(check_query)],
        responses=errors.RESPONSES,
        max_body_size=int(settings().max_request_bytes),
        generate_unique_id_function=lambda route: route.name,
    )
    errors.install(api)
    repeating.install(api)
    for resource in RESOURCES:
        api.include_router(resource.router)
    generate = api.openapi
    api.openapi = lambda: _with_keys(generate())  # type: ignore[method-assign]
    return api


def _with_keys(document: dict[str, Any]) -> dict[str, Any]:
    """Keys are checked in front of the routes, where OpenAPI's generator does not see them."""
    document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{"key": []}, {}]
    return document
