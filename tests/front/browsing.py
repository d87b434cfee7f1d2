"""What a user does in the dashboard, for the browser tests."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.harness.backends import until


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
    """Waits for the model that the block makes, which must tell of this change."""
    parent = open_id(page)
    yield
    expect(page).not_to_have_url(re.compile(parent))
    expect(page.get_by_label("The last change")).to_contain_text(change)


def card(page, word):
    return page.get_by_role("article").filter(has_text=word).first


def text_file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def wait_until(page, condition, argument=None):
    """Like `wait_for_function`, whose `eval` the page's security policy refuses."""
    until(lambda: page.evaluate(condition, argument), 60)
