"""Bringing files to the dashboard: a choice is never passed over, and nothing is lost."""

import io
import re

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.front.browsing import open_id, press, show, text_file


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


def test_a_training_outlasts_the_page_that_ordered_it_with_another_column(page, visit, keyed, workbook):
    visit(f"corpora/{workbook}?text_column=answer&topics=2&name=left at once")
    page.route("**/v1/jobs/*", lambda route: route.abort())
    with page.expect_response("**/v1/models") as ordered:
        press(page, "Find topics")
    accepted = ordered.value.json()
    page.goto("about:blank")
    model = keyed.api.json(f"/v1/models/{keyed.api.finish(accepted)}")
    assert keyed.api.json(f"/v1/corpora/{model['corpus_id']}")["read_as"]["text_column"] == "answer"


def test_enter_in_a_reading_field_reads_again_and_trains_nothing(page, visit, keyed, workbook):
    visit(f"corpora/{workbook}?text_column=answer")
    page.get_by_label("Header row").fill("1")
    page.keyboard.press("Enter")
    expect(page.get_by_text("This is the new reading")).to_be_visible()
    assert open_id(page) != workbook
    assert keyed.api.json("/v1/models", corpus_id=open_id(page))["items"] == []


def test_a_corpus_is_renamed_and_found_by_its_words(page, visit, keyed):
    visit(f"corpora/{keyed.api.upload(['a cat sat here'])}")
    press(page, "Rename the corpus")
    page.get_by_label("Name of the corpus").fill("Écho reviews Q3.xlsx")
    press(page, "Save")
    expect(page.get_by_role("heading", name="Écho reviews Q3.xlsx")).to_be_visible()
    show(page, "")
    found = page.get_by_role("list", name="Corpora").get_by_role("link")
    for search, names in [("q3 echo", ["Écho reviews Q3.xlsx"]), ("echo q4", [])]:
        page.get_by_label("Find a model or a corpus").fill(search)
        expect(found).to_have_text(names)


def test_a_corpus_takes_the_next_file_and_erases_a_persons_documents(page, visit, keyed, pets_and_finance):
    rows = [
        f"{n},{each['text']},{'ann' if n < 3 else 'bob'}@example.com"
        for n, each in enumerate(pets_and_finance)
    ]
    first, later = ("\n".join(["id,text,author", *part]) for part in (rows[:30], rows[25:]))
    corpus = keyed.api.finish(keyed.api.post("/v1/corpora?filename=first.csv", content=first).json())
    model = f"models/{keyed.api.train(corpus, topics=2, encoder='none')}"
    visit(model)
    page.get_by_role("link", name="Add or erase documents").click()
    for name, text in [("wrong.csv", "id,remark\n77,a cat"), ("later.csv", later)]:
        page.get_by_label("Drop the next file").set_input_files(text_file(name, text))
    expect(page.get_by_role("alert")).to_contain_text("Nothing of wrong.csv was added")
    expect(page.get_by_text("later.csv: 10 documents added and 5 already there")).to_be_visible()

    page.get_by_label("Find them by").select_option("author")
    for author, title in [("ann", "No document matches"), ("Ann@example.com", "Erase 3 documents?")]:
        page.keyboard.press("Escape")
        page.get_by_label("Ids or values to erase").fill(author)
        press(page, "Find the documents")
        expect(page.get_by_role("dialog", name=title)).to_be_visible()
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_contain_text(["0", "1", "2"])
    press(page, "Erase for good")
    expect(page.get_by_role("list", name="Models")).to_contain_text("37 documents")
    page.reload()
    expect(page.get_by_text("3 documents erased")).to_be_visible()
    assert "example.com" not in page.url + page.evaluate("JSON.stringify(history.state)")
    show(page, model)
    expect(page.locator(".facts")).to_have_text("Documents37")


def test_a_failed_reading_leaves_the_corpus_and_the_choices(page, visit, keyed, workbook):
    visit(f"corpora/{workbook}")
    expect(page.get_by_text("Set “Sheet” for another")).to_be_visible()
    page.get_by_label("Text column").select_option("answer")
    page.get_by_label("Sheet").select_option("New")
    page.get_by_role("textbox", name="Name").fill("never trained")
    press(page, "Find topics")
    expect(page.get_by_role("alert")).to_contain_text("Check “Text column” below")
    assert keyed.api.json("/v1/models", name="never trained")["items"] == []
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
    expect(page.get_by_label("Scale of score")).to_have_value("1 to 4")
    expect(page.get_by_text("was taken to mean no answer")).to_be_hidden()
    page.get_by_label("Scale of score").fill("0-10")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Scale of score")).to_have_value("0 to 10")
    press(page, "Confirm the kind of x")
    expect(page.get_by_text("it may be a code")).to_be_hidden()
    page.get_by_label("Kind of x", exact=True).select_option("category")
    expect(page.get_by_label("No answer in x")).to_be_hidden()
    types = keyed.api.json(f"/v1/corpora/{corpus}")["read_as"]["column_types"]
    assert types["score"]["scale"] == [0, 10]
    assert (types["score"]["missing"], types["x"]["kind"]) == ([-1, 5], "category")


def test_the_date_column_says_how_it_is_corrected(page, visit, keyed):
    corpus = keyed.api.post("/v1/corpora", content="text,date\na cat sat here,2024-03-01\n").json()
    visit(f"corpora/{keyed.api.finish(corpus)}")
    expect(page.get_by_label("Column types")).to_contain_text(re.compile("Read it differently.*Date column"))
    page.get_by_text("Read it differently", exact=True).click()
    page.get_by_label("Date column").select_option("none")
    press(page, "Read again")
    expect(page.get_by_label("Kind of date", exact=True)).to_be_enabled()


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
