"""The dashboard by keyboard, on a narrow screen, with a read key, and with text that looks like markup."""

import csv
import io
import re

from playwright.sync_api import expect

from tests.front.browsing import press, show, tab_to, wait_until

MARKUP = '<img src=x onerror="alert(1)"><b id=injected>'
VIEWS = (
    *("topics", "topics?layout=tree&add=words&chosen=0", "topics?layout=map", "topics/0"),
    *("documents", "documents?layout=map", "tag", "review", "themes", "history"),
    *("summary", "impact", "trends", "doubts", "export"),
)


def test_the_keyboard_alone_marks_a_topic_and_reads_tags(page, visit, sample_model):
    visit(f"models/{sample_model['id']}/topics")
    good = page.get_by_role("button", name="is good").first
    tab_to(page, good)
    page.keyboard.press("Space")
    expect(good).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Space")
    expect(good).to_have_attribute("aria-pressed", "false")
    tab_to(page, page.get_by_role("link", name="Tag text"))
    page.keyboard.press("Enter")
    tab_to(page, page.get_by_label("Text to tag"))
    page.keyboard.insert_text(
        "The bank raised the rate on my loan.\nThe interest on the debt rose for the owl."
    )

    words, card = page.locator(".prose mark"), page.get_by_role("tooltip")
    tab_to(page, words.first)
    expect(card).to_contain_text(re.compile(r"^bank.*(loan|interest).*\d+%"))
    for key, word in [("ArrowDown", "interest"), ("ArrowRight", "debt"), ("Home", "bank"), ("End", "owl")]:
        page.keyboard.press(key)
        expect(card.locator("strong")).to_have_text(word)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="“owl” in the corpus")).to_be_visible()
    page.keyboard.press("Escape")
    expect(card).to_have_count(0)
    page.keyboard.press("Tab")
    expect(page.locator(".theta button").first).to_be_focused()


def test_the_keyboard_alone_reads_both_maps(page, visit, sample_model):
    model = f"models/{sample_model['id']}"
    visit(f"{model}/topics?layout=map")
    tab_to(page, page.locator(".circle", has_text="3"))
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("topics/3$"))
    show(page, f"{model}/documents?layout=map")
    tab_to(page, page.get_by_label("Map of the documents"))
    page.keyboard.press("ArrowRight")
    tab_to(page, page.get_by_role("link", name="Open document"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Document model-written-")).to_be_visible()


def test_arrow_keys_choose_a_topic_for_a_trend_without_adding_it(page, visit, sample_model):
    visit(f"models/{sample_model['id']}/trends?topic=0")
    tab_to(page, page.get_by_label("Another topic"))
    for key in ("ArrowDown", "ArrowDown", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile(r"\?topic=0&topic=2$"))


def test_a_chart_is_drawn_again_when_the_theme_changes(page, visit, sample_model):
    visit(f"models/{sample_model['id']}/trends")
    canvas = page.get_by_role("img", name="Topic shares").element_handle()
    in_the_pages_ink = "(canvas) => Chart.getChart(canvas)?.options.color === getComputedStyle(canvas).color"
    inks = {}
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        wait_until(page, in_the_pages_ink, canvas)
        inks[scheme] = canvas.evaluate("(canvas) => Chart.getChart(canvas).options.color")
    brightness = {scheme: sum(map(int, re.findall(r"\d+", ink)[:3])) for scheme, ink in inks.items()}
    assert brightness["dark"] > brightness["light"], inks


def test_each_view_fits_a_phone_and_has_its_own_title(page, visit, sample_model):
    page.set_viewport_size({"width": 340, "height": 700})
    visit()
    overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
    model = f"models/{sample_model['id']}"
    corpus = f"corpora/{sample_model['corpus_id']}"
    addresses = [f"{corpus}?source=pasted", f"{corpus}/changes", "", *(f"{model}/{view}" for view in VIEWS)]
    titles = {}
    for address in [*addresses, f"{model}/documents/model-written-001"]:
        show(page, address)
        assert page.evaluate(overflow) <= 0, address
        titles[address.partition("?")[0]] = page.title()
    assert len(set(titles.values())) == len(titles)
    page.locator(".prose mark").last.click()
    box = page.get_by_role("tooltip").bounding_box()
    assert 0 <= box["x"] <= 340 - box["width"]


def test_an_imported_model_has_the_views_that_need_no_corpus(page, visit, keyed, sample_model):
    file = keyed.api.get(f"/v1/models/{sample_model['id']}/exports/model").content
    model = f"models/{keyed.api.post('/v1/models/import', content=file).json()['id']}"
    visit(model)
    expect(page.locator(".tabs b, .pills a")).to_have_text(
        ["Explore", "Check", "Take away", "Topics", "Tag text"]
    )
    for view in (*VIEWS, f"history?other={sample_model['id']}"):
        show(page, f"{model}/{view}")
    expect(page.get_by_role("heading", name="6 of 6 topics are the same")).to_be_visible()


def test_a_read_key_sees_nothing_that_writes(page, visit, keyed, sample_model):
    writing = re.compile(
        r"^(Rename|Delete|Find topics|Read again|Find the documents|Merge|Split|Remove|Add (a|it|the)"
        r"|Move|Undo|Train|Look for|Write|Topic \d+ is|A Apply)"
    )
    model = f"models/{sample_model['id']}"
    visit(key=keyed.settings["read_keys"])
    expect(page.get_by_text("Read only")).to_be_visible()
    addresses = [f"{model}/{view}" for view in (*VIEWS, "documents/model-written-001")]
    for address in [f"corpora/{sample_model['corpus_id']}", "", *addresses]:
        show(page, address)
        assert page.get_by_role("button", name=writing).all_inner_texts() == [], address
        assert page.locator("[type=file], [aria-label^=Choose], fieldset:enabled").count() == 0, address


def test_changing_the_key_can_be_cancelled_and_signing_out_forgets_it(page, visit):
    visit()
    press(page, "Change key")
    press(page, "Cancel")
    press(page, "Sign out")
    page.reload()
    expect(page.get_by_label("API key")).to_be_visible()
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)


def test_markup_in_files_labels_and_addresses_stays_text(page, visit, keyed, pets_and_finance):
    table = io.StringIO()
    rows = [(f"{MARKUP}/?#%{n}", f"{it['text']} {MARKUP}", MARKUP) for n, it in enumerate(pets_and_finance)]
    csv.writer(table).writerows([("id", "text", MARKUP), *rows])
    upload = keyed.api.post("/v1/corpora", params={"filename": f"{MARKUP}.csv"}, content=table.getvalue())
    corpus = keyed.api.finish(upload.json())
    model = f"models/{keyed.api.train(corpus, topics=2, name=MARKUP, encoder='none')}"
    keyed.api.patch(f"/v1/{model}/topics/0", json={"label": MARKUP}).raise_for_status()

    visit(f"models/{MARKUP}")
    expect(page.get_by_role("alert")).to_have_text("There is no such model. It may have been deleted.")
    for address in ["", f"corpora/{corpus}", *(f"{model}/{view}" for view in VIEWS), f"{model}/documents"]:
        show(page, address)
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("main img, #injected").count() == 0, address
    page.locator(".documents li > a").first.click()
    expect(page.get_by_role("heading", name=f"Document {rows[0][0]}")).to_be_visible()
    expect(page.locator(".prose")).to_have_text(rows[0][1])
    refusal = "() => { try { document.body.innerHTML = '<b>' } catch (error) { return error.message } }"
    assert "TrustedHTML" in page.evaluate(refusal)


def test_the_api_page_needs_no_network(page, keyed):
    page.goto(f"{keyed.url}/docs")
    expect(page.locator(".opblock-summary-path", has_text="/v1/models/{model_id}/theta")).to_be_visible()
