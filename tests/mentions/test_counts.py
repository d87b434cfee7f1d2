"""Every answer about stored documents counts those that mention a topic."""

import csv
import io
import re
import subprocess
import sys

import pytest

from client.contopic_client import Client


@pytest.fixture(scope="module")
def api(embedded):
    return embedded.api


def saying(reviews, subject, sign=None):
    """The ids of the reviews that praise the subject, fault it, or do either."""
    return [
        review["id"]
        for review in reviews
        if any(about == subject and sign in (None, own) for about, own, _ in review["said"])
    ]


def table(api, path, **query):
    return list(csv.DictReader(io.StringIO(api.get(path, params=query).content.decode("utf-8-sig"))))


def test_sizes_topics_sentiment_and_the_report_of_quality_agree_with_the_texts(api, model, topic_of, reviews):
    sizes, topics, sentiment = (api.json(f"{model}/{name}") for name in ("sizes", "topics", "sentiment"))
    quality = api.json(f"{model}/quality")
    for subject, topic in topic_of.items():
        documents, positive, negative = (len(saying(reviews, subject, sign)) for sign in (None, 1, -1))
        assert sentiment["items"][topic] == {
            "index": topic,
            "documents": documents,
            "positive": positive,
            "negative": negative,
        }
        listed = sizes["items"], topics["items"], quality["topics"]
        assert [items[topic]["documents"] for items in listed] == [documents] * 3
        assert sizes["items"][topic]["share"] == pytest.approx(documents / len(reviews))
    for answer in sizes, topics, sentiment, quality["documents"]:
        assert (answer["no_topic"], answer["no_topic_reasons"]) == (
            1,
            {"no_answer": 0, "no_words": 1, "unlike_every_topic": 0},
        )
    assert "1 of 601 documents have none (1 with no words" in quality["verdict"]["summary"]


@pytest.mark.parametrize(("sentiment", "sign"), [({}, None), ({"sentiment": "negative"}, -1)])
def test_the_filters_find_what_is_said_of_one_topic(api, model, topic_of, reviews, sentiment, sign):
    query, expected = {"mentions": topic_of["wifi"], **sentiment}, saying(reviews, "wifi", sign)
    assert [each["id"] for each in api.json(f"{model}/documents", limit=1000, **query)["items"]] == expected
    first = api.json(f"{model}/mentions", limit=7, **query)
    rest = api.json(f"{model}/mentions", limit=1000, after=first["next"], **query)
    listed = [(each["document_id"], each["text"]) for each in first["items"] + rest["items"]]
    assert listed == [
        (review["id"], text)
        for review in reviews
        for about, own, text in review["said"]
        if about == "wifi" and sign in (None, own)
    ]
    rows = table(api, f"{model}/exports/mentions", **query)
    assert [(row["document_id"], row["text"]) for row in rows] == listed
    assert {row["opinion"] for row in rows} == ({"negative"} if sign else {"negative", "positive"})


def test_an_export_of_no_mention_still_has_its_columns(api, model):
    assert api.get(f"{model}/exports/mentions", params={"topic": "none"}).text.strip().endswith('"opinion"')
    assert api.get(f"{model}/documents", params={"mentions": 99}).status_code == 404


def test_trends_and_shares_count_mentions(api, model, topic_of, reviews):
    trends, wifi = api.json(f"{model}/trends", period="month"), topic_of["wifi"]
    by_month = [len(saying(reviews[month::12], "wifi")) for month in range(12)]
    assert [each["mentions"][wifi] for each in trends["items"]] == by_month
    assert [each["shares"][wifi] for each in trends["items"]] == pytest.approx(
        [count / 50 for count in by_month]
    )
    assert trends["topics"][wifi]["direction"] == "rising"
    rooms = {
        each["value"]: each["mentions"][wifi] for each in api.json(f"{model}/shares", field="room")["items"]
    }
    assert rooms == {"A": len(saying(reviews[::2], "wifi")), "B": len(saying(reviews[1::2], "wifi"))}
    impact = api.json(f"{model}/impact", field="room")
    assert {each["value"]: each["documents"] for each in impact["items"][wifi]["values"]} == rooms
    assert (impact["documents"], [each["documents"] for each in impact["overall"]]) == (600, [300, 300])


def test_impact_finds_the_planted_cost_of_each_complaint_and_gain_of_praise(
    api, model, topic_of, reviews, planted
):
    impact, (costs, gain) = api.json(f"{model}/impact", field="score"), planted
    for subject, topic in topic_of.items():
        item = impact["items"][topic]
        assert item["documents"] == len(saying(reviews, subject))
        for effect, truth, sign in (item["complaint"], costs[subject], -1), (item["praise"], gain, 1):
            assert effect["documents"] == len(saying(reviews, subject, sign))
            assert effect["effect"] == pytest.approx(truth, abs=0.12)
            assert effect["low"] < effect["effect"] < effect["high"] < effect["low"] + 0.25
            assert effect["total"] == pytest.approx(effect["effect"] * effect["documents"] / 600)
    nothing = api.json(f"{model}/impact", field="score", topic="none")["items"][0]["complaint"]
    assert (nothing["documents"], nothing["effect"]) == (0, None)


def test_a_topics_quotes_are_its_mentions(api, model, topic_of, reviews):
    complaints = {text for review in reviews for *kind, text in review["said"] if kind == ["staff", -1]}
    found = api.json(f"{model}/topics/{topic_of['staff']}/passages", sentiment="negative", limit=3)["items"]
    assert len({each["text"] for each in found} & complaints) == 3
    for each in found:
        assert reviews[int(each["document_id"])]["text"][each["start"] : each["end"]] == each["text"]


def test_the_export_of_documents_lists_what_each_praises_and_faults(api, model, topic_of, reviews):
    for review, row in zip(reviews, table(api, f"{model}/exports/theta"), strict=False):
        for column, signs in ("mentioned", (1, -1)), ("praised", (1,)), ("faulted", (-1,)):
            expected = {str(topic_of[subject]) for subject, sign, _ in review["said"] if sign in signs}
            assert set(row[column].split("; ")) & set(map(str, topic_of.values())) == expected


def test_the_report_the_client_and_the_command_put_the_costliest_complaint_first(embedded, model, topic_of):
    staff, model_id = topic_of["staff"], model.rpartition("/")[2]
    page = embedded.api.get(f"{model}/exports/report").text
    assert page.partition("<h2>What to fix first")[2].partition('href="#topic-')[2].startswith(f'{staff}"')
    titles = [
        "What to fix first",
        "What people praise",
        "What changed lately",
        "The mean <bdi>score</bdi> over time",
    ]
    assert re.findall("<h2>(.*)</h2>", page)[1:5] == titles
    opened = Client(embedded.url, frames=False).model(model_id)
    assert opened.sentiment("score")[0]["topic"] == staff
    assert "by clause, with sentiment" in opened.summary
    [stored, *_] = opened.mentions(mentions=staff, sentiment="negative")
    [fresh] = opened.mentions([stored["text"]])
    assert (fresh["topic"], fresh["sentiment"]) == (staff, pytest.approx(stored["sentiment"], abs=1e-4))
    command = [sys.executable, "-m", "cli", "complaints", "score", "-m", model_id, "--url", embedded.url]
    first_row = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[1]
    assert first_row.split()[0] == str(staff)
    assert opened.quotes(staff, 1, sentiment="negative")[0] in first_row


def test_the_report_ranks_alike_by_a_rating_whose_best_value_is_1(embedded, model, reviews, topic_of):
    documents = [
        {"text": each["text"], "meta": {"rating": 6 - each["meta"]["rating"]}} for each in reviews[:150]
    ]
    corpus_id = embedded.api.upload(documents)
    embedded.api.finish(embedded.api.json(f"{model}/taggings", {"corpus_id": corpus_id}))
    page = embedded.api.get(f"{model}/exports/report", params={"corpus_id": corpus_id}).text
    first = page.partition("<h2>What to fix first")[2].partition("</article>")[0]
    assert f'href="#topic-{topic_of["staff"]}"' in first
    assert "<b>+0." in first


def test_means_follow_a_number_by_period(api, model, reviews):
    quarters = api.json(f"{model}/means", field="score", period="quarter", meta="room=A")["items"]
    scores = [each["meta"]["score"] for each in reviews if each["meta"]["date"][5:7] in ("01", "03")]
    assert [each["start"][5:7] for each in quarters] == ["01", "04", "07", "10"]
    assert (quarters[0]["documents"], quarters[0]["mean"]) == (100, pytest.approx(sum(scores) / 100))
    assert quarters[0]["low"] < quarters[0]["mean"] < quarters[0]["high"]
    assert api.json(f"{model}/means", field="score", date_from="2030-01-01")["items"] == []
    assert "no rating or number" in api.get(f"{model}/means", params={"field": "room"}).json()["detail"]
