"""Categories in the dashboard: pasted or from a column, the queue of doubts, and an edit's preview."""

import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.conftest import FINANCE, PETS
from tests.front.browsing import card, open_id, press, view


@pytest.fixture(scope="module")
def half_labelled(keyed):
    """The path of a corpus in which every second document has a `subject`."""
    documents = [
        {"text": " ".join(words), "meta": {} if n % 2 else {"subject": subject}}
        for subject, vocabulary in [("pets", PETS), ("finance", FINANCE)]
        for n, words in enumerate(combinations(vocabulary, 3))
    ]
    return f"corpora/{keyed.api.upload(documents)}"


def test_pasted_lines_become_categories(page, visit, keyed, half_labelled):
    visit(half_labelled)
    press(page, "My categories")
    field = page.get_by_label("Categories", exact=True)
    field.fill("Billing: refunds\nBilling: late fees\n\nbilling: refunds\nPets\tcats: all kinds")
    expect(
        page.get_by_text("3 categories: “Billing: refunds”, “Billing: late fees” and “Pets”")
    ).to_be_visible()
    field.fill("- Money: a loan, cash or debt\n- Animals: a cat, a dog or another pet")
    page.get_by_label("Text that fits none").select_option("nearest")
    press(page, "Find topics")
    expect(page.locator(".ranking .topic")).to_have_text(["0 Money", "1 Animals"])
    answer = keyed.api.json(f"/v1/models/{open_id(page)}/theta", {"documents": ["loan fund", "paw fur"]})
    assert [result["topic"] for result in answer["results"]] == [0, 1]


def test_a_column_gives_categories_and_the_keyboard_answers_the_queue(page, visit, keyed, half_labelled):
    visit(half_labelled)
    press(page, "From a column")
    page.get_by_label("Column of categories").select_option("subject")
    press(page, "Find topics")
    view(page, "Check", "Doubtful documents")
    expect(page.get_by_role("heading", name="Accuracy: 100%")).to_be_visible()
    first, _, third = keyed.api.json(f"/v1/models/{open_id(page)}/doubts")["items"][:3]
    other = ["pets", "finance"][third["topic"]]

    for key, place in [("Shift", 1), ("2", 2), ("ArrowLeft", 1), ("1", 2), ("ArrowRight", 3)]:
        page.keyboard.press(key)
        expect(page.get_by_label("The queue")).to_contain_text(f"?{place} of ")
    page.keyboard.press("o")
    expect(page.get_by_label("Find the topic")).to_be_focused()
    page.keyboard.type(f"{other}\n")
    page.reload()
    expect(page.get_by_label("Accuracy", exact=True)).to_contain_text("You agreed with the model on 1 of 2")
    page.keyboard.press("a")
    expect(page.get_by_label("Documents that would move")).to_contain_text(third["text"])
    parent = open_id(page)
    page.keyboard.press("Enter")
    expect(page).not_to_have_url(re.compile(parent))
    expect(page.get_by_label("Accuracy", exact=True)).to_contain_text("No answer yet")
    topics = [
        keyed.api.json(f"/v1/models/{open_id(page)}/documents/{each['id']}")["topic"]
        for each in (first, third)
    ]
    assert topics == [first["topic"], 1 - third["topic"]]


def test_an_edit_shows_what_it_would_move_and_outlasts_a_reload(page, visit, keyed, sample_model):
    model = f"models/{sample_model['id']}"
    children = keyed.api.json("/v1/models", parent_id=sample_model["id"])["items"]
    visit(f"{model}/topics")
    card(page, "guitar").get_by_role("checkbox").check()
    press(page, "Remove")
    label = card(page, "guitar").locator(".topic bdi").inner_text()
    moved = page.get_by_role("dialog", name=f"Remove “{label}”?").get_by_role("listitem")
    expect(moved.first).to_contain_text(re.compile(rf"Leaves\s+\d+\s+{label}"))
    press(page, "Cancel")
    assert keyed.api.json("/v1/models", parent_id=sample_model["id"])["items"] == children

    page.route("**/v1/jobs/*", lambda route: route.abort())
    press(page, "Remove")
    press(page, "Apply")
    expect(page.get_by_role("dialog")).to_contain_text("Out of touch")
    page.goto("about:blank")
    page.unroute_all()
    page.go_back()
    expect(page.get_by_label("The last change")).to_contain_text("removed")
