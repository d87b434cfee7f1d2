"""The package, installed outside the checkout."""

import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.harness.packages import git_url, pip, wheel
from tests.harness.service import ROOT, Service

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


@pytest.mark.parametrize(("source", "has_hub"), [(wheel, True), (git_url, False)])
def test_the_installed_package_migrates_and_runs_the_demo(source, has_hub, tmp_path):
    site = tmp_path / "site"
    pip("install", "--no-compile", "--target", site, source(tmp_path / "source"))
    with Service(tmp_path / "data", warm_up=has_hub) as service:
        command = [sys.executable, site / "bin/contopic", "demo", "--port", str(service.port)]
        environment = service.environment | {"PYTHONPATH": str(site)}
        if not has_hub:
            environment |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
        demo = subprocess.Popen(
            command,
            cwd=tmp_path,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            process_group=0,
        )
        service.processes.append(demo)
        printed = ""
        while (line := demo.stdout.readline()) and not re.search("Ctrl|Error:", printed := printed + line):
            pass
        assert len(set(re.findall(r"topic (\d) \(", printed))) == 2, printed
        assert ("from words and the encoder" if has_hub else "from words alone") in printed
        assert ("delivery" in printed.partition("What to fix first")[2]) == has_hub
        assert service.api.get("/").status_code == service.api.get("/docs").status_code == 200
        assert service.sql("SELECT version_num FROM alembic_version")
    # An editable install would make up for a missing file.
    packages = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    (site / "contopic.pth").rename(site / "client/contopic.pth")
    assert files(site, packages) == files(ROOT, packages)


def files(root, packages):
    paths = (path for package in packages for path in (root / package).rglob("*") if path.is_file())
    return {path.relative_to(root) for path in paths if "__pycache__" not in path.parts}


def names(requirements):
    return {canonicalize_name(Requirement(line).name) for line in requirements}


def test_whatever_the_package_imports_is_declared():
    ours = PROJECT["tool"]["importlinter"]["root_packages"]
    graph = grimp.build_graph(*ours, include_external_packages=True, cache_dir=None)
    foreign = {module.partition(".")[0] for module in graph.modules} - {*ours, *sys.stdlib_module_names}
    project, providers = PROJECT["project"], packages_distributions()
    declared = names(project["dependencies"] + project["optional-dependencies"]["korean"])
    foreign.remove("pandas")  # The client uses it only where the user has it.
    assert [module for module in foreign if not names(providers[module]) & declared] == []


def test_whatever_is_declared_is_pinned_by_name_and_version():
    pins = (ROOT / "constraints.txt").read_text().splitlines()
    assert [pin for pin in pins if not re.fullmatch(r'[\w.-]+==[\w.]+(; sys_platform .= "\w+")?', pin)] == []
    project = PROJECT["project"]
    assert names(project["dependencies"] + project["optional-dependencies"]["test"]) - names(pins) == set()


def test_the_benchmarks_peers_are_pinned_too():
    """Unpinned, a conflict sends pip back through old releases until one fails to build."""
    ours, peers = (
        (ROOT / folder / "constraints.txt").read_text().splitlines() for folder in (".", "benchmarks")
    )
    assert names(PROJECT["project"]["optional-dependencies"]["bench"]) <= names(ours + peers)
    assert names(ours) & names(peers) == {"rich"}


def test_every_dependency_has_a_lower_bound_that_its_pin_meets():
    pins = {each.name: each for each in map(Requirement, (ROOT / "constraints.txt").read_text().splitlines())}
    for line in PROJECT["project"]["dependencies"]:
        if not (wanted := Requirement(line)).marker:
            [pin] = pins[wanted.name].specifier
            assert ">=" in line
            assert pin.version in wanted.specifier
