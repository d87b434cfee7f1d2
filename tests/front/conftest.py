"""A service that needs keys, the `contopic` command, and a browser."""

import signal
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.conftest import KEYS
from tests.front.browsing import launched, watched_page
from tests.harness import backends
from tests.harness.service import ROOT, SAMPLE, running


@pytest.fixture(scope="package")
def keyed(request):
    """The shared service on Postgres and Redis or, where those are not installed, one on SQLite."""
    if backends.installed():
        yield request.getfixturevalue("production")
    else:
        with running(**KEYS) as service:
            yield service


@pytest.fixture(scope="package")
def sample_model(keyed):
    """Six topics of the bundled sample. Do not change or delete it."""
    return keyed.api.json(f"/v1/models/{keyed.api.train(keyed.api.upload(SAMPLE), topics=6, name='sample')}")


@pytest.fixture
def start(keyed, tmp_path):
    """Starts `contopic` in an empty folder, with the service's address and key in its environment."""
    environment = keyed.environment | {"PYTHONPATH": str(ROOT), "TERM": "xterm-256color", "NO_COLOR": ""}
    environment |= {"CONTOPIC_URL": keyed.url, "CONTOPIC_KEY": keyed.settings["write_keys"]}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A shell's background job ignores Ctrl+C, and so would the processes that it starts.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def popen(*arguments, **streams):
        command = [sys.executable, "-m", "cli", *map(str, arguments)]
        return subprocess.Popen(command, cwd=tmp_path, env=environment, encoding="utf-8", **pipes | streams)

    return popen


@pytest.fixture
def contopic(start):
    """Runs `contopic` to its end, which must be `status`; gives its output and its messages."""

    def run(*arguments, given="", status=0):
        process = start(*arguments)
        output, messages = process.communicate(given)
        assert process.returncode == status, messages
        return output, messages

    return run


@pytest.fixture(scope="package")
def browser(require):
    with launched(require) as browser:
        yield browser


@pytest.fixture
def page(browser):
    with watched_page(browser) as page:
        yield page


@pytest.fixture
def visit(page, keyed):
    """Opens an address of the dashboard, and enters a key at its request."""

    def open_address(address="", key=keyed.settings["write_keys"]):
        page.goto(f"{keyed.url}/#/{address}")
        page.get_by_label("API key").fill(key)
        with page.expect_response("**/v1/access") as answer:
            page.keyboard.press("Enter")
        expect(page.get_by_label("API key")).to_have_count(0 if answer.value.ok else 1)

    return open_address
