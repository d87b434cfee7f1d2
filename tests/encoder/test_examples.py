"""Examples with the real English encoder, by document and by clause."""

import random

import pytest

from engine.editing.moved import Moved, mentions_in
from engine.encoder.encoder import Encoder
from engine.encoder.sources import ENGLISH, open_source
from engine.model.examples import TopicExample
from tests.editing.conftest import edited, texts_of, topics_of, train
from tests.encoder.conftest import SUBJECTS

NAMES = {"theft": "Stolen cards", "delivery": "Shipping", "login": "Signing in", "food": "Meals"}


@pytest.fixture(scope="module")
def encoder():
    return Encoder(open_source(ENGLISH))


@pytest.fixture(scope="module")
def pairs():
    """Documents of two sentences each, on the subjects that their ids name."""
    chance = random.Random(0)
    subjects = [chance.sample(sorted(SUBJECTS), 2) for _ in range(60)]
    return [
        {"id": f"{a}-{b}-{n}", "text": f"{chance.choice(SUBJECTS[a])}. {chance.choice(SUBJECTS[b])}."}
        for n, (a, b) in enumerate(subjects)
    ]


@pytest.fixture(scope="module")
def by_clause(encoder, pairs):
    """Half of the documents have both their labels."""
    subjects = list(SUBJECTS)
    examples = [
        TopicExample(subjects.index(subject), "text", each["text"])
        for each in pairs[:30]
        for subject in each["id"].split("-")[:2]
    ]
    return train(texts_of(pairs), None, examples, encoder, unit="clause", sentiment=False, others=False)


def mentions(annotated, documents):
    return mentions_in(annotated.model, annotated.model.encode(texts_of(documents)))


def test_names_alone_find_their_subjects_and_leave_the_rest_to_further_topics(encoder, tickets):
    examples = [TopicExample(k, "name", name) for k, name in enumerate(list(NAMES.values())[:3])]
    found = topics_of(train(texts_of(tickets), None, examples, encoder, sentiment=False), tickets)
    right = [min(topic, 3) == list(NAMES).index(id.split("-")[0]) for id, topic in found.items()]
    assert sum(right) >= 0.9 * len(tickets)


def test_a_document_with_two_labels_teaches_each_by_its_own_clause(by_clause, pairs):
    expected = [list(SUBJECTS).index(subject) for each in pairs for subject in each["id"].split("-")[:2]]
    assert sum(mentions(by_clause, pairs)["topic"] == expected) >= 0.95 * len(expected)


def test_a_mention_or_a_document_moves_and_stays_through_a_retraining(encoder, by_clause, pairs):
    document = pairs[40]
    first, second = mentions(by_clause, [document])
    [other, _] = {0, 1, 2, 3} - {first["topic"], second["topic"]}
    place = {"document_id": document["id"], "start": int(second["start"]), "end": int(second["end"])}
    child = edited(by_clause, pairs, {"op": "assign", "topic": other, "mentions": [place]})
    assert mentions(child, [document])["topic"].tolist() == [first["topic"], other]

    child = edited(by_clause, pairs, {"op": "assign", "topic": other, "document_ids": [document["id"]]})
    later = train(texts_of(pairs[1:]), child, (), encoder, unit="clause", sentiment=False)
    assert topics_of(child, [document]) == topics_of(later, [document]) == {document["id"]: other}
    assert len(mentions(later, [document])) == 2
    assert len(later.model.keywords) == 4
    assert not len(Moved.between(mentions(child, pairs), mentions(later, pairs)).documents())
