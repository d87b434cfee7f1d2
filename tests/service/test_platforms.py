"""What a process needs of its machine: the system, SQLite, GPUs, cores and memory."""

import os
import subprocess
import sys
import tempfile

import pytest

from engine import threads
from engine.em.devices import MAX_CPU_DEVICES
from tests.harness.service import ROOT, Service
from worker import gpus


@pytest.mark.parametrize(
    ("machine", "cause"),
    [
        ("import platform; platform.system = lambda: 'Windows'; sys.modules['fcntl'] = None", "WSL"),
        ("import sqlite3; sqlite3.sqlite_version_info = 3, 34, 1", "needs 3.35"),
    ],
)
def test_an_unsuitable_machine_is_refused_at_the_start(tmp_path, machine, cause):
    program = f"import sys; from cli.main import main; {machine}; main()"
    with Service(tmp_path) as service:
        command = [sys.executable, "-c", program, "serve", "--port", str(service.port)]
        ended = subprocess.run(command, cwd=ROOT, env=service.environment, capture_output=True, timeout=120)
    assert (ended.returncode, len(ended.stderr.splitlines())) == (1, 1)
    assert cause in ended.stderr.decode()


def test_a_gpu_worker_without_a_gpu_refuses_to_start(production, tmp_path):
    with Service(tmp_path, database_url=production.settings["database_url"]) as service:
        service.variables[gpus.VISIBLE] = "-1"
        assert service.spawn("worker", "--queue", "gpu").wait(120) == 1
        assert service.logged("JAX finds no GPU")


def test_a_gpu_job_does_not_train_on_the_cpu(embedded, pets_and_finance):
    api = embedded.api
    request = {"corpus_id": api.upload(pets_and_finance), "queue": "gpu"}
    assert "JAX finds no GPU" in api.wait(api.json("/v1/models", request)["job_id"])["error"]["detail"]


def test_a_model_records_its_devices(api, model_id):
    devices = api.json(f"/v1/models/{model_id}")["figures"]["devices"]
    assert devices == ["cpu"] * min(threads.usable_cores(), MAX_CPU_DEVICES)


def test_each_gpu_worker_reserves_another_gpu_unless_the_operator_chose(tmp_path, monkeypatch):
    def visible(environment):
        monkeypatch.setattr(os, "environ", environment)
        gpus.reserve()
        return environment[gpus.VISIBLE]

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert [visible({}), visible({gpus.VISIBLE: "4,5"}), visible({})] == ["0", "4,5", "1"]


@pytest.mark.parametrize(
    ("own", "files", "expected"),
    [
        ("0::/", {"cpu.max": "250000 100000\n"}, 3),
        ("0::/", {"cpu.max": "max 100000\n"}, 64),
        ("0::/a/b", {"a/cpu.max": "50000 100000\n", "a/b/cpu.max": "400000 100000\n"}, 1),
        (
            "2:cpu,cpuacct:/docker/1",
            {"cpu,cpuacct/cpu.cfs_quota_us": "2000\n", "cpu,cpuacct/cpu.cfs_period_us": "1000\n"},
            2,
        ),
        ("2:cpu:/", {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 64),
    ],
)
def test_the_count_of_cores_keeps_to_a_quota(tmp_path, monkeypatch, own, files, expected):
    for name, content in (files | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    monkeypatch.setattr(threads, "CGROUPS", tmp_path)
    monkeypatch.setattr(threads, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert threads.usable_cores() == expected


def test_a_supervisor_leaves_the_import_of_jax_to_its_runner():
    program = "import sys, cli.processes; print(*{'jax', 'scipy', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT).strip() == b""
