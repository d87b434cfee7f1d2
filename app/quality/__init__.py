"""How good a model is."""

from fastapi import APIRouter

router = APIRouter(tags=["quality"])
