"""The dashboard's summary, and moving a mention, on reviews whose complaints have known costs."""

import re

import pytest
from playwright.sync_api import expect

from tests.front.browsing import launched, press, show, watched_page


@pytest.fixture(scope="module")
def page(require, embedded):
    with launched(require) as browser, watched_page(browser) as page:
        page.goto(embedded.url)
        yield page


@pytest.fixture
def address(model):
    return model.removeprefix("/v1/")


def ranked(page, title):
    """The indexes of a ranking's topics."""
    return page.get_by_label(title).locator(".badge")


def test_a_model_opens_on_its_dearest_complaints_which_lead_to_their_mentions(
    page, address, topic_of, reviews
):
    show(page, f"{address}?date_from=2024-07-01")
    expect(ranked(page, "What to fix first")).to_contain_text(
        [str(topic_of[each]) for each in ("staff", "wifi")]
    )
    staff = page.get_by_label("What to fix first").get_by_role("listitem").first
    complaints = [
        review
        for review in reviews
        if review["meta"]["date"] > "2024-07" and any(said[:2] == ("staff", -1) for said in review["said"])
    ]
    expect(staff.locator(".quote")).to_contain_text("staff")
    staff.get_by_role("link", name=f"{len(complaints)} documents").click()
    expect(page.get_by_role("status").first).to_have_text(re.compile(f"^{len(complaints)} .* complaint"))


def test_a_scale_on_which_one_is_best_ranks_the_same(page, address, topic_of):
    def reversed_scale(route):
        answer = route.fetch().json()
        for opinion in (item[side] for item in answer["items"] for side in ("complaint", "praise")):
            opinion |= {name: opinion[name] and -opinion[name] for name in ("effect", "total")}
        route.fulfill(json=answer)

    page.route("**/impact?*", reversed_scale)
    show(page, f"{address}/summary")
    first = page.get_by_label("What to fix first").get_by_role("listitem").first
    expect(first.locator(".figure")).to_contain_text("+")
    expect(first.locator(".badge")).to_have_text(str(topic_of["staff"]))
    page.unroute_all()


def test_an_alert_and_a_period_of_the_rating_lead_to_their_documents(page, address, topic_of, reviews):
    july = [review for review in reviews if review["meta"]["date"] == "2024-07-15"]
    show(page, f"{address}/summary?date_to=2024-07-31&rating=by rating&period=month")
    alert = page.get_by_label("What changed lately").get_by_role("listitem").filter(has_text="More mentions")
    expect(alert.locator(".badge")).to_have_text(str(topic_of["wifi"]))
    alert.get_by_role("link", name="documents").click()
    about_wifi = sum("wifi" in review["text"] for review in july)
    expect(page.get_by_role("status").first).to_have_text(re.compile(f"^{about_wifi} .* wifi"))

    page.go_back()
    page.get_by_text("Numbers").click()
    row = page.get_by_role("row", name="2024-07-15")
    expect(row).to_contain_text(f"{sum(review['meta']['rating'] for review in july) / len(july):.2f}")
    row.get_by_role("link").click()
    expect(page.get_by_role("status").first).to_have_text(f"{len(july)} documents")


def test_without_a_rating_complaints_are_counted(page, address, embedded, model):
    show(page, f"{address}/summary?rating=count")
    expect(page.get_by_role("heading", name="Share that complain, by week")).to_be_visible()
    counts = page.get_by_label("What to fix first").get_by_role("link", name=re.compile(r"^\d+ documents"))
    shown = [int(text.split()[0]) for text in counts.all_inner_texts()]
    assert shown == sorted(shown, reverse=True)
    assert set(shown) <= {item["negative"] for item in embedded.api.json(f"{model}/sentiment")["items"]}
    assert len(shown) == 5


def test_moving_one_mention_names_only_its_stretch(page, address, topic_of, reviews):
    review = next(each for each in reviews if [said[0] for said in each["said"]] == ["bed", "staff"])
    page.route("**/edits/preview", lambda route: route.abort())
    show(page, f"{address}/documents/{review['id']}")
    page.get_by_title("Move this part of document").first.click()
    page.get_by_label("Find the topic").fill("parking")
    with page.expect_request("**/edits/preview") as asked:
        page.keyboard.press("Enter")
    place = {"document_id": review["id"], "start": 0, "end": len(review["said"][0][2])}
    edit = {"op": "assign", "topic": topic_of["parking"], "mentions": [place]}
    assert asked.value.post_data_json == {"edits": [edit]}
    press(page, "Cancel")
