import numpy as np
import pytest

from engine.model.distances import coordinates

PETS = {"cat", "dog", "pet", "fur", "paw"}


def words(topic):
    return [each["word"] for each in topic["words"]]


@pytest.mark.parametrize("ranking", [{}, {"relevance": 1}, {"relevance": 0}])
def test_a_topic_is_not_padded_with_words_that_it_lacks(model, pets, ranking):
    topics = model.json("topics", words=50, **ranking)["items"]
    assert [topic["index"] for topic in topics] == [0, 1]
    assert set(words(topics[pets])) == PETS | {"bank"}


def test_topics_count_their_training_documents(model):
    topics, imported = model.json("topics"), model.copy().json("topics")
    assert ([topic["documents"] for topic in topics["items"]], topics["no_topic"]) == ([20, 20], 0)
    assert (imported["items"][0]["documents"], imported["no_topic"]) == (None, None)


def test_relevance_moves_a_shared_word_down(model, pets):
    assert words(model.json(f"topics/{pets}", relevance=0))[-1] == "bank"
    weights = [each["weight"] for each in model.json(f"topics/{pets}", relevance=1)["words"]]
    assert weights == sorted(weights, reverse=True)
    assert sum(weights) == pytest.approx(1, abs=0.01)


@pytest.mark.both_databases
def test_a_label_can_be_edited_and_reset(api, model, pets, refused):
    copy, automatic = model.copy(), model.json(f"topics/{pets}")["label"]
    assert set(automatic.split(", ")) < PETS
    for given, shown in ("<Питомцы> & co", "<Питомцы> & co"), (None, automatic):
        assert api.patch(copy / f"topics/{pets}", json={"label": given}).json()["label"] == shown
        assert copy.json("tag", {"documents": []})["labels"][pets] == shown
        assert copy.json("map")["items"][pets]["label"] == shown
    refused(api.patch(copy / "topics/0", json={"label": "a\0b"}), 422, "label")
    refused(api.patch(copy / "topics/2", json={"label": "third"}), 404, "0 to 1")


@pytest.mark.both_databases
def test_best_documents_and_passages_are_about_the_topic(model, pets):
    documents = model.json(f"topics/{pets}/documents", limit=20)["items"]
    assert [item["meta"] for item in documents] == [{"subject": "pets"}] * 20
    passages = model.json(f"topics/{pets}/passages")["items"]
    assert len({passage["text"] for passage in passages}) == 5
    for passage in passages:
        text = model.json(f"documents/{passage['document_id']}")["text"]
        assert text[passage["start"] : passage["end"]] == passage["text"]
        assert set(passage["text"].split()) == PETS | {"bank"}


@pytest.mark.both_databases
def test_a_word_has_an_example_of_each_sense(api, model, pets, finance, refused):
    senses = model.json("words/Bank")["topics"]
    examples = {sense["topic"]: sense["example"] for sense in senses}
    assert [sense["p"] for sense in senses] == pytest.approx([0.5, 0.5], abs=0.05)
    assert ("cat" in examples[pets]["text"], "loan" in examples[finance]["text"]) == (True, True)
    for example in examples.values():
        text = model.json(f"documents/{example['document_id']}")["text"]
        assert text[example["word_start"] : example["word_end"]] == "bank"
    assert [sense["example"] for sense in model.copy().json("words/cat")["topics"]] == [None]
    refused(api.get(model / "words/unicorn"), 404, "unicorn")


def test_the_map_is_finite_with_one_two_or_duplicate_topics(model, train, wide):
    for each, topics in (train(topics=1), 1), (model, 2), (wide, 200):
        points = each.json("map")["items"]
        assert [point["index"] for point in points] == list(range(topics))
        assert [point["label"] for point in points] == [
            topic["label"] for topic in each.json("topics")["items"]
        ]
        assert np.isfinite([(point["x"], point["y"]) for point in points]).all()


@pytest.mark.parametrize("points", [[[0, 0], [3, 0], [0, 4], [1, 1]], [[0, 0], [0, 0], [1, 0]], [[0, 0]] * 3])
def test_the_map_keeps_distances_that_fit_a_plane(points):
    def distances(points):
        return np.linalg.norm(points[:, None] - points, axis=2)

    given = distances(np.array(points))
    assert np.allclose(distances(coordinates(given)), given, atol=1e-6)
