"""Topics from clauses, and the mentions that they give."""

import numpy as np
import pytest

from engine.encoder.clauses import Clauses
from engine.sentiment.scores import NEUTRAL_BAND

REVIEW = "😀 The staff were not friendly at all. The breakfast was superb, but the wifi kept dropping. Great!"


@pytest.fixture(scope="module")
def api(embedded):
    return embedded.api


def mentions(api, model, text, request="theta", **options):
    return api.json(f"{model}/{request}", {"documents": [text], **options})["results"][0]["mentions"]


def test_reviews_are_read_by_clause_and_with_sentiment_and_the_model_says_why(api, model):
    shown = api.json(model)
    assert (shown["unit"]["value"], shown["sentiment"]["value"]) == ("clause", True)
    assert (shown["options"]["unit"], shown["options"]["sentiment"]) == ("clause", True)
    assert "give opinions" in shown["unit"]["reason"]
    assert "praise or complain" in shown["sentiment"]["reason"]


def test_each_subject_has_one_topic_whose_label_takes_no_side(api, model, topic_of, reviews):
    topics = api.json(f"{model}/topics")["items"]
    [general] = [topic for topic in topics if topic["general"]]
    assert general["label"] == "general opinion"
    assert {*topic_of.values(), general["index"]} == set(range(len(topics)))
    sides = {"delicious", "stale", "friendly", "rude", "slow", "fast", "comfortable", "great", "excellent"}
    for subject, index in topic_of.items():
        words = topics[index]["label"].lower().replace(",", "").split()
        own = " ".join(text for review in reviews for about, _, text in review["said"] if about == subject)
        assert subject in words
        assert sides.isdisjoint(words)
        assert set(words) <= set(own.lower().replace(".", "").split())


def test_a_new_review_gives_a_mention_for_each_thing_that_it_says(api, model, topic_of):
    found = mentions(api, model, REVIEW)
    assert [(REVIEW[each["start"] : each["end"]], each["topic"]) for each in found[:3]] == [
        ("😀 The staff were not friendly at all.", topic_of["staff"]),
        ("The breakfast was superb,", topic_of["breakfast"]),
        ("but the wifi kept dropping.", topic_of["wifi"]),
    ]
    assert api.json(f"{model}/topics/{found[3]['topic']}")["general"]
    assert [each["sentiment"] > NEUTRAL_BAND for each in found] == [False, True, False, True]
    assert [each["sentiment"] < -NEUTRAL_BAND for each in found] == [True, False, True, False]
    assert mentions(api, model, REVIEW, "tag", top=1) == found
    assert [each["end"] - 1 for each in mentions(api, model, REVIEW, offsets="utf16")] == [
        each["end"] for each in found
    ]


def test_general_opinion_is_no_theme_and_gives_way_to_any_subject(api, model, topic_of):
    text = "Really amazing, just perfect. It was excellent. Overall great. The bed was soft."
    assert api.json(f"{model}/theta", {"documents": [text]})["results"][0]["topic"] == topic_of["bed"]
    [everything] = api.json(f"{model}/hierarchy", themes=1)["themes"]
    assert sorted(everything["topics"]) == sorted(topic_of.values())


def test_a_clause_on_nothing_is_no_mention_and_a_plain_fact_is_neutral(api, model, topic_of):
    text = "The parliament debated the budget on Tuesday. The breakfast is served from seven to ten."
    [only] = mentions(api, model, text)
    assert (only["start"], only["topic"]) == (text.index("The breakfast"), topic_of["breakfast"])
    assert abs(only["sentiment"]) <= NEUTRAL_BAND


def test_neighbours_on_one_topic_are_one_mention_unless_they_disagree(api, model):
    agreeing, disagreeing = (
        f"The bed was very comfortable. The bed was {end}." for end in ("lovely", "filthy")
    )
    assert [(each["start"], each["end"]) for each in mentions(api, model, agreeing)] == [(0, len(agreeing))]
    assert [each["sentiment"] > 0 for each in mentions(api, model, disagreeing)] == [True, False]


def test_mentions_depend_on_no_batch_and_are_those_that_were_stored(api, model, reviews):
    texts = ["", "the and of", *(review["text"] for review in reviews[:5])]
    results = api.json(f"{model}/theta", {"documents": texts})["results"]
    assert [(result["mentions"], result["topic"]) for result in results[:2]] == [([], None)] * 2
    for review, result in zip(reviews, results[2:], strict=False):
        expected = [pytest.approx(each, abs=1e-4) for each in result["mentions"]]
        assert len(expected) == len(review["said"]) + 1
        assert mentions(api, model, review["text"]) == expected
        assert api.json(f"{model}/documents/{review['id']}")["mentions"] == expected
        assert result["topic"] in [each["topic"] for each in result["mentions"]]


def test_an_imported_an_edited_and_a_retrained_model_read_as_their_parent(api, model, topic_of, reviews_id):
    imported = api.post("/v1/models/import", content=api.get(f"{model}/exports/model").content).json()["id"]
    edits = [{"op": "merge", "topics": [topic_of["bed"], topic_of["parking"]]}]
    edited = api.finish(api.json(f"{model}/edits", {"edits": edits}))
    retrained = api.train(reviews_id, replaces=model.rpartition("/")[2])
    expected = [pytest.approx(each, abs=1e-4) for each in mentions(api, model, REVIEW)]
    for child in (f"/v1/models/{id}" for id in (imported, edited, retrained)):
        assert mentions(api, child, REVIEW) == expected
        assert (api.json(child)["unit"]["value"], api.json(child)["sentiment"]["value"]) == ("clause", True)
        assert api.json(f"{child}/topics/{expected[3].expected['topic']}")["label"] == "general opinion"
    assert (
        api.json(f"/v1/models/{edited}/sentiment")["items"][topic_of["staff"]]
        == api.json(f"{model}/sentiment")["items"][topic_of["staff"]]
    )


def test_the_request_decides_and_a_retraining_remembers(api, reviews_id):
    plain = api.train(reviews_id, unit="document", sentiment=False, topics=3)
    child = api.json(f"/v1/models/{api.train(reviews_id, replaces=plain)}")
    assert (child["unit"]["value"], child["sentiment"]["value"]) == ("document", False)
    text = "The staff were very rude. The wifi was very slow."
    [whole] = mentions(api, f"/v1/models/{plain}", text)
    assert (whole["start"], whole["end"], whole["sentiment"]) == (0, len(text), None)
    assert api.json(f"/v1/models/{plain}/sentiment")["items"][0]["negative"] is None
    refused = api.get(f"/v1/models/{plain}/documents", params={"sentiment": "negative"})
    assert (refused.status_code, "reads no sentiment" in refused.json()["detail"]) == (422, True)


def test_clauses_and_sentiment_can_be_asked_of_words_alone(api, reviews_id):
    model = f"/v1/models/{api.train(reviews_id, unit='clause', sentiment=True, encoder='none', topics=6)}"
    found = mentions(api, model, "The reception staff were very rude. The wifi signal was very fast.")
    assert len({each["topic"] for each in found}) == 2
    assert [each["sentiment"] > 0 for each in found] == [False, True]


def test_texts_with_one_subject_and_no_opinion_stay_whole(api, pets_and_finance):
    model = api.json(f"/v1/models/{api.train(api.upload(pets_and_finance), topics=2)}")
    assert (model["unit"]["value"], model["sentiment"]["value"]) == ("document", False)


@pytest.mark.parametrize(
    ("text", "has_own", "expected"),
    [
        ("The bed was very soft, and really very clean. It was all great.", [True, False, False], [0, 0, 2]),
        ("Friendly and kind, the staff helped us. The wifi was slow.", [False, True, True], [1, 1, 2]),
    ],
)
def test_a_clause_that_only_judges_goes_by_the_subject_of_its_sentence(text, has_own, expected):
    assert Clauses.of([text]).with_subjects(np.array(has_own)).tolist() == expected
