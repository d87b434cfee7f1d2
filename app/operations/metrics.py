"""Prometheus metrics: this process's requests, and everyone's jobs."""

from contextlib import suppress

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, Histogram, generate_latest
from prometheus_client.core import CollectorRegistry, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from store.database import UNAVAILABLE, reading
from store.tables.base import Now
from store.tables.jobs import JobRow

REQUEST_SECONDS = Histogram(
    "contopic_request_seconds",
    "Time taken to answer a request.",
    ["method", "route", "status"],
    buckets=[0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
)

router = APIRouter(tags=["operations"])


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


_registry = CollectorRegistry()
_registry.register(REGISTRY)
_registry.register(Jobs())


@router.get(
    "/metrics",
    response_class=PlainTextResponse,
    responses={200: {"content": {"text/plain": {"example": "contopic_database_up 1.0"}}}},
)
def get_metrics() -> PlainTextResponse:
    """Get metrics of requests, jobs and the process, in Prometheus's text format."""
    return PlainTextResponse(generate_latest(_registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
