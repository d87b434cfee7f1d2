"""From a topic's complaints to their mentions, and finding, filtering, sorting and moving documents."""

import json
import random
import re

import pytest
from playwright.sync_api import expect

from tests.front.browsing import card, new_model, open_id, press, show, wait_until
from tests.mentions.conftest import SUBJECTS

ODD_TEXTS = {
    "empty": "",
    "pleased": "Very pleased",
    "declines": "No comment",
    "escaped": "The caf&eacute; said &#34;it&#146;s free&#34; &amp; &lt;b&gt;fast.<br />The wifi was slow.",
}


@pytest.fixture(scope="module")
def hotel(keyed):
    """A model by clause of model-written reviews, which have 13 columns."""
    draw, rows = random.Random(0), []
    for number in range(120):
        said = [
            (SUBJECTS[subject], draw.choice([1, 2])) for subject in draw.sample(["staff", "wifi", "bed"], 2)
        ]
        text = " ".join(f"{draw.choice(words[0])} {draw.choice(words[side])}." for words, side in said)
        row = {"id": f"{number}", "text": text, "rating": 1 + number % 5, "guest": f"Guest {number:03}"}
        row |= {
            "price": 40.5 + number,
            "a=b": "xy"[number % 2],
            "date": f"2024-0{1 + number % 3 if number else 5}-15",
        }
        row["tags"] = ["new", "sale"][: 1 + number % 2]
        rows.append(row | {f"note {letter}": letter for letter in "cdefghi"})
    rows += [{"id": id, "text": text} for id, text in ODD_TEXTS.items()]
    upload = keyed.api.post("/v1/corpora", files={"file": ("hotel.json", json.dumps(rows))})
    return (
        f"models/{keyed.api.train(keyed.api.finish(upload.json()), topics=3, unit='clause', sentiment=True)}"
    )


def rows_of(page):
    return page.locator(".documents > li")


def test_a_cards_complaints_lead_to_their_mentions_in_the_text(page, visit, hotel):
    visit(f"{hotel}/topics")
    card(page, "staff").get_by_role("heading").get_by_role("link").click()
    expect(page.get_by_label("Praise").get_by_role("blockquote").first).to_contain_text("staff")
    expect(page.locator(".description")).to_contain_text("staff")
    total = page.get_by_label("Complaints").get_by_role("link").first.inner_text()
    page.go_back()
    card(page, "staff").get_by_role("link", name=f"{total.split()[0]} complain").click()
    expect(page.get_by_role("status").first).to_contain_text(f"{total} with a complaint about staff")
    complaint = re.compile(f"^[^.]*staff ({'|'.join(SUBJECTS['staff'][2])})\\.$")
    expect(page.locator("mark.mention.negative")).to_have_text([complaint] * 20)
    rows_of(page).first.get_by_role("link").first.click()
    expect(page.locator(".passage")).to_have_text(complaint)
    expect(page.locator(".segment:has(.passage) header")).to_contain_text("Complaint")
    expect(page.get_by_label("Its columns").get_by_role("term")).to_have_count(13)

    show(page, f"{hotel}/tag?text=The bed was very comfortable, but the wifi kept dropping.")
    expect(page.locator(".segment header")).to_have_text(
        [re.compile("bed.*Praise"), re.compile("wifi.*Complaint")]
    )


def test_documents_say_why_they_have_no_topic_and_show_no_entities(page, visit, hotel):
    visit(hotel)
    page.locator(".facts div", has_text="3 of them; 1 gave no answer").get_by_role("link").click()
    reasons = ["empty", "no telling words", "no answer"]
    expect(page.locator(".said")).to_have_text([f"No topic: {reason}" for reason in reasons])
    expect(page.get_by_role("checkbox")).to_have_count(1)
    page.get_by_label("Topic", exact=True).select_option("no_answer")
    expect(rows_of(page)).to_have_count(1)
    rows_of(page).get_by_role("link").click()
    expect(page.get_by_role("status").first).to_contain_text("declines to answer")
    show(page, f"{hotel}/tag?text=Zebras graze.")
    expect(page.get_by_role("status").first).to_contain_text(
        re.compile(r"its fit is \d+%, and a topic needs 50%")
    )
    show(page, f"{hotel}/documents/pleased")
    expect(page.get_by_role("status").first).to_contain_text("no word that tells a subject")
    for address in "documents/escaped", "documents?search=free&match=exact":
        show(page, f"{hotel}/{address}")
        expect(page.locator(".prose, .excerpt").first).to_contain_text('The café said "it’s free" & <b>fast.')


def test_search_finds_what_is_there_and_marks_it(page, visit, hotel):
    visit(f"{hotel}/documents?search=very pleased")
    expect(rows_of(page).first.locator("mark")).to_have_text("Very pleased")
    page.get_by_label("Search").fill("xqzvk")
    expect(page.get_by_text("No document matches.")).to_be_visible()
    page.get_by_label("Search").fill('"kept dropping"')
    expect(page.get_by_role("status").first).to_have_text(re.compile(r"^\d+ documents"))
    count = int(page.get_by_role("status").first.inner_text().split()[0])
    expect(page.locator("mark.match")).to_have_text(["kept dropping"] * count)
    page.get_by_label("Search").fill('sleep "kept dropping"')
    expect(page.get_by_role("status").first).to_contain_text(f"The {count} closest documents")
    press(page, "Map")
    expect(page.locator(".plane circle")).to_have_count(count)


def test_lists_are_filtered_by_several_columns_and_sorted(page, visit, hotel):
    visit(f"{hotel}/documents")
    column, total = page.get_by_label("Filter by a column"), page.get_by_role("status").first
    column.select_option("rating")
    press(page, "1")
    press(page, "2")
    expect(total).to_have_text("48 documents")
    column.select_option("a=b")
    press(page, "y")
    expect(total).to_have_text("24 documents")
    column.select_option("price")
    page.get_by_label("At most").fill("100")
    press(page, "Add the range")
    page.get_by_label("Order").select_option("-price")
    expect(rows_of(page).first).to_contain_text("55 · 2024-02-15 · rating: 1 · a=b: y · price: 95.5")
    press(page, "price: up to 100 ×")
    column.select_option("guest")
    page.get_by_label("Find a value").fill("111")
    press(page, "Guest 111")
    page.reload()
    expect(rows_of(page)).to_have_text([re.compile("^111 · .* rating: 2")])

    show(page, f"{hotel}/impact?field=a%3Db")
    page.locator(".intervals li").first.get_by_role("link", name="documents").click()
    expect(rows_of(page).first).to_contain_text("a=b: x")


def test_trends_leave_out_a_thin_month_and_put_prices_in_ranges(page, visit, hotel):
    visit(f"{hotel}/trends?period=month")
    expect(page.get_by_text("Not drawn: 1 month with under 4 of them.")).to_be_visible()
    page.get_by_text("Numbers").click()
    page.get_by_role("link", name="2024-05").click()
    expect(rows_of(page)).to_have_count(1)
    page.go_back()
    page.get_by_role("combobox", name="By").select_option("price")
    expect(page.locator("tbody tr")).to_have_count(12)
    page.get_by_role("row", name="50 to under 60").get_by_role("link").first.click()
    expect(rows_of(page)).to_have_count(10)


def test_a_list_in_a_cell_reads_as_its_items(page, visit, hotel):
    visit(f"{hotel}/impact?field=tags")
    page.get_by_label("Value").select_option(label="new; sale")
    expect(page.get_by_role("heading", name="Documents whose tags is “new; sale”")).to_be_visible()
    show(page, f"{hotel}/trends?by=tags")
    page.get_by_role("row", name="new; sale").get_by_role("link", name="60", exact=True).click()
    expect(page.get_by_label("Filters by column")).to_contain_text("tags: new; sale")
    expect(page.get_by_role("status").first).to_have_text("60 documents")


def test_back_returns_to_the_place_on_each_map(page, visit, hotel):
    page.set_viewport_size({"width": 390, "height": 200})
    visit(f"{hotel}/topics?layout=map")
    circle = page.locator(".circle").last
    expect(circle).to_be_visible()
    # Without the map, the list under it would stand at this place.
    page.locator(".plane").evaluate("(plane) => scrollBy(0, Math.round(plane.getBoundingClientRect().top))")
    scroll = page.evaluate("scrollY")
    circle.dispatch_event("click")
    expect(page.get_by_role("blockquote").first).to_be_visible()
    page.go_back()
    expect(circle).to_be_visible()
    wait_until(page, "(scroll) => scrollY === scroll", scroll)

    show(page, f"{hotel}/documents?layout=map")
    page.locator(".plane").click()
    chosen = page.get_by_role("link", name="Open document")
    name = chosen.inner_text()
    chosen.click()
    expect(page.locator(".prose").first).to_be_visible()
    page.mouse.move(0, 0)
    page.go_back()
    expect(chosen).to_have_text(name)


def test_a_marked_mention_or_a_whole_document_is_moved(page, visit, hotel):
    def move(button, topic):
        button.click()
        page.get_by_label("Find the topic").fill(topic)
        with new_model(page, topic):
            page.keyboard.press("Enter")

    visit(f"{hotel}/documents?search=free&match=exact")
    topic = rows_of(page).locator(".topic", has_text="wifi").locator(".badge").inner_text()
    page.get_by_label("Topic", exact=True).select_option(topic)
    expect(page.locator("mark.mention")).to_have_text("The wifi was slow.")
    move(rows_of(page).get_by_role("button", name="Move"), "bed")
    expect(page.get_by_text("No document matches.")).to_be_visible()
    show(page, f"models/{open_id(page)}/documents/escaped")
    wifi = page.locator(".segment", has_text="The wifi was slow.")
    expect(wifi.locator("header")).to_contain_text("bed")
    move(wifi.get_by_role("button", name="Move"), "staff")
    expect(wifi.locator("header")).to_contain_text("staff")
    show(page, f"models/{open_id(page)}/documents/pleased")
    move(page.get_by_role("button", name="Move to another topic"), "staff")
    expect(page.get_by_label("What it mentions")).to_contain_text("staff")


def test_ticked_documents_move_their_marked_mentions_together(page, visit, keyed, hotel):
    def topics_in(model, id):
        return [mention["topic"] for mention in keyed.api.json(f"/v1/{model}/documents/{id}")["mentions"]]

    labels = [topic["label"] for topic in keyed.api.json(f"/v1/{hotel}/topics")["items"]]
    wifi, bed = (next(at for at, label in enumerate(labels) if word in label) for word in ("wifi", "bed"))
    visit(f"{hotel}/documents?mentions={wifi}&search=staff&match=exact")
    ids = []
    for at in range(2):
        rows_of(page).nth(at).get_by_role("checkbox").check()
        ids.append(rows_of(page).nth(at).locator("bdi").first.inner_text())
    press(page.get_by_role("group", name="2 documents chosen"), "Move to a topic")
    page.get_by_label("Find the topic").fill("bed")
    with new_model(page, "bed"):
        page.keyboard.press("Enter")
        expect(page.get_by_role("dialog")).to_contain_text("Give 2 mentions to")
    expect(page.get_by_role("group", name="documents chosen")).to_have_count(0)
    for id in ids:
        moved = [bed if topic == wifi else topic for topic in topics_in(hotel, id)]
        assert topics_in(f"models/{open_id(page)}", id) == moved
