"""The application: its routes, and what stands in front of them."""

from typing import Any

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp

from app import corpora, dashboard, errors, health, jobs, metrics, models, quality, serving
from app.access import Access
from app.body_limit import BodyLimitProblems
from app.observation import Observation
from engine.em import devices
from store.settings import settings

DESCRIPTION = """Contextual topic modelling: upload a corpus, train a model, and get a topic for every token.

Errors are problem+json (RFC 9457). Where keys are set, send one as `Authorization: Bearer KEY`."""


def create_app() -> ASGIApp:
    """The API behind its middleware, which is plain ASGI so that a request pays only microseconds for it."""
    devices.configure(settings().cache_dir, training=False)
    app: ASGIApp = Access(BodyLimitProblems(create_api()))
    if origins := settings().cors_origins:
        exposed = ["Content-Disposition", "Retry-After", "X-Request-Id"]
        app = CORSMiddleware(app, origins, allow_methods=["*"], allow_headers=["*"], expose_headers=exposed)
    return Observation(app)


def create_api() -> FastAPI:
    """All routes, and their OpenAPI document."""
    api = FastAPIOffline(
        redoc_url=None,
        title="contopic",
        version="1",
        description=DESCRIPTION,
        responses=errors.RESPONSES,
        max_body_size=int(settings().max_request_bytes),
        generate_unique_id_function=lambda route: route.name,
        swagger_ui_parameters={"validatorUrl": None},
    )
    errors.install(api)
    # Routes are tried in order, and tagging is the most frequent request.
    for resource in (serving, corpora, models, quality, jobs, health, metrics, dashboard):
        api.include_router(resource.router)
    generate = api.openapi
    api.openapi = lambda: _with_keys(generate())  # type: ignore[method-assign]
    return api


def _with_keys(document: dict[str, Any]) -> dict[str, Any]:
    """Keys are checked in front of the routes, where OpenAPI's generator does not see them."""
    document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{"key": []}, {}]
    return document
