"""What ships: the wheel, the compose file and the manual's settings."""

import re
import subprocess
import sys
from pathlib import Path

import yaml

from benchmarks.service import ROOT, Service
from cli.secrets import generate
from store.settings import Settings


def test_the_installed_wheel_runs_the_demo(tmp_path):
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
    ]
    subprocess.run([*pip, "--target", tmp_path / "site", ROOT], check=True)
    assert (tmp_path / "site/migrations/versions/0001_first_schema.py").exists()
    with Service(tmp_path / "data") as service:
        command = [sys.executable, tmp_path / "site/bin/contopic", "demo", "--port", str(service.port)]
        environment = service.environment | {"PYTHONPATH": str(tmp_path / "site")}
        demo = subprocess.Popen(
            command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True, process_group=0
        )
        service.processes.append(demo)
        printed = ""
        while (line := demo.stdout.readline()) and not re.search("Ctrl|failed", printed := printed + line):
            pass
        assert len(set(re.findall(r"topic (\d)", printed))) == 2, printed
        assert service.api.get("/").status_code == service.api.get("/docs").status_code == 200


def test_the_manual_has_every_setting_and_no_other():
    documented = re.findall(
        r"^\| `CONTOPIC_(\w+)` \|", (ROOT / "docs/operations.md").read_text(), re.MULTILINE
    )
    assert sorted(documented) == sorted(name.upper() for name in Settings.model_fields)


def test_compose_publishes_only_the_api_and_checks_whatever_keeps_running():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    assert {name for name, service in services.items() if "healthcheck" not in service} == {
        "secrets",
        "migrate",
    }


def test_secrets_are_random_private_and_kept(tmp_path):
    def generated(folder: Path):
        generate(folder, "postgres:5432", "redis:6379")
        return {path.name: path.read_text() for path in folder.iterdir()}

    first, other = generated(tmp_path / "first"), generated(tmp_path / "other")
    assert generated(tmp_path / "first") == first
    assert not set(first.values()) & set(other.values())
    assert {path.stat().st_mode & 0o777 for path in (tmp_path / "first").iterdir()} == {0o600}
    settings = Settings(_secrets_dir=tmp_path / "first")
    assert first["postgres_password"] in settings.database_url.get_secret_value()
    assert [key.get_secret_value() for key in settings.write_keys] == [first["contopic_write_keys"]]
