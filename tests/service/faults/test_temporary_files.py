"""TMPDIR on a machine that runs the API and no worker. The tests share one service, in order."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.harness.backends import until
from tests.harness.service import ROOT, Service

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has /dev/full")


@pytest.fixture(scope="module")
def replica(production, tmp_path_factory):
    """A further `serve` on the production database, with a TMPDIR of its own."""
    folder = tmp_path_factory.mktemp("replica")
    (folder / "tmp").mkdir()
    url = production.settings["database_url"]
    with Service(folder, quick_start=False, warm_up=False, database_url=url) as service:
        plugin = Path(__file__).parent / "plugins" / "failing_disk"
        service.variables = {"TMPDIR": str(folder / "tmp"), "FAULTS": str(folder), "PYTHONPATH": str(plugin)}
        yield service.start()


@pytest.fixture(scope="module")
def model(production, pets_and_finance):
    api = production.api
    return f"/v1/models/{api.train(api.upload(pets_and_finance), topics=2, encoder='none')}"


@contextmanager
def fault(service, name):
    (service.folder / name).touch()
    try:
        yield
    finally:
        (service.folder / name).unlink()


def temporary_files(service):
    return [path for path in (service.folder / "tmp").rglob("*") if not path.is_dir()]


@pytest.mark.parametrize("full", ["full", "full-for-unnamed"])
def test_a_full_disk_is_told_before_any_byte_of_a_download(replica, model, full):
    api = replica.api
    file = api.get(f"{model}/exports/model").raise_for_status().content
    downloads = (
        "exports/theta?format=xlsx",
        "exports/tags?format=xlsx",
        "phi?format=xlsx",
        "phi",
        "exports/model",
    )
    with fault(replica, full):
        answers = [api.get(f"{model}/{path}") for path in downloads]
        answers += [api.post("/v1/models/import", content=body) for body in (file, file[:100])]
        answers.append(api.post("/v1/corpora", files={"file": ("a.txt", b"cat dog\n" * 200_000)}))
        assert api.get(f"{model}/exports/theta?format=csv").text.count("\n") == 41
    for answer in answers:
        assert (answer.status_code, answer.headers["content-type"]) == (507, "application/problem+json")
        assert "TMPDIR" in answer.json()["detail"]
    assert temporary_files(replica) == []
    assert api.get(f"{model}/{downloads[0]}").content.startswith(b"PK")


def test_the_files_of_a_process_that_died_go_while_the_service_runs(replica):
    program = (
        "import os, tempfile; from store import tempdirs; "
        "tempdirs.claim(); print(tempfile.mkstemp()[1], end='', flush=True); os._exit(0)"
    )
    [own] = (replica.folder / "tmp").iterdir()
    left = subprocess.check_output(
        [sys.executable, "-c", program], cwd=ROOT, env=replica.environment, text=True
    )
    assert Path(left).is_relative_to(replica.folder / "tmp")
    until(lambda: list((replica.folder / "tmp").iterdir()) == [own])


def test_the_text_of_a_killed_export_is_gone_once_the_service_starts(replica, model):
    with fault(replica, "kill"), pytest.raises(httpx.TransportError):
        replica.api.get(f"{model}/exports/theta?format=xlsx")
    replica.server.wait()
    assert any(b"finance-19" in path.read_bytes() for path in temporary_files(replica))
    replica.start()
    assert temporary_files(replica) == []
    replica.api.json("/health")
    replica.server.terminate()
    replica.server.wait()
    assert list((replica.folder / "tmp").iterdir()) == []
