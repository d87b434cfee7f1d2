"""What applications ask of a model: tags, topics, documents, search, exports and aliases."""

from fastapi import APIRouter

router = APIRouter()
