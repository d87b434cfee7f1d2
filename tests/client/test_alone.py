"""The client, installed with only httpx beside it."""

import subprocess
import sys
import zipfile
from importlib import metadata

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


def link_requirements(lines, site):
    """Make these distributions and what they require importable from `site`, and nothing else."""
    for requirement in map(Requirement, lines or []):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            found = metadata.distribution(requirement.name)
            for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
                if not (site / top).exists():
                    (site / top).symlink_to(found.locate_file(top))
            link_requirements(found.requires, site)


def run_in(site, program, *arguments):
    """Run a program that has no packages but those in `site`."""
    command = [sys.executable, "-I", "-S", "-c", f"import site; site.addsitedir({str(site)!r})\n{program}"]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True)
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
    assert "needs the package contopic" in refusal


def test_the_service_brings_a_client_and_shares_no_file_with_the_clients_own_wheel(client_wheel, tmp_path):
    site, where = tmp_path / "site", "import contopic_client; print(contopic_client.__path__[0], end='')"
    with zipfile.ZipFile(wheel(tmp_path / "wheel")) as service, zipfile.ZipFile(client_wheel) as client:
        assert not set(service.namelist()) & set(client.namelist())
        service.extractall(site)
        link_requirements(["httpx"], site)
        assert run_in(site, where) == str(site / "client/contopic_client")
        client.extractall(site)
        assert run_in(site, where) == str(site / "contopic_client")
