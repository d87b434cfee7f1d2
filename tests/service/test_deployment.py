"""The compose file, its secrets and the manual's settings."""

import os
import re
import subprocess
import sys

import pytest
import yaml
from numpy.testing import assert_array_equal
from pydantic import ValidationError

from cli.service import generate_secrets
from store.settings import Settings
from tests.harness.backends import Redis, free_port, refusing_port, until
from tests.harness.service import ROOT, Service

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def test_the_manual_has_every_setting_and_no_other():
    documented = re.findall(r"^\| `CONTOPIC_(\w+)` \|", (ROOT / "docs/operations.md").read_text(), re.M)
    assert sorted(documented) == sorted(name.upper() for name in Settings.model_fields)


@pytest.mark.parametrize("password", ["top@secret", "top/secret", "top#secret"])
@pytest.mark.parametrize(("setting", "scheme"), [("database_url", "postgresql"), ("redis_url", "redis")])
def test_an_unescaped_password_is_refused_and_not_shown(setting, scheme, password):
    with pytest.raises(ValidationError, match="percent-encode") as refusal:
        Settings(**{setting: f"{scheme}://me:{password}@localhost"})
    assert "secret" not in str(refusal.value)


def test_compose_publishes_only_the_api_and_checks_whatever_keeps_running():
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["api"]
    unchecked = {name for name, service in SERVICES.items() if "healthcheck" not in service}
    assert unchecked == {"secrets", "migrate"}


def test_a_restore_stops_every_service_that_writes():
    [stopped] = re.findall(r"docker compose .*stop (.*)", (ROOT / "docs/operations.md").read_text())
    assert set(stopped.split()) == {
        name for name, each in SERVICES.items() if {"build", "restart"} <= each.keys()
    }


def test_secrets_are_random_private_and_kept(tmp_path):
    def generated(folder):
        generate_secrets(folder, "postgres:5432", "redis:6379")
        return {path.name: path.read_text() for path in folder.iterdir()}

    first, other = generated(tmp_path / "first"), generated(tmp_path / "other")
    assert generated(tmp_path / "first") == first
    assert not set(first.values()) & set(other.values())
    assert {path.stat().st_mode & 0o777 for path in (tmp_path / "first").iterdir()} == {0o600}


def test_the_commands_of_compose_work_as_plain_processes(production, tmp_path, pets_and_finance):
    postgres, secrets, redis_port = production.postgres, tmp_path / "secrets", free_port()
    postgres.new_database("contopic")
    service = Service(tmp_path, quick_start=False)
    places = {
        "/secrets": str(secrets),
        "/data/cache": str(Settings().cache_dir),
        "0.0.0.0": "127.0.0.1",
        ":8000": f":{service.port}",
        "redis-cli": f"redis-cli -p {redis_port}",
        "$$": "$",
    }

    # A proxy in .env reaches the health checks too. Nothing listens at this one.
    behind_a_proxy = os.environ | {"http_proxy": f"http://127.0.0.1:{refusing_port()}", "no_proxy": ""}

    def local(words):
        return [re.sub("|".join(map(re.escape, places)), lambda found: places[found[0]], w) for w in words]

    def spawn(name, *more):
        return service.spawn(*local(SERVICES[name]["command"]), *more)

    def healthy(name):
        kind, *words = local(SERVICES[name]["healthcheck"]["test"])
        command = ["sh", "-c", *words] if kind == "CMD-SHELL" else [sys.executable, *words[1:]]
        return subprocess.run(command, env=behind_a_proxy, capture_output=True).returncode == 0

    hosts = f"--postgres=127.0.0.1:{postgres.port}", f"--redis=127.0.0.1:{redis_port}"
    assert spawn("secrets", *hosts).wait() == 0
    service.settings["secrets_dir"] = secrets
    with service, Redis(redis_port, local(SERVICES["redis"]["command"])):
        assert spawn("migrate").wait() == 0
        spawn("worker"), spawn("api", f"--port={service.port}")
        until(lambda: service.logged('"warm"'))
        until(lambda: all(map(healthy, ["redis", "api", "worker"])), pause=0.5)
        assert service.api.get("/v1/models").status_code == 401
        service.api.headers["Authorization"] = f"Bearer {(secrets / 'contopic_write_keys').read_text()}"
        # Its processes have another seed for Python's hashes, and are warmed up. Neither changes a model.
        phi, expected = (
            api.phi(api.train(api.upload(pets_and_finance), encoder="none"))
            for api in (service.api, production.api)
        )
        assert phi.shape[0] == 11
        assert_array_equal(phi, expected)
        assert service.api.json("/ready")["redis"] == "ok"
    assert not any(path.read_text() in service.log.read_text() for path in secrets.iterdir())
