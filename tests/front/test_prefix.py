"""The pages behind a proxy that serves them under a path prefix."""

import pytest
from playwright.sync_api import expect

PREFIX = "/tools/topics"


@pytest.fixture
def proxied(page, keyed):
    """The service's address behind a proxy that strips the prefix, and serves nothing outside it."""
    outside = []

    def forward(route):
        url = route.request.url
        if url.startswith(f"{keyed.url}{PREFIX}/"):
            route.continue_(url=url.replace(PREFIX, "", 1))
        else:
            outside.append(url)
            route.abort()

    page.route(f"{keyed.url}/**", forward)
    yield f"{keyed.url}{PREFIX}"
    assert outside == []


def test_the_api_page_sends_requests_under_the_prefix(page, proxied):
    page.goto(f"{proxied}/docs")
    page.locator("#operations-operations-get_health .opblock-summary-control").click()
    page.get_by_role("button", name="Try it out").click()
    with page.expect_response("**/health") as answer:
        page.get_by_role("button", name="Execute").click()
    assert answer.value.json() == {"status": "ok"}
    expect(page.locator(".request-url")).to_contain_text(f"{proxied}/health")


def test_the_dashboard_loads_everything_under_the_prefix(page, proxied, keyed, sample_model):
    page.goto(f"{proxied}/#/models/{sample_model['id']}")
    page.get_by_label("API key").fill(keyed.settings["write_keys"])
    page.keyboard.press("Enter")
    label = keyed.api.json(f"/v1/models/{sample_model['id']}/topics")["items"][0]["label"]
    expect(page.get_by_text(label).first).to_be_visible()
    assert page.locator("a[href^='/']").count() == 0
