"""The dashboard keeps a view's state, shows all of what it has, and says when that is out of date."""

import json
import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.front.browsing import press, show, view, wait_until

SHOPS = [f"The branch on the high street, number {number}" for number in range(25)]
SUBJECTS = [[f"{letter}{vowel}x{letter}um" for vowel in "aeiou"] for letter in "bcdfghjklm"]


@pytest.fixture(scope="module")
def odd_model(keyed):
    """Ten subjects of made-up words, with awkward ids, dates and values, and a long last document."""
    rows = [
        {"id": f"{n}", "text": " ".join(SUBJECTS[n % 10] * 2), "shop": SHOPS[n % 25], "stars": n * n % 7}
        | {"meta": {"date": "2024-03-01 23:30 -0800"}}
        for n in range(100)
    ]
    rows[0]["id"], rows[1]["id"] = ".", ".."
    rows[-1]["text"] = ". ".join([" ".join(SUBJECTS[0])] * 900 + [" ".join(SUBJECTS[9])] * 8)
    corpus = keyed.api.finish(
        keyed.api.post("/v1/corpora?filename=odd.json", files={"file": ("odd.json", json.dumps(rows))}).json()
    )
    seeds = [{"name": "seed_words", "words": SUBJECTS}]
    return f"models/{keyed.api.train(corpus, topics=10, encoder='none', regularizers=seeds)}"


def test_documents_keep_their_filter_page_and_scroll(page, visit, sample_model):
    visit(f"models/{sample_model['id']}/documents")
    page.get_by_label("Match").select_option("exact")
    page.get_by_label("Search").fill("the")
    expect(page).to_have_url(re.compile("search=the"))
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    press(page, "Next")
    expect(page.get_by_role("listitem").first).not_to_contain_text("model-written-001")
    last = page.locator(".documents li > a").last
    text = last.inner_text()
    last.scroll_into_view_if_needed()
    scroll = page.evaluate("scrollY")
    assert scroll > 500
    last.click()
    expect(page.locator(".prose").first).to_be_visible()
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(last).to_have_text(text, use_inner_text=True)
        wait_until(page, "(scroll) => scrollY === scroll", scroll)
        expect(page.get_by_label("Search")).to_have_value("the")


def test_typed_text_outlasts_examples_other_views_and_a_reload(page, visit, sample_model):
    visit(f"models/{sample_model['id']}/tag")
    field, kept = page.get_by_label("Text to tag"), re.compile(r"^My own loan\n.+")
    field.fill("My own loan")
    press(page, "Add passages from the corpus")
    expect(field).to_have_value(kept)
    view(page, "Topics", "Tag text")
    expect(field).to_have_value(kept)
    page.reload()
    expect(field).to_have_value(kept)
    assert "sure" not in page.locator(".tagged").inner_text()


def test_trends_show_every_value_whole_and_numbers_in_order(page, visit, odd_model):
    visit(f"{odd_model}/trends")
    page.get_by_label("Period").select_option("year")
    page.reload()
    expect(page.get_by_role("img", name="Topic shares by year")).to_be_visible()
    names = page.locator("tbody td:first-child")
    page.get_by_role("combobox", name="By").select_option("shop")
    page.get_by_label("Order").select_option("name")
    expect(names).to_have_text(SHOPS)
    page.get_by_role("combobox", name="By").select_option("stars")
    expect(names).to_have_text(["0", "1", "2", "4"])


def test_without_sentiment_the_summary_ranks_topics_by_their_mean_rating(page, visit, keyed, odd_model):
    visit(f"{odd_model}/summary")
    items = keyed.api.json(f"/v1/{odd_model}/impact", field="stars")["items"]
    for title, pick in [("Goes with a lower stars", min), ("Goes with a higher stars", max)]:
        effect = f"{pick(item['effect'] for item in items):+.3f}".replace("-", "−")
        expect(page.get_by_label(title).locator(".figure").first).to_have_text(effect)
    expect(page.get_by_text("There is no earlier week to compare with")).to_be_visible()
    page.get_by_label("From").fill("2030-01-01")
    expect(page.get_by_text("There is no document of these days")).to_be_visible()
    expect(page.locator("[aria-busy=true], [role=alert]")).to_have_count(0)


def test_dots_open_as_ids_and_a_document_has_one_date(page, visit, odd_model):
    visit(f"{odd_model}/documents")
    expect(page.get_by_label("Filter by a column").get_by_role("option")).to_have_count(3)
    for at, id in enumerate([".", ".."]):
        page.locator(".documents li > a", has_text="2024-03-02 07:30 UTC").nth(at).click()
        expect(page.locator(".prose mark").first).to_have_text(SUBJECTS[at][0])
        expect(page.locator("header", has_text=f"Document {id}")).to_contain_text("2024-03-02 07:30 UTC")
        dates = page.get_by_label("Its columns").locator("dd", has_text="2024")
        expect(dates).to_have_text(["2024-03-02 07:30 UTC"])
        page.go_back()


def test_a_passage_opens_in_its_place(page, visit, keyed, odd_model):
    text = keyed.api.json(f"/v1/{odd_model}/documents/99")["text"]
    start = text.index(SUBJECTS[9][0])
    visit(f"{odd_model}/documents/99?start={start}&end={start + 13}")
    expect(page.locator(".passage")).to_have_text(text[start : start + 13])
    expect(page.locator(".passage")).to_be_in_viewport()
    show(page, f"{odd_model}/topics/3")
    quote = page.get_by_role("blockquote").first
    words = quote.locator(".excerpt").inner_text()
    quote.get_by_role("link").click()
    expect(page.locator(".passage")).to_have_text(words)


def test_every_topic_of_a_text_has_a_colour_and_english_runs_left_to_right(page, visit, odd_model):
    visit(f"{odd_model}/tag")
    page.get_by_label("Text to tag").fill("مرحبا " + "\n".join(" ".join(words * 3) for words in SUBJECTS))
    legend = page.locator(".theta .share")
    expect(legend).to_have_count(10)
    hues = legend.evaluate_all("(shares) => shares.map(({ style }) => +style.getPropertyValue('--hue'))")
    assert len(set(hues) - {0}) == 10
    expect(page.locator(".prose").first).to_have_css("direction", "ltr")


def test_a_number_marks_each_word_whose_colour_is_not_its_segments(page, visit, odd_model):
    visit(f"{odd_model}/tag")
    page.get_by_label("Text to tag").fill(" ".join(SUBJECTS[0] * 2 + SUBJECTS[1]))
    expect(page.locator(".prose mark")).to_have_count(15)
    signs = page.locator(".prose mark").evaluate_all(
        """(words) => words.map((word) => {
            const hue = (element) => element.style.getPropertyValue("--hue");
            return [hue(word) !== hue(word.closest(".segment")), getComputedStyle(word, "::after").content];
        })"""
    )
    assert any(differs for differs, _ in signs)
    assert all(differs == number.strip('"').isdigit() for differs, number in signs)


def test_compare_tells_shared_text_from_shared_words_and_fits_a_phone(page, visit, odd_model, sample_model):
    topic, other = ({"index": 0, "label": word, "share": 0.5, "words": [word]} for word in ("loan", "owl"))
    pair = {"topic": topic, "other_topic": other, "same": True, "shared": 0.8}
    items = [pair, pair | {"same": False, "shared": 0}]
    page.route("**/compare/*", lambda route: route.fulfill(json={"items": items, "same_topics": 1}))
    page.set_viewport_size({"width": 340, "height": 700})
    visit(f"{odd_model}/history?other={sample_model['id']}")
    expect(page.get_by_label("Only in the other")).to_contain_text("owl")
    expect(page.locator(".pairs li")).to_have_count(1)
    titles = page.get_by_label("Compare with").locator("option").all_inner_texts()
    assert len(set(titles)) == len(titles)
    parts = page.locator(".pairs li > *")
    expect(parts.last).to_contain_text("Same text, other words")
    for above, below in pairwise(part.bounding_box() for part in parts.all()):
        assert above["y"] + above["height"] <= below["y"]


def test_a_hanging_request_greys_the_old_colours_and_a_failed_one_can_be_retried(page, visit, sample_model):
    visit(f"models/{sample_model['id']}/tag?text=loan")
    expect(page.locator(".prose")).to_have_text("loan")
    held = []
    page.route("**/tag", lambda route: held.append(route))
    page.get_by_label("Text to tag").fill("guitar")
    expect(page.locator(".tagged")).to_have_css("filter", "grayscale(1)")
    expect(page.get_by_text("Tagging…")).to_be_visible()
    held.pop().abort()
    page.unroute_all()
    press(page, "Try again")
    expect(page.locator(".prose")).to_have_text("guitar")


def test_a_job_is_followed_through_a_network_cut_to_its_cancelling(page, visit, keyed, sample_model):
    request = {"corpus_id": sample_model["corpus_id"], "name": "endless", "passes": 10_000, "encoder": "none"}
    model = keyed.api.json("/v1/models", request)
    visit(f"models/{model['id']}")
    expect(page.get_by_role("button", name="Cancel")).to_be_enabled()
    page.context.set_offline(True)
    expect(page.get_by_role("status")).to_contain_text("Out of touch")
    page.context.set_offline(False)
    expect(page.get_by_role("status")).to_contain_text("Learning topics")
    show(page, "?name=endless")
    expect(page.get_by_role("list", name="Models")).to_contain_text("Running")
    keyed.api.post(f"/v1/jobs/{model['job_id']}/cancel").raise_for_status()
    expect(page.get_by_role("list", name="Models")).to_contain_text("Cancelled")
    show(page, f"models/{model['id']}")
    expect(page.get_by_role("status")).to_contain_text("cancelled")


def test_emptying_the_last_page_returns_to_the_one_before(page, visit, keyed, sample_model):
    file = keyed.api.get(f"/v1/models/{sample_model['id']}/exports/model").content
    for _ in range(11):
        copy = keyed.api.post("/v1/models/import", content=file).json()
        keyed.api.patch(f"/v1/models/{copy['id']}", json={"name": "paged"}).raise_for_status()
    visit("?name=paged")
    rows = page.get_by_role("list", name="Models").get_by_role("listitem")
    expect(rows).to_have_count(10)
    page.get_by_role("button", name="Next").first.click()
    expect(rows).to_have_count(1)
    press(page, "Delete paged")
    press(page, "Delete")
    expect(rows).to_have_count(10)
