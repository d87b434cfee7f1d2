"""Warming models before requests need them: as a process starts, and in all processes for an alias."""

import sys
import threading
import time
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from functools import cache

from fastapi import FastAPI
from sqlalchemy import exists, select
from threadpoolctl import threadpool_limits

from app.cache.served_models import WarmModel, background, warm_model
from app.http import api_processes
from engine.training.warmup import made_up_model
from store.database import UNAVAILABLE, reading
from store.problems import Problem
from store.settings import settings
from store.tables.models import AliasRow, ModelRow

PRELOADED_MODELS = 3
# A short request gives up the interpreter dozens of times, and waits this long for a long one to yield.
SWITCH_SECONDS = 0.0002
POLL_SECONDS = 0.05
# After so long, a process that has not warmed a model is left to do so at its first request for it.
PATIENCE_SECONDS = 60

_asking = threading.Lock()


@asynccontextmanager
async def lifespan(_: FastAPI) -> AsyncIterator[None]:
    """Warm the likeliest models while the service already answers."""
    sys.setswitchinterval(SWITCH_SECONDS)
    # BLAS's idle threads spin, and take the cores from an encoder's next request.
    threadpool_limits(1, "blas")
    _preloading()
    if len(api_processes.records) > 1:
        threading.Thread(target=_warm_for_others, daemon=True).start()
    yield
    background.shutdown(cancel_futures=True)


def wait_until_warm() -> None:
    """Return once the likeliest models are warm, or the process is ending."""
    with suppress(Exception):
        for compiling in _preloading().result():
            compiling.result()


def warm_everywhere(folder: int) -> None:
    """Return once the model in this folder is warm in every API process."""
    records, own = api_processes.records, api_processes.own()
    with _asking:
        own["wants_warm"], deadline = folder, time.monotonic() + PATIENCE_SECONDS
        try:
            warm_model(folder).compile().result()
            own["has_warmed"][api_processes.number] = folder
            has_warmed = records["has_warmed"][:, api_processes.number]
            while (has_warmed[records["pid"] > 0] != folder).any() and time.monotonic() < deadline:
                time.sleep(POLL_SECONDS)
        finally:
            own["wants_warm"] = 0


def _warm_for_others() -> None:
    has_warmed = api_processes.own()["has_warmed"]
    while True:
        for asker, folder in enumerate(api_processes.records["wants_warm"].tolist()):
            if folder and folder != has_warmed[asker]:
                with suppress(Exception):  # The asker meets the same error, and reports it.
                    warm_model(folder).compile().result()
            has_warmed[asker] = folder
        time.sleep(POLL_SECONDS)


@cache
def _preloading() -> Future[list[Future[None]]]:
    return background.submit(_preload)


def _preload() -> list[Future[None]]:
    """Models with an alias come first, then the newest."""
    if not settings().warm_up:
        return []
    aliased = exists().where(AliasRow.model_id == ModelRow.id)
    published = select(ModelRow.folder).where(ModelRow.folder.is_not(None))
    with suppress(Problem, *UNAVAILABLE):
        with reading() as session:
            folders = session.scalars(
                published.order_by(aliased.desc(), ModelRow.id.desc()).limit(PRELOADED_MODELS)
            ).all()
        return [warm_model(folder).compile() for folder in folders] or [WarmModel(made_up_model()).compile()]
    return []
