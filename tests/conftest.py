"""Real servers that all tests share, and a small model on each."""

import gc
import os
import random

import pytest

from store.settings import Settings
from tests.harness import backends
from tests.harness.examples import install_example
from tests.harness.service import running

PETS = ["cat", "dog", "pet", "fur", "paw", "bank"]
FINANCE = ["loan", "cash", "debt", "rate", "fund", "bank"]


@pytest.fixture(scope="session", autouse=True)
def compilation_cache():
    """The tests that call the engine directly keep their compiled programs, as the service does."""
    import jax

    jax.config.update("jax_compilation_cache_dir", str(Settings().cache_dir))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


@pytest.fixture(scope="session")
def require():
    """Skips a test whose programs are not installed; in CI that is a failure."""

    def check(installed, programs):
        if not installed:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{programs}: not installed")

    return check


@pytest.fixture(scope="session")
def embedded(tmp_path_factory):
    """It has the manual's examples of a regularizer and a measure installed."""
    site = tmp_path_factory.mktemp("examples")
    for page in "model.md", "quality.md":
        install_example(page, site)
    with running(variables={"PYTHONPATH": str(site)}, log_level="debug") as service:
        yield service


@pytest.fixture(scope="session")
def production(require):
    require(backends.installed(), "Postgres and Redis")
    with running(production=True, log_level="debug") as service:
        yield service


@pytest.fixture(scope="session", params=["embedded", "production"])
def service(request):
    """The embedded service and, for a test marked `both_databases`, then the one on Postgres and Redis.

    Other tests use it too: do not stop it, or count on what else it holds.
    """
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


def pytest_addoption(parser):
    parser.addoption("--both-databases", action="store_true", help="treat every test as marked so")


def pytest_configure(config):
    config.addinivalue_line("markers", "both_databases: with `service`, run on Postgres and Redis too")


def pytest_collection_modifyitems(config, items):
    """Only what depends on the database is repeated on Postgres."""

    def is_wanted(item):
        on_postgres = hasattr(item, "callspec") and item.callspec.params.get("service") == "production"
        return not on_postgres or item.get_closest_marker("both_databases")

    if not config.getoption("--both-databases"):
        items[:] = filter(is_wanted, items)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Keeps the garbage collector from walking, again and again, through all that the tests import."""
    gc.disable()
    collected = yield
    gc.freeze()
    gc.enable()
    return collected


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Shows the warnings and errors that a failed test's services logged."""
    report = yield
    for name, value in item.funcargs.items() if report.failed else ():
        if hasattr(value, "spawn") and value.log.exists():
            lines = [line for line in value.log.read_text().splitlines() if '"level": "info"' not in line]
            report.sections.append((f"log of {name}", "\n".join(lines[-10:]).replace("\\n", "\n")))
    return report
