"""An id and a log line for every request, and Prometheus metrics of requests, processes and jobs."""

import re
import secrets
import time
from bisect import bisect_left
from collections import defaultdict
from contextlib import suppress
from functools import cache, partial
from typing import Any

import structlog
from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, ProcessCollector, generate_latest
from prometheus_client.core import CollectorRegistry, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString
from sqlalchemy import func, select
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.http import api_processes
from app.http.api_processes import REQUEST_BUCKETS
from store.database import UNAVAILABLE, reading
from store.tables.base import Now
from store.tables.jobs import JobRow

REQUEST_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
PROBES = {"/health", "/ready", "/metrics"}

log = structlog.get_logger()

router = APIRouter(tags=["operations"])
_registry = CollectorRegistry()


class RequestLogging:
    """It records a request's route but not its URL, which may hold a user's words."""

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
    count_request(f"{method} {route} {status}", seconds)
    write = log.debug if scope["path"] in PROBES else log.info
    write("request", method=method, route=route, status=status, seconds=round(seconds, 4))


def count_request(labels: str, seconds: float) -> None:
    """Count a request under its method, route and status, with spaces between them."""
    series, own = _series_of(labels), api_processes.own()
    own["requests"][series, bisect_left(REQUEST_BUCKETS, seconds)] += 1
    own["seconds"][series] += seconds


@cache
def _series_of(labels: str) -> int:
    """Where this process counts such requests: where its forerunner did, or in the first free place."""
    places = api_processes.own()["labels"]
    series = int(((places == labels.encode()) | (places == b"")).argmax())
    places[series] = labels
    return series


class Requests(Collector):
    """The sums over all processes."""

    def collect(self) -> list[Metric]:
        requests: dict[bytes, Any] = defaultdict(int)
        seconds: dict[bytes, float] = defaultdict(float)
        for record in api_processes.records:
            for series in record["requests"].any(1).nonzero()[0]:
                requests[record["labels"][series]] += record["requests"][series]
                seconds[record["labels"][series]] += record["seconds"][series]
        histogram = HistogramMetricFamily(
            "contopic_request_seconds",
            "Time taken to answer a request.",
            labels=["method", "route", "status"],
        )
        for labels, counts in requests.items():
            buckets = zip(map(floatToGoString, REQUEST_BUCKETS), counts.cumsum().tolist(), strict=True)
            histogram.add_metric(labels.decode().split(), list(buckets), seconds[labels])
        return [histogram]


class Processes(Collector):
    """The usual process metrics, labelled with each process's number."""

    def collect(self) -> list[Metric]:
        families: dict[str, Metric] = {}
        for number, pid in enumerate(api_processes.records["pid"].tolist()):
            for own in ProcessCollector(pid=partial(int, pid), registry=None).collect():
                family = families.setdefault(own.name, Metric(own.name, own.documentation, own.type))
                for sample in own.samples:
                    family.add_sample(sample.name, {"process": str(number)}, sample.value)
        return list(families.values())


class Jobs(Collector):
    """Read from the database, so workers need no port of their own."""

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


_registry.register(Requests())
_registry.register(Processes())
_registry.register(Jobs())


@router.get(
    "/metrics",
    response_class=PlainTextResponse,
    responses={200: {"content": {"text/plain": {"example": "contopic_database_up 1.0"}}}},
)
def get_metrics() -> PlainTextResponse:
    """Get metrics of requests, jobs and the processes, in Prometheus's text format."""
    return PlainTextResponse(generate_latest(_registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
