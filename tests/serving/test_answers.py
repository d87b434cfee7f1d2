"""Fields, impact, marked trends and the report, on reviews where finance is disliked and growing."""

import random
from html.parser import HTMLParser
from statistics import mean

import pytest

from tests.conftest import FINANCE, PETS
from tests.harness.service import SAMPLE

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(1)>{{7*7}}"
CHANNEL = '<i>"channel"</i>'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(html.decode())
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def reviews():
    chance, rows = random.Random(0), []
    for number in range(240):
        month = number % 12 + 1
        about_money = chance.random() < month / 13
        meta = {
            "rating": chance.choice(["1", "2", "3"] if about_money else ["7", "9", "10"]),
            CHANNEL: "phone" if about_money and number % 5 else "<b>mail",
            "date": f"2024-{month:02}-15",
        }
        rows.append(
            {"text": " ".join(chance.sample((FINANCE if about_money else PETS)[:5], 4)), "meta": meta}
        )
    return [*rows, {"text": "", "meta": {"rating": "9"}}, {"text": MARKUP, "meta": {"rating": "n/a"}}]


@pytest.fixture(scope="module")
def query(api, model, reviews):
    query = {"corpus_id": api.upload(reviews, date_column="meta.date")}
    api.finish(model.json("taggings", query))
    return query


@pytest.mark.both_databases
def test_fields_have_kinds_and_numbers_go_by_value(model, query):
    rating, channel, _ = model.json("fields", **query)["items"]
    ratings = ["1", "2", "3", "7", "9", "10", "n/a"]
    assert rating.pop("type").items() >= {"kind": "rating", "scale": [1, 10]}.items()
    assert rating == {"name": "rating", "kind": "numeric", "documents": 242, "values": ratings}
    assert (channel["kind"], channel["documents"]) == ("categorical", 240)
    assert [item["value"] for item in model.json("shares", field="rating", **query)["items"]] == ratings
    by_category = model.json("impact", field="rating", kind="categorical", **query)
    assert [item["value"] for item in by_category["overall"]] == ratings


def test_the_impact_of_a_number_is_that_of_each_topics_documents(model, query, reviews, pets, finance):
    impact = model.json("impact", field="rating", **query)
    ratings = [int(review["meta"]["rating"]) for review in reviews[:-1]]
    low, item = [rating for rating in ratings if rating < 5], impact["items"][finance]
    assert (impact["overall"], item["mean"]) == pytest.approx((mean(ratings), mean(low)))
    assert item["effect"] == pytest.approx(mean(ratings) - mean(rating for rating in ratings if rating > 5))
    assert item["mean"] - 0.2 < item["low"] < item["mean"] < item["high"] < item["mean"] + 0.2
    assert (item["documents"], item["direction"], impact["items"][pets]["direction"]) == (
        len(low),
        "below",
        "above",
    )
    assert (impact["missing"], impact["no_topic"]["documents"], impact["no_topic"]["low"]) == (1, 1, None)


@pytest.mark.both_databases
def test_the_impact_of_a_category_shows_where_a_topic_is_over_and_under_represented(
    model, query, pets, finance
):
    items = model.json("impact", field=CHANNEL, **query)["items"]
    phone = {item["index"]: cell for item in items for cell in item["values"] if cell["value"] == "phone"}
    assert (phone[pets]["documents"], phone[pets]["direction"], phone[finance]["direction"]) == (
        0,
        "below",
        "above",
    )
    assert phone[finance]["low"] < 0.8 < phone[finance]["high"]


def test_impact_with_no_documents_or_no_numbers(api, model, query, refused):
    nothing = model.json("impact", field="rating", contains="unicorn", **query)
    assert (nothing["overall"], [item["mean"] for item in nothing["items"]]) == (None, [None, None])
    assert model.json("impact", field=CHANNEL, contains="unicorn", **query)["overall"] == []
    refused(
        api.get(model / "impact", params=query | {"field": CHANNEL, "kind": "numeric"}), 422, "no numbers"
    )
    refused(api.get(model / "impact", params=query | {"field": "stars"}), 422, "'stars'", "'rating'")


@pytest.mark.both_databases
def test_trends_mark_what_rises_and_falls(model, query, pets, finance):
    trends = model.json("trends", period="month", **query)
    assert [trends["topics"][topic]["direction"] for topic in (finance, pets)] == ["rising", "falling"]
    assert trends["topics"][finance]["earlier"] < 0.5 < trends["topics"][finance]["later"]
    assert trends["middle"] == "2024-07-01"


def test_the_report_tells_the_findings_with_real_quotes(model, query, reviews, finance):
    text, label = (
        Page(model.download("exports/report", **query)).text,
        model.json(f"topics/{finance}")["label"],
    )
    low = model.json("impact", field="rating", **query)["items"][finance]["mean"]
    for finding in (
        "242 documents",
        f"Lower rating {label} {low:.2f}",
        f"Rising {label} from",
        "2 of the documents",
    ):
        assert finding in text
    assert len({review["text"] for review in reviews[:240] if review["text"] in text}) == 6


@pytest.mark.both_databases
def test_the_report_needs_nothing_else_and_users_text_stays_text(model, query):
    page = Page(model.download("exports/report", **query))
    assert [text for text in (MARKUP, CHANNEL, "<b>mail") if text not in page.text] == []
    assert not page.tags & {"script", "img", "i", "link"}
    assert {address[0] for address in page.addresses} == {"#"}


def test_the_report_takes_fields_and_filters(model, query):
    text = Page(model.download("exports/report", field=CHANNEL, date_from="2024-12-01", **query)).text
    assert ("20 documents" in text, "from 2024-12-01" in text, "rating" in text) == (True, True, False)
    assert "No document passes" in Page(model.download("exports/report", contains="unicorn", **query)).text


def test_the_report_sizes_topics_as_the_list_does_and_leaves_out_empty_ones(model, wide):
    for each, measure, form in (model, "documents", ".0%"), (wide, "text", ".1%"):
        used = [topic for topic in each.json("topics")["items"] if topic["size"]]
        largest, text = max(used, key=lambda topic: topic["size"]), Page(each.download("exports/report")).text
        assert f"40 documents {len(used)} topics" in text
        assert f"{largest['label']} {largest['size']:{form}} of the {measure}" in text


def test_the_report_says_how_far_to_trust_it_and_nothing_of_the_model(model):
    verdict, text = model.json("quality")["verdict"], Page(model.download("exports/report")).text
    assert f"How far to trust it {verdict['level'].capitalize()}" in text
    assert verdict["next_step"] not in text
    assert "model" not in text.rpartition("}")[2]


def test_the_reports_quotes_name_their_source_and_mask_contact_details(api, train):
    contacts = "ann@example.com, +44 20 7946 0958"
    documents = [
        {
            "id": f"{words[0]}-{n}",
            "text": f"{' '.join(words[n % 2 :])}: {contacts}",
            "meta": {"by": f"{n % 2}@example.com"},
        }
        for words in (PETS, FINANCE)
        for n in range(20)
    ]
    documents[0]["id"] = "bob@example.com"
    model = train(api.upload(documents, filename="Feedback Q3.json"), topics=2, encoder="none")
    text = Page(model.download("exports/report", field="by", meta="by=0@example.com")).text
    assert "cat dog pet fur paw bank: [email], [number] Document [email] by: [email]" in text
    assert "Document loan-0" in text
    assert [each for each in ("example.com", "7946", ".json") if each in text] == []
    assert "Feedback Q3" in text


def test_the_report_groups_many_topics_into_themes(api, train):
    model = train(api.upload(SAMPLE), topics=12, passes=3, encoder="none")
    text = Page(model.download("exports/report")).text
    used = {item["index"] for item in model.json("sizes")["items"] if item["documents"]}
    themes = [
        theme for theme in model.json("hierarchy")["themes"] if len(used.intersection(theme["topics"])) > 1
    ]
    assert themes
    assert [theme for theme in themes if f"Theme: {theme['label']}" not in text] == []


def test_the_report_leaves_out_a_removed_topic(api, model, pets, finance):
    edited = api.finish(model.json("edits", {"edits": [{"op": "remove", "topic": pets}]}))
    page = Page(api.get(f"/v1/models/{edited}/exports/report").raise_for_status().content)
    assert "40 documents 1 topic " in page.text
    assert (f"#topic-{pets}" in page.addresses, f"#topic-{finance}" in page.addresses) == (False, True)
