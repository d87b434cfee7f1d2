"""From a file to a better model and its exports, in a browser, with a key."""

import csv
import re

from playwright.sync_api import expect

from tests.harness.service import SAMPLE

TEXT = (
    "😀 The bank raised the interest rate on my loan, so the mortgage and the credit card debt cost more.\n"
    "We fished for trout from the muddy bank of the river, where the stream flows under the bridge."
)


def test_the_whole_journey(page, visit, keyed):
    visit(key="a-wrong-key")
    expect(page.get_by_role("alert")).to_contain_text("does not know that key")
    page.get_by_label("API key").fill(keyed.settings["write_keys"])
    press(page, "Continue")

    upload_and_train(page)
    first = re.search(r"model_\w+", page.url)[0]
    topic = rename_and_browse(page)
    tag_text(page)
    open_a_document(page, topic)
    second = retrain_and_compare(page, topic)
    download(page)

    options = keyed.api.json(f"/v1/models/{second}")["options"]
    asked = {each["name"]: each for each in options["regularizers"]}
    assert (asked["keep"]["model_id"], asked["keep"]["source_topics"]) == (first, [topic])
    assert len(asked["avoid"]["source_topics"]) == 1
    assert asked["seed_words"]["words"] == [["guitar", "song"]]
    assert sorted(asked["decorrelation"]["topics"]) == list(range(7))
    assert keyed.api.get(f"/v1/models/{second}/words/goal").status_code == 404


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def view(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()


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
    expect(page.get_by_role("table")).to_contain_text("model-written-001")
    page.get_by_text("Read it differently").click()
    page.get_by_label("Id column").select_option("none")
    press(page, "Read again")
    expect(page.get_by_role("columnheader", name="id", exact=True)).to_be_visible()
    page.get_by_label("Topics").fill("6")
    press(page, "Find topics")
    expect(page.get_by_role("article")).to_have_count(6)


def rename_and_browse(page):
    page.get_by_label("Find a topic").fill("loan")
    expect(page.get_by_role("article")).to_have_count(1)
    page.get_by_role("article").get_by_role("link").click()
    topic = int(page.url.rpartition("/")[2])
    expect(page.locator(".weights")).to_contain_text("loan")
    expect(page.get_by_role("blockquote")).to_have_count(4)
    page.get_by_text("Numbers").click()
    expect(page.get_by_role("table")).to_contain_text("2025-")
    press(page, "Rename")
    page.get_by_label("Label").fill("Money")
    press(page, "Save")
    expect(page.get_by_role("heading", name=f"{topic} Money")).to_be_visible()

    view(page, "Trends")
    page.get_by_role("combobox", name="By").select_option("section")
    expect(page.get_by_role("img", name="Topic shares by section")).to_be_visible()
    view(page, "Training")
    expect(page.get_by_role("img", name="Coherence")).to_be_visible()
    view(page, "Map")
    canvas = page.get_by_role("img", name="Map of the topics")
    find = """async (canvas, topic) => {
        while (!Chart.getChart(canvas)) await new Promise(requestAnimationFrame);
        const chart = Chart.getChart(canvas);
        const at = chart.data.datasets[0].data.findIndex((t) => t.index === topic);
        return chart.getDatasetMeta(0).data[at].getCenterPoint();
    }"""
    canvas.click(position=canvas.evaluate(find, topic))
    expect(page.get_by_role("heading", name=f"{topic} Money")).to_be_visible()
    return topic


def tag_text(page):
    view(page, "Tag text")
    press(page, "Try passages from the corpus")
    expect(page.locator("mark").first).to_be_visible()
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


def open_a_document(page, topic):
    view(page, "Documents")
    expect(page.get_by_role("listitem")).to_have_count(20)
    press(page, "Next")
    expect(page.get_by_role("listitem").first).not_to_contain_text("He missed two loan payments")
    page.get_by_label("Mostly about").select_option(str(topic))
    page.get_by_role("link", name="He missed two loan payments").click()
    expect(page.locator(".segment header")).to_contain_text("Money")


def retrain_and_compare(page, topic):
    view(page, "Topics")
    press(page, f"Topic {topic} is good")
    page.get_by_role("article").filter(has_text="river").get_by_role("button", name="is bad").click()
    page.reload()
    page.get_by_role("link", name="Retrain with 2 marks").click()
    page.get_by_label("Seed words").fill("unicorn")
    page.get_by_label("Stop words").fill("Goal")
    press(page, "Retrain and compare")
    expect(page.get_by_role("alert")).to_contain_text("unicorn")
    press(page, "Go back")
    expect(page.get_by_label("Stop words")).to_have_value("Goal")
    page.get_by_label("Seed words").fill("guitar, song\n")
    page.get_by_label("Topics").fill("7")
    press(page, "Retrain and compare")
    pairs = page.get_by_role("region", name="Matched topics").locator("tbody tr")
    expect(pairs).to_have_count(7)
    expect(pairs.first).to_contain_text("No match")
    expect(pairs.get_by_role("link", name=f"{topic} Money")).to_have_count(2)
    return re.search(r"model_\w+", page.url)[0]


def download(page):
    view(page, "Export")
    expect(page.locator("a[download]")).to_have_count(9)
    files = {}
    for link in page.locator("a[download]").all():
        with page.expect_download() as downloading:
            link.click()
        files[link.get_attribute("aria-label")] = downloading.value.path()
    assert all(file.stat().st_size > 1000 for file in files.values())
    rows = list(csv.DictReader(files["Documents as csv"].read_text().splitlines()))
    assert len(rows) == 132
    assert "Money" in rows[0].values()
