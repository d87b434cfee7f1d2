"""Models: training, listing and deleting them."""

from fastapi import APIRouter

router = APIRouter(prefix="/v1/models", tags=["models"])
