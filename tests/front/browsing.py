"""What a user does in the dashboard, for the browser tests."""

import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.harness.backends import until

PATIENCE_MS = 60_000
BEYOND_LOOPBACK = re.compile(r"https?://(?!127\.0\.0\.1:)")
OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@contextmanager
def launched(require):
    """Playwright holds this thread's event loop, so it must not outlive the tests that use it."""
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    require(chromium, "Chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[OFFLINE])


@contextmanager
def watched_page(browser):
    """A page that may not raise, break its security policy, or ask anything beyond loopback."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("request", lambda sent: BEYOND_LOOPBACK.match(sent.url) and faults.append(sent.url))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield page
    assert not faults


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def view(page, *names):
    """Follow a model's tabs."""
    for name in names:
        page.get_by_role("navigation").get_by_role("link", name=re.compile(f"^{name}")).click()


def show(page, address):
    """Go to another address, and wait until its view has loaded."""
    page.evaluate(
        """(address) => new Promise((done) => {
            addEventListener("hashchange", () => requestAnimationFrame(() => setTimeout(done)));
            location.hash = address;
        })""",
        f"#/{address}",
    )
    expect(page.locator(".waiting, [aria-busy=true]")).to_have_count(0)
    expect(page.get_by_role("alert")).to_have_count(0)


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {target}")


def open_id(page):
    """The id of the model or the corpus that the page shows."""
    return re.search(r"(model|corpus)_\w+", page.url)[0]


@contextmanager
def new_model(page, change):
    """Applies the edit that the block proposes, and waits for its model, which must tell of this change."""
    parent = open_id(page)
    yield
    press(page, "Apply")
    expect(page).not_to_have_url(re.compile(parent))
    expect(page.get_by_label("The last change")).to_contain_text(change)


def card(page, word):
    return page.get_by_role("article").filter(has_text=word).first


def text_file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def wait_until(page, condition, argument=None):
    """Like `wait_for_function`, whose `eval` the page's security policy refuses."""
    until(lambda: page.evaluate(condition, argument), 60)
