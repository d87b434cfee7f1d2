"""The client, installed with only httpx beside it."""

import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import zipfile
from importlib import metadata

import contopic_client
import pytest
from packaging.requirements import Requirement

from tests.harness.packages import git_url, pip, wheel
from tests.harness.service import ROOT

PROGRAM = """
import sys
import contopic_client

assert contopic_client.__file__.startswith(sys.argv[1])
client = contopic_client.Client(sys.argv[2])
model = client.train(["cat dog pet", "loan cash debt"] * 10, 2, encoder="none")
print(sorted(sorted(topic["words"]) for topic in model.topics()))
try:
    contopic_client.start()
except contopic_client.ContopicError as error:
    print(error)
"""

# Its service has a process group of its own, which holds the runner too.
KILLED_WITH_ITS_SERVICE = """
import os, signal
import contopic_client

client = contopic_client.start()
client.upload(["a confidential complaint", "another one"])
os.killpg(client._process.pid, signal.SIGKILL)
client._process.wait()
os._exit(0)
"""


def link_requirements(lines, site):
    """Make these distributions and what they require importable from `site`, and nothing else."""
    for requirement in map(Requirement, lines or []):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            found = metadata.distribution(requirement.name)
            for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
                if not (site / top).exists():
                    (site / top).symlink_to(found.locate_file(top))
            link_requirements(found.requires, site)


def run_in(site, program, *arguments, **variables):
    """Run a program that has no packages but those in `site`, and no commands on its PATH."""
    command = [sys.executable, "-I", "-S", "-c", f"import site; site.addsitedir({str(site)!r})\n{program}"]
    environment = os.environ | {"PATH": str(site)} | variables
    done = subprocess.run([*command, *arguments], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def client_wheel(tmp_path_factory):
    return wheel(tmp_path_factory.mktemp("wheel"), ROOT / "client")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_client_works_alone(source, client_wheel, embedded, tmp_path):
    site = tmp_path / "site"
    package = client_wheel if source == "wheel" else f"{git_url(tmp_path / 'git')}#subdirectory=client"
    pip("install", "--target", site, package)
    [installed] = metadata.distributions(path=[str(site)])
    assert [line for line in installed.requires if "extra" not in line] == ["httpx>=0.28"]
    assert (site / "contopic_client/py.typed").exists()
    link_requirements(installed.requires, site)
    topics, refusal = run_in(site, PROGRAM, site, embedded.url).splitlines()
    assert topics == "[['cash', 'debt', 'loan'], ['cat', 'dog', 'pet']]"
    assert "needs the command `contopic`" in refusal


@pytest.fixture(scope="module")
def readme_site(tmp_path_factory):
    """A user's packages after the README's steps, in a clone whose .venv has the service."""
    clone, site = tmp_path_factory.mktemp("a clone"), tmp_path_factory.mktemp("site")
    shutil.copytree(ROOT / "client", clone / "client")
    (clone / ".venv").mkdir()
    (clone / ".venv/bin").symlink_to(sysconfig.get_path("scripts"))
    [project] = re.findall(r"^pip install (\S+) pandas", (ROOT / "README.md").read_text(), re.MULTILINE)
    pip("install", "--target", site, clone / project)
    link_requirements(["httpx"], site)
    return site


def test_the_readmes_steps_leave_a_users_own_packages_importable(readme_site, tmp_path):
    names = ["app", "cli", "client", "engine", "migrations", "store", "worker"]
    for name in names:
        (tmp_path / name).mkdir()
        (tmp_path / name / "own.py").write_text("print(__package__)")
    imports = ", ".join(f"{name}.own" for name in names)
    program = f"import sys; sys.path.insert(0, sys.argv[1]); import contopic_client, {imports}"
    assert run_in(readme_site, program, tmp_path).split() == names


def test_a_started_service_ignores_the_users_modules_and_no_kill_leaves_texts_for_good(
    readme_site, tmp_path, monkeypatch
):
    (project := tmp_path / "project").mkdir()
    for name in "app", "cli", "selectors":
        (project / f"{name}.py").write_text("raise SystemExit('The service took this for its own.')")
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.chdir(project)
    monkeypatch.setenv("PYTHONPATH", str(project))
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setenv("CONTOPIC_WARM_UP", "false")
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)

    def holds_text():
        return any(b"confidential" in path.read_bytes() for path in temporary.rglob("contopic.db*"))

    run_in(readme_site, KILLED_WITH_ITS_SERVICE)
    [abandoned] = temporary.iterdir()
    assert holds_text()
    with contopic_client.start() as client:
        assert not abandoned.exists()
        assert any(temporary.iterdir())
        os.killpg(client._process.pid, signal.SIGKILL)
    assert list(temporary.iterdir()) == []


def test_the_service_brings_a_client_and_shares_no_file_with_the_clients_own_wheel(client_wheel, tmp_path):
    site, where = tmp_path / "site", "import contopic_client; print(contopic_client.__path__[0], end='')"
    with zipfile.ZipFile(wheel(tmp_path / "wheel")) as service, zipfile.ZipFile(client_wheel) as client:
        assert not set(service.namelist()) & set(client.namelist())
        service.extractall(site)
        link_requirements(["httpx"], site)
        assert run_in(site, where) == str(site / "client/contopic_client")
        client.extractall(site)
        assert run_in(site, where) == str(site / "contopic_client")
