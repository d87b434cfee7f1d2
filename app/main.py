"""The application: its routes, and what stands in front of them."""

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from app import corpora, dashboard, errors, health, jobs, models, quality, serving
from store.settings import settings

DESCRIPTION = """Contextual topic modelling: upload a corpus, train a model, and get a topic for every token.

Errors are problem+json (RFC 9457). Where keys are set, send one as `Authorization: Bearer KEY`."""


def create_app() -> FastAPI:
    """The API with all its routes."""
    app = FastAPIOffline(
        redoc_url=None,
        title="contopic",
        version="1",
        description=DESCRIPTION,
        responses=errors.RESPONSES,
        max_body_size=int(settings().max_request_bytes),
        generate_unique_id_function=lambda route: route.name,
    )
    errors.install(app)
    # Routes are tried in order, and tagging is the most frequent request.
    for resource in (serving, corpora, models, quality, jobs, health, dashboard):
        app.include_router(resource.router)
    return app
