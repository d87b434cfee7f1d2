"""How good a model is."""

from fastapi import APIRouter

from app.quality import comparisons, evaluations, pairing, report

router = APIRouter(tags=["quality"])
for module in (report, evaluations, comparisons, pairing):
    router.include_router(module.router)
