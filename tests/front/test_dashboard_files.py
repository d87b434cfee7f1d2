"""Bringing files to the dashboard: a choice is never passed over, and nothing is lost."""

import io
import re

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.front.browsing import open_id, press, text_file


@pytest.fixture(scope="module")
def workbook(keyed, pets_and_finance):
    """A corpus of the sheet Old, with the columns `text` and `answer`. The sheet New has only `comment`."""
    book, file = openpyxl.Workbook(), io.BytesIO()
    old, new = book.active, book.create_sheet("New")
    old.title = "Old"
    for row in [("text", "answer"), *((each["text"],) * 2 for each in pets_and_finance)]:
        old.append(row)
    for row in [("comment", "stars"), *((each["text"], 5) for each in pets_and_finance[:9])]:
        new.append(row)
    book.save(file)
    upload = keyed.api.post("/v1/corpora", params={"filename": "survey.xlsx"}, content=file.getvalue())
    return keyed.api.finish(upload.json())


def test_find_topics_reads_the_column_that_was_chosen(page, visit, keyed, workbook):
    visit(f"corpora/{workbook}")
    page.get_by_label("Text column").select_option("answer")
    page.reload()
    page.get_by_label("Topics").fill("0")
    press(page, "Find topics")
    expect(page.locator("input:invalid")).to_be_focused()
    page.get_by_label("Topics").fill("2")
    press(page, "Find topics")
    expect(page).to_have_url(re.compile("models"))
    corpus = keyed.api.json(f"/v1/corpora/{keyed.api.json(f'/v1/models/{open_id(page)}')['corpus_id']}")
    assert corpus["read_as"]["text_column"] == "answer"


def test_a_failed_reading_leaves_the_corpus_and_the_choices(page, visit, keyed, workbook):
    visit(f"corpora/{workbook}")
    expect(page.get_by_text("Set “Sheet” for another")).to_be_visible()
    page.get_by_label("Text column").select_option("answer")
    page.get_by_label("Sheet").select_option("New")
    press(page, "Read again")
    expect(page.get_by_role("alert")).to_contain_text("Check “Text column” below")
    expect(page.get_by_role("heading", name="40 documents read")).to_be_visible()
    page.get_by_label("Text column").select_option("comment")
    press(page, "Read again")
    expect(page.get_by_role("heading", name="9 documents read")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Sheet")).to_have_value("New")
    assert keyed.api.json(f"/v1/corpora/{workbook}")["documents"] == 40


def test_a_columns_type_is_shown_and_corrected(page, visit, keyed):
    rows = "".join(f"a cat sat here,{score},101\n" for score in (1, 2, 3, 4, 5, -1))
    corpus = keyed.api.finish(keyed.api.post("/v1/corpora", content=f"text,score,x\n{rows}").json())
    visit(f"corpora/{corpus}")
    expect(page.get_by_text("was taken to mean no answer")).to_be_visible()
    page.get_by_label("No answer in score").fill("-1, 5")
    page.keyboard.press("Tab")
    expect(page.get_by_text("from 1 to 4")).to_be_visible()
    expect(page.get_by_text("was taken to mean no answer")).to_be_hidden()
    page.get_by_label("Kind of x").select_option("category")
    expect(page.get_by_label("No answer in x")).to_be_hidden()
    types = keyed.api.json(f"/v1/corpora/{corpus}")["read_as"]["column_types"]
    assert (types["score"]["missing"], types["x"]["kind"]) == ([-1, 5], "category")


def test_a_broken_file_names_controls_that_exist_and_can_be_replaced(page, visit, tmp_path):
    file = tmp_path / "broken.csv"
    file.write_text("id,text\n1,a cat sat here\n1,a dog sat there\n")
    visit()
    page.get_by_label("Drop a file here").set_input_files(file)
    expect(page.get_by_role("alert")).to_contain_text("Check “Id column” below")
    expect(page.locator(".suspect")).to_contain_text("Id column")
    file.write_text("id,text\n1,a cat sat here\n2,a dog sat there\n3,an owl flew off\n")
    page.get_by_label("drop a repaired file").set_input_files(file)
    expect(page.get_by_role("heading", name="3 documents read")).to_be_visible()


def test_a_file_dropped_during_an_upload_is_uploaded_too(page, visit):
    held = []
    page.route("**/v1/corpora", lambda route: held.append(route))
    visit()
    for name in ("first.txt", "second.txt"):
        page.get_by_label("Drop a file here").set_input_files(text_file(name, "a cat\na dog"))
        expect(page.get_by_text(f"Uploading {name}")).to_be_visible()
    page.unroute_all()
    corpora = page.get_by_role("list", name="Corpora").get_by_role("listitem")
    expect(corpora.filter(has_text=re.compile("(first|second).txt.*Ready"))).to_have_count(2)


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        (
            "body.topics: Input should be less than 2001. /docs describes the request.",
            "“Topics”: Input should be less than 2001.",
        ),
        ("Close it, or set quoting=none.", "Close it, or set “Quotes” to “none”."),
        (
            "The corpus corpus_6579a3c1e42b07c1f09d2 is in use by job_6579a3c1e42c5e0a4b7713.",
            "The corpus is in use by a job.",
        ),
        ("No word is left to train on: loosen the `vocabulary` options.", "No word is left to train on."),
    ],
)
def test_messages_speak_of_the_screen(page, keyed, said, shown):
    page.route("**/v1/models/any", lambda route: route.fulfill(status=422, json={"detail": said}))
    page.goto(f"{keyed.url}/#/models/any")
    expect(page.get_by_role("alert")).to_have_text(shown)
