"""Corpora: uploading, listing and deleting them."""

from fastapi import APIRouter

router = APIRouter(prefix="/v1/corpora", tags=["corpora"])
