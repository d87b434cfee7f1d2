"""Real servers that all tests share, and a small model on each."""

import gc
import os
import random

import pytest

from store.settings import Settings
from tests.harness import backends
from tests.harness.examples import install_example
from tests.harness.service import Service, running

PETS = ["cat", "dog", "pet", "fur", "paw", "bank"]
FINANCE = ["loan", "cash", "debt", "rate", "fund", "bank"]
KEYS = {"write_keys": "write-key-for-the-tests", "read_keys": "read-key-for-the-tests"}
# For the tests' services, whose corpora are small: XLA compiles in under half the time, and the programs
# run at half the speed. The tests that call the engine directly check the programs that users get.
QUICK_COMPILING = (
    "--xla_cpu_use_fusion_emitters=false --xla_cpu_parallel_codegen_split_count=1 "
    "--xla_backend_optimization_level=1"
)


@pytest.fixture(scope="session")
def require():
    """Skips a test whose programs are not installed; in CI that is a failure."""

    def check(installed, programs):
        if not installed:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{programs}: not installed")

    return check


@pytest.fixture(scope="session")
def embedded():
    """A service on SQLite with default settings."""
    with running(log_level="debug") as service:
        yield service


@pytest.fixture(scope="session")
def production(require):
    """A service on Postgres and Redis that needs keys. Its `api` sends the write key."""
    require(backends.installed(), "Postgres and Redis")
    with running(production=True, log_level="debug", **KEYS) as service:
        yield service


@pytest.fixture(scope="session")
def customised(tmp_path_factory):
    """A service on SQLite with keys, CORS, tight limits, and the manual's examples of plugins."""
    site = tmp_path_factory.mktemp("examples")
    for page in "model.md", "quality.md":
        install_example(page, site)
    settings = KEYS | {
        "write_keys": f"old-key-for-the-tests,{KEYS['write_keys']}",
        "cors_origins": "https://app.example",
        "max_request_bytes": "100kB",
        "max_upload_bytes": "200kB",
        "max_job_bytes": "1MB",
        "max_queued_jobs": 2,
    }
    with running(
        variables={"PYTHONPATH": str(site)}, quick_start=False, warm_up=False, **settings
    ) as service:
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
    Service.quick_start, Service.common_variables = True, {"XLA_FLAGS": QUICK_COMPILING}
    config.addinivalue_line("markers", "both_databases: with `service`, run on Postgres and Redis too")


def pytest_collection_modifyitems(config, items):
    """Only what depends on the database is repeated on Postgres."""

    def is_wanted(item):
        on_postgres = hasattr(item, "callspec") and item.callspec.params.get("service") == "production"
        return not on_postgres or item.get_closest_marker("both_databases")

    if not config.getoption("--both-databases"):
        items[:] = filter(is_wanted, items)


def compile_as_the_service_does():
    """The tests that call the engine directly get the service's flags and its cache of programs."""
    import jax

    from engine.em.devices import XLA_FLAGS

    os.environ["XLA_FLAGS"] = f"{XLA_FLAGS} {os.environ.get('XLA_FLAGS', '')}".strip()
    jax.config.update("jax_compilation_cache_dir", str(Settings().cache_dir))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Keeps the garbage collector from walking, again and again, through all that the tests import."""
    gc.disable()
    compile_as_the_service_does()
    collected = yield
    gc.freeze()
    gc.set_threshold(20_000)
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
