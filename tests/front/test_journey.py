"""From a file to a corrected model and its report, in a browser."""

import csv
import re

from playwright.sync_api import expect

from tests.front.browsing import card, new_model, open_id, press, text_file, view
from tests.harness.service import SAMPLE

TEXT = (
    "😀 The bank raised the interest rate on my loan, so the mortgage and the credit card debt cost more.\n"
    "We fished for trout from the muddy bank of the river, where the stream flows under the bridge."
)
BAKING = [
    f"{how} the {what} dough with flour, butter and yeast, then bake it in a hot oven."
    for how in ("Knead", "Mix", "Fold", "Prepare", "Shape")
    for what in ("bread", "pastry", "pizza", "bun", "cake", "biscuit")
]


def test_the_whole_journey(page, visit, keyed):
    visit(key="a-wrong-key")
    expect(page.get_by_role("alert")).to_contain_text("does not know that key")
    page.get_by_label("API key").fill(keyed.settings["write_keys"])
    press(page, "Continue")

    upload_and_train(page)
    money = rename_and_browse(page)
    tag_text(page)
    explain(page)
    merge_and_undo(page, money)
    remove_and_add(page)
    adopt_a_theme(page)
    train_again(page, money)
    assert keyed.api.json(f"/v1/models/{open_id(page)}")["seeds"] == [["guitar", "song"]]
    assert keyed.api.get(f"/v1/models/{open_id(page)}/words/goal").status_code == 404
    download(page)
    find_and_delete(page)


def drop(page, target, file):
    """Drag a file in from outside the browser, which Playwright itself cannot do."""
    box, devtools = target.bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(file)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send(
            "Input.dispatchDragEvent", {"type": step, "x": box["x"] + 50, "y": box["y"] + 50, "data": data}
        )


def upload_and_train(page):
    drop(page, page.get_by_label("Drop a file here"), SAMPLE)
    expect(page.get_by_role("heading", name="132 documents read")).to_be_visible()
    expect(page.locator(".facts")).to_contain_text("Id columnid")
    expect(page.get_by_role("region", name="The first documents")).to_contain_text("model-written-001")
    page.get_by_label("Topics").fill("6")
    press(page, "Find topics")
    expect(page.locator(".ranking").first.get_by_role("listitem").first).to_be_visible()
    view(page, "Explore")
    expect(page.get_by_role("article")).to_have_count(6)
    expect(page.get_by_label("Verdict")).to_contain_text("topics are clear")


def rename_and_browse(page):
    page.get_by_label("Find a topic").fill("loan")
    expect(page.get_by_role("article")).to_have_count(1)
    page.get_by_role("article").get_by_role("link").click()
    topic = int(page.url.rpartition("/")[2])
    expect(page.locator(".weights").last).to_contain_text("loan")
    expect(page.get_by_role("blockquote")).to_have_count(4)
    page.get_by_text("Numbers").click()
    expect(page.get_by_role("table")).to_contain_text("2025-")
    press(page, "Rename the topic")
    page.get_by_label("Name of the topic").fill("Money")
    press(page, "Save")
    expect(page.get_by_role("heading", name=f"{topic} Money")).to_be_visible()

    page.get_by_role("link", name=re.compile(r"Its \d+ documents")).click()
    expect(page.locator(".documents .topic")).to_have_text([f"{topic} Money"] * 20)
    page.get_by_label("Search").fill("missed payments")
    expect(page.get_by_role("listitem").first).to_contain_text("He missed two loan payments")
    view(page, "Topics")
    page.get_by_label("Find a topic").clear()
    press(page, "Map")
    expect(page.locator(".circle", has_text="Money")).to_be_visible()
    return topic


def tag_text(page):
    view(page, "Explore", "Tag text")
    page.get_by_label("Text to tag").fill(TEXT)
    expect(page.locator(".prose")).to_have_text(TEXT.splitlines())
    expect(page.locator(".segment header").first).to_contain_text("Money")
    loan, river = page.locator("mark", has_text=re.compile("^bank$")).all()
    best = page.get_by_role("tooltip").locator(".share").first
    loan.hover()
    expect(best).to_contain_text("Money")
    river.hover()
    expect(best).to_contain_text("river")
    river.click()
    expect(page.locator(".senses mark").nth(1)).to_contain_text("bank")
    page.locator(".theta").get_by_role("button", name="Money").click()
    expect(river).to_contain_class("faded")
    expect(loan).not_to_contain_class("faded")


def explain(page):
    view(page, "Answer", "Other columns")
    page.get_by_role("combobox", name="Value").select_option("money")
    expect(page.locator(".intervals .above")).to_have_text([re.compile("Money")])


def merge_and_undo(page, money):
    view(page, "Explore")
    press(page, "Tree")
    expect(page.locator(".theme .leaf")).to_have_count(6)
    press(page, "Cards")
    for word in ("guitar", "Money"):
        card(page, word).get_by_role("checkbox").check()
    with new_model(page, "merged"):
        press(page, "Merge")
    expect(page.get_by_role("article")).to_have_count(5)
    expect(card(page, "Just merged")).to_contain_text(f"{money} Money")
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Undone: this is the model as it was before")).to_be_visible()
    expect(page.get_by_role("article")).to_have_count(6)


def remove_and_add(page):
    card(page, "guitar").get_by_role("checkbox").check()
    with new_model(page, "removed"):
        press(page, "Remove")
    press(page, "Add a topic")
    words = page.get_by_role("textbox", name="Words")
    words.fill("unicorn, zeppelin")
    press(page, "Add the topic")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("unicorn")
    press(page.get_by_role("dialog"), "Cancel")
    expect(words).to_have_value("unicorn, zeppelin")
    words.fill("guitar, melody, song")
    page.get_by_label("Label").fill("Music")
    with new_model(page, "Music"):
        press(page, "Add the topic")
    expect(card(page, "Just added")).to_contain_text("guitar")


def adopt_a_theme(page):
    view(page, "Check", "New themes")
    page.get_by_label("drop a later file").set_input_files(text_file("later.txt", "\n".join(BAKING)))
    with new_model(page, "added"):
        press(card(page, "dough"), "Add it as a topic")


def train_again(page, money):
    view(page, "Explore")
    press(page, f"Topic {money} is good")
    page.get_by_role("link", name="Train again with 1 mark").click()
    page.get_by_label("Seed words").fill("guitar, song\n")
    page.get_by_label("Stop words").fill("Goal")
    expect(page.get_by_text("Saved")).to_have_count(2)
    page.evaluate("localStorage.clear()")
    page.reload()
    expect(page.get_by_label("Stop words")).to_have_value("Goal")
    expect(page.get_by_label("Marked good")).to_contain_text("Money")
    press(page, "Train again")
    pairs = page.get_by_role("list", name="Matched topics").get_by_role("listitem")
    expect(pairs.get_by_role("link", name=f"{money} Money")).to_have_count(2)
    expect(page.locator(".steps li b:first-child")).to_have_text(
        ["Trained", *["Edited"] * 3, "Trained again"]
    )


def download(page):
    press(page, "Rename the model")
    page.get_by_label("Name of the model").fill("Corrected")
    press(page, "Save")
    expect(page.get_by_role("heading", name="Corrected")).to_be_visible()
    view(page, "Take away")
    assert "Money" in saved(page, "Download the report", "Corrected-report.html")
    rows = list(csv.DictReader(saved(page, "Documents as csv", "Corrected-documents.csv").splitlines()))
    assert len(rows) == 132
    assert "Money" in rows[0].values()
    assert any(re.fullmatch(r"topic_\d+: Money", column) for column in rows[0])
    # Chromium drops the eleventh download of a second, so for the rest the answer has to do.
    expect(page.locator(".card button")).to_have_count(15)
    for button in page.locator(".card button").all():
        with page.expect_response(re.compile("/exports/|/phi")) as answer:
            button.click()
        assert answer.value.headers["content-disposition"].startswith('attachment; filename="Corrected')


def saved(page, button, name):
    """The text of the file that a button downloads, which must have this name."""
    with page.expect_download() as downloading:
        press(page, button)
    assert downloading.value.suggested_filename == name
    return downloading.value.path().read_text()


def find_and_delete(page):
    page.get_by_role("link", name="contopic").first.click()
    page.get_by_label("Find a model").fill("correct")
    found = page.get_by_role("list", name="Models").get_by_role("listitem")
    expect(found).to_have_text([re.compile("sample.csv · 132 documents · column “text”Trained again from")])
    found.get_by_role("link").click()
    press(page, "Delete Corrected")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("2 labels that you gave.*documents stay"))
    press(page, "Delete")
    expect(page.get_by_text("That version of “Corrected” was deleted")).to_be_visible()
    page.get_by_role("link", name="Open it").click()
    expect(page.get_by_role("heading", name="sample.csv")).to_be_visible()
