"""Real servers that all tests share, and a small model on each."""

import json
import os
import random
import re
import tomllib

import pytest

from tests.harness import backends
from tests.harness.service import running

PETS = ["cat", "dog", "pet", "fur", "paw", "bank"]
FINANCE = ["loan", "cash", "debt", "rate", "fund", "bank"]


@pytest.fixture(scope="session")
def require():
    """Skips a test whose programs are not installed; in CI that is a failure."""

    def check(installed, programs):
        if not installed:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{programs}: not installed")

    return check


@pytest.fixture(scope="session")
def embedded():
    with running(log_level="debug") as service:
        yield service


@pytest.fixture(scope="session")
def production(require):
    require(backends.installed(), "Postgres and Redis")
    with running(production=True, log_level="debug") as service:
        yield service


@pytest.fixture(scope="session", params=["embedded", "production"])
def service(request):
    """Each backend in turn. Other tests use it too: do not stop it, or count on what else it holds."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def api(service):
    return service.api


@pytest.fixture(scope="session")
def pets_and_finance():
    """Documents pets-0 to pets-19, then finance-0 to finance-19. `bank` is in all of them."""
    shuffled = random.Random(0).sample
    return [
        {"id": f"{subject}-{n}", "text": " ".join(shuffled(words, len(words))), "meta": {"subject": subject}}
        for subject, words in [("pets", PETS), ("finance", FINANCE)]
        for n in range(20)
    ]


@pytest.fixture(scope="session")
def corpus_id(api, pets_and_finance):
    return api.upload(pets_and_finance)


@pytest.fixture(scope="session")
def model_id(api, corpus_id):
    """Two topics, with default options. Do not change or delete it."""
    return api.train(corpus_id, topics=2)


@pytest.fixture
def install_example(tmp_path, monkeypatch):
    """Installs a manual's Python block by its TOML block, for new services; gives its last JSON block."""

    def install(manual):
        blocks = dict(re.findall(r"```(\w+)\n(.*?)```", manual, re.DOTALL))
        [(group, entries)] = tomllib.loads(blocks["toml"])["project"]["entry-points"].items()
        [(name, target)] = entries.items()
        (tmp_path / f"{target.partition(':')[0]}.py").write_text(blocks["python"])
        (metadata := tmp_path / "example-1.dist-info").mkdir()
        (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: example\nVersion: 1\n")
        (metadata / "entry_points.txt").write_text(f"[{group}]\n{name} = {target}")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
        return json.loads(blocks["json"])

    return install


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Shows the warnings and errors that a failed test's services logged."""
    report = yield
    for name, value in item.funcargs.items() if report.failed else ():
        if hasattr(value, "spawn") and value.log.exists():
            lines = [line for line in value.log.read_text().splitlines() if '"level": "info"' not in line]
            report.sections.append((f"log of {name}", "\n".join(lines[-10:]).replace("\\n", "\n")))
    return report
