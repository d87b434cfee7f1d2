"""One `serve` with two API processes. The tests share it, in order, and the last one kills it."""

import re
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import anyio
import httpx
import numpy as np
import psutil
import pytest
from fastapi import Response

from app.http import api_processes
from app.http.api_processes import SPREAD_SECONDS, ConnectionSpreading
from cli import api as serving
from store import tempdirs
from store.settings import GIB, Settings
from tests.harness.backends import until
from tests.harness.service import ROOT, Api, running

TEXT = {"documents": [{"text": "cat dog"}]}

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere there is one process")


@pytest.fixture(scope="module")
def pair():
    with running(quick_start=False, api_processes=2) as service:
        yield service


def listeners(service):
    first = psutil.Process(service.server.pid)
    return [
        process
        for process in [first, *first.children()]
        if process.status() != psutil.STATUS_ZOMBIE
        and any(each.status == psutil.CONN_LISTEN for each in process.net_connections())
    ]


def client_of_each(service):
    """A client with a kept-alive connection to the first process, and one with such to the second."""
    processes, clients = until(lambda: len(found := listeners(service)) == 2 and found, pause=0.5), {}

    def connect():
        client = Api(base_url=service.url, timeout=120, trust_env=False, verify=False)
        answer = client.get("/health")
        if answer.headers.get("connection") != "close":
            address = answer.extensions["network_stream"].get_extra_info("client_addr")
            [owner] = [p for p in processes if address in [each.raddr for each in p.net_connections()]]
            if owner not in clients:
                clients[owner] = client
                return len(clients) == 2
        client.close()
        return False

    until(connect)
    return [clients[process] for process in processes]


@pytest.fixture
def clients(pair):
    first, second = client_of_each(pair)
    yield first, second
    first.close()
    second.close()


def test_connections_are_ended_for_a_moment_after_a_process_has_joined(monkeypatch):
    monkeypatch.setattr(api_processes, "records", np.zeros(2, api_processes.RECORD))

    async def connection_header(joined_at):
        api_processes.records["joined_at"][1] = joined_at
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(ConnectionSpreading(Response()))
        ) as client:
            return (await client.get("http://localhost")).headers.get("connection")

    assert anyio.run(connection_header, time.monotonic() + 600) == "close"
    assert anyio.run(connection_header, time.monotonic() - SPREAD_SECONDS) is None


def test_a_change_through_one_process_shows_in_the_other_at_once(clients):
    file = (ROOT / "tests/service/stored/0.1.0/model.contopic").read_bytes()
    for changing, tagging in clients, clients[::-1]:
        for _ in range(2):
            model_id = changing.post("/v1/models/import", content=file).json()["id"]
            changing.put("/v1/aliases/live", json={"model_id": model_id}).raise_for_status()
            assert tagging.json("/v1/models/live/tag", TEXT)["model_id"] == model_id
        changing.patch("/v1/models/live/topics/0", json={"label": "Mine"}).raise_for_status()
        assert tagging.json("/v1/models/live/tag", TEXT)["labels"][0] == "Mine"
        changing.delete("/v1/aliases/live").raise_for_status()
        tagging.json(f"/v1/models/{model_id}/tag", TEXT)
        changing.delete(f"/v1/models/{model_id}").raise_for_status()
        assert tagging.post(f"/v1/models/{model_id}/tag", json=TEXT).status_code == 404


def readiness_checks(client):
    series = r'contopic_request_seconds_count\{method="GET",route="get_readiness",status="200"\} (\S+)'
    return float(re.findall(series, client.get("/metrics").text)[0])


def metrics_folder(service):
    files = (Path(each.path) for each in psutil.Process(service.server.pid).memory_maps())
    return next(file.parent for file in files if file.name == "histogram_0.db")


def test_metrics_cover_both_and_outlast_a_process_that_is_replaced(pair, clients):
    first, second = clients
    for client in first, second, second:
        client.json("/ready")
    assert readiness_checks(second) == readiness_checks(first) == 3
    assert re.findall(r'resident_memory_bytes\{process="(\d)"', first.get("/metrics").text) == ["0", "1"]
    _, killed = listeners(pair)
    killed.kill()
    until(lambda: pair.logged("API process died"))
    first, replacement = client_of_each(pair)
    with closing(first), closing(replacement):
        replacement.json("/ready")
        assert readiness_checks(replacement) == 4
    assert sorted(file.name for file in metrics_folder(pair).iterdir()) == [
        "histogram_0.db",
        "histogram_1.db",
    ]


def test_the_port_is_not_shared_with_another_service(pair):
    command = [sys.executable, "-m", "cli", "serve", "--port", str(pair.port)]
    refused = subprocess.run(command, cwd=ROOT, env=pair.environment, capture_output=True, timeout=120)
    assert b"Address already in use" in refused.stderr


def test_no_process_or_file_of_metrics_outlives_a_killed_first_one(pair):
    folder = metrics_folder(pair)
    children = psutil.Process(pair.server.pid).children(recursive=True)
    assert listeners(pair)[1] in children
    pair.server.kill()
    pair.server.wait()

    def has_ended(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    until(lambda: all(map(has_ended, children)))
    tempdirs.collect()
    until(lambda: not folder.exists())


@pytest.mark.parametrize(
    ("cores", "limit", "chosen", "expected"),
    [(2, 8 * GIB, None, 2), (64, "max", None, 8), (64, 7 * GIB, None, 3), (4, GIB, None, 1), (2, GIB, 5, 5)],
)
def test_the_count_follows_cores_and_memory(tmp_path, monkeypatch, cores, limit, chosen, expected):
    (tmp_path / "memory.max").write_text(f"{limit}\n")
    memory = psutil.virtual_memory()._replace(total=64 * GIB)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    monkeypatch.setattr(serving, "MEMORY_LIMITS", [tmp_path / "memory.max"])
    monkeypatch.setattr(serving, "usable_cores", lambda: cores)
    monkeypatch.setattr(serving, "settings", lambda: Settings(api_processes=chosen))
    assert serving.process_count() == expected
