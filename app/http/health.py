"""Whether the service is alive, and whether it can work."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import select

from store import redis_cache
from store.database import reading
from store.tables.jobs import JobRow

router = APIRouter(tags=["operations"])


class Health(BaseModel):
    """The process answers."""

    status: Literal["ok"] = Field(default="ok", examples=["ok"])


class Readiness(BaseModel):
    """The state of what the service depends on."""

    status: Literal["ok", "degraded"] = Field(examples=["ok"])
    database: Literal["ok"] = "ok"
    redis: Literal["ok", "unreachable", "not used"]


@router.get("/health")
async def get_health() -> Health:
    """Say that the process is alive, without asking anything else."""
    return Health()


@router.get("/ready")
def get_readiness() -> Readiness:
    """Check the dependencies: 503 without the database. Without Redis it still works, but is `degraded`."""
    with reading() as session:
        session.execute(select(JobRow.id).limit(1))
    if redis_cache.client() is None:
        return Readiness(status="ok", redis="not used")
    if redis_cache.if_reachable(lambda redis: redis.ping()):
        return Readiness(status="ok", redis="ok")
    return Readiness(status="degraded", redis="unreachable")
