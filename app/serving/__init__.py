"""What applications ask of a model: tags, topics, documents, search, exports and aliases."""

from fastapi import APIRouter

from app.serving import (
    aliases,
    documents,
    examples,
    exports,
    search,
    segments,
    tag,
    taggings,
    topics,
    transfer,
    trends,
)
from app.serving.start import lifespan

router = APIRouter(lifespan=lifespan)

for resource in (
    tag,
    segments,
    topics,
    examples,
    documents,
    search,
    trends,
    taggings,
    exports,
    transfer,
    aliases,
):
    router.include_router(resource.router)
