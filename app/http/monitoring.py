"""An id and a log line for every request, and Prometheus metrics of requests, processes and jobs."""

import re
import secrets
import time
from contextlib import suppress
from functools import partial

import structlog
from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)
from prometheus_client.core import CollectorRegistry, GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.http import api_processes
from store.database import UNAVAILABLE, reading
from store.tables.base import Now
from store.tables.jobs import JobRow

REQUEST_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
PROBES = {"/health", "/ready", "/metrics"}

REQUEST_SECONDS = Histogram(
    "contopic_request_seconds",
    "Time taken to answer a request.",
    ["method", "route", "status"],
    buckets=(0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60),
    registry=None,
)
# The sums over several processes have no such series, so one process should not have them either.
disable_created_metrics()

log = structlog.get_logger()

router = APIRouter(tags=["operations"])


class RequestLogging:
    """Logs and times each request. It records the route but not the URL, which may hold a user's words."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        given = Headers(scope=scope).get("x-request-id", "")
        request_id = given if REQUEST_ID.fullmatch(given) else secrets.token_hex(8)
        added = [(b"x-request-id", request_id.encode()), (b"x-content-type-options", b"nosniff")]
        started, status = time.perf_counter(), 0

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message["headers"] = message["status"], [*message.get("headers", ()), *added]
            await send(message)

        # Each request runs in a task of its own, so the id needs no unbinding.
        structlog.contextvars.bind_contextvars(request_id=request_id)
        try:
            await self._app(scope, receive, send_with_id)
        except ClientDisconnect:
            status = 499
        except Exception:
            log.exception("request crashed")
        _record(scope, status, time.perf_counter() - started)


def _record(scope: Scope, status: int, seconds: float) -> None:
    method = scope["method"] if scope["method"] in METHODS else "other"
    route = getattr(scope.get("route"), "name", "none")
    REQUEST_SECONDS.labels(method, route, status).observe(seconds)
    write = log.debug if scope["path"] in PROBES else log.info
    write("request", method=method, route=route, status=status, seconds=round(seconds, 4))


class ProcessMetrics(Collector):
    """The usual process metrics, labelled with each process's number."""

    def collect(self) -> list[Metric]:
        families: dict[str, Metric] = {}
        for number, pid in enumerate(api_processes.records["pid"].tolist()):
            for own in ProcessCollector(pid=partial(int, pid), registry=None).collect():
                family = families.setdefault(own.name, Metric(own.name, own.documentation, own.type))
                for sample in own.samples:
                    family.add_sample(sample.name, {"process": str(number)}, sample.value)
        return list(families.values())


class JobMetrics(Collector):
    """Metrics of all jobs. They come from the database, so workers need no port of their own."""

    def collect(self) -> list[Metric]:
        labels = JobRow.kind, JobRow.queue, JobRow.status
        names = [label.key for label in labels]
        jobs = GaugeMetricFamily("contopic_jobs", "Jobs in the database.", labels=names)
        lost = GaugeMetricFamily("contopic_lost_attempts", "Attempts that a fault cut short.", labels=names)
        waiting = GaugeMetricFamily("contopic_oldest_queued_seconds", "The longest wait.", labels=names[:2])
        figures = select(
            func.count(), func.sum(JobRow.failures), Now() - func.min(JobRow.created_at), *labels
        )
        reachable = False
        with suppress(*UNAVAILABLE), reading() as session:
            for count, failures, age, *values in session.execute(figures.group_by(*labels)):
                jobs.add_metric(values, count)
                lost.add_metric(values, failures)
                if values[-1] == "queued":
                    waiting.add_metric(values[:2], age)
            reachable = True
        return [jobs, lost, waiting, GaugeMetricFamily("contopic_database_up", "1 if it answers.", reachable)]


@router.get(
    "/metrics",
    response_class=PlainTextResponse,
    responses={200: {"content": {"text/plain": {"example": "contopic_database_up 1.0"}}}},
)
def get_metrics() -> PlainTextResponse:
    """Get metrics of requests, jobs and the processes, in Prometheus's text format."""
    registry = CollectorRegistry()
    requests = MultiProcessCollector(None) if len(api_processes.records) > 1 else REQUEST_SECONDS
    for collector in requests, ProcessMetrics(), JobMetrics():
        registry.register(collector)
    return PlainTextResponse(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
