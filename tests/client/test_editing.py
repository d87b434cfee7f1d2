"""Correcting a model, and carrying it into a later round."""

import pandas as pd
import pytest
from contopic_client import JobError

GYM = ["gym treadmill weights", "sauna gym towels", "weights sauna treadmill", "gym towels weights sauna"]


def test_an_edit_gives_a_child_that_keeps_the_other_topics_and_the_users_index(model, reviews, topic_of):
    kept, retired = pd.Series([topic_of("station"), topic_of("garage")])
    merged = model.merge(kept, retired)
    before, after = model.documents()["topic"], merged.documents()["topic"]
    pd.testing.assert_index_equal(after.index, reviews.index)
    assert (after == before.replace(retired, kept)).mean() >= 0.95
    assert set(merged.topics().index) == set(range(6)) - {retired}
    assert retired not in merged.trends()["topic"].tolist()
    assert merged.summary.startswith("5 topics")
    assert merged.changes[0] in merged._repr_html_().replace("&#x27;", "'")
    assert (merged.parent.id, model.parent) == (model.id, None)

    again = merged.split(kept)
    assert again.documents(["station", "garage"])["topic"].nunique() == 2
    assert [each.id for each in again.history()] == [model.id, merged.id, again.id]


def test_a_cut_makes_each_theme_a_topic(model):
    themes = model.hierarchy(3)
    assert sorted(themes["topics"].sum()) == list(range(6))
    topics = model.cut(3).topics().index
    assert [len(set(group) & set(topics)) for group in themes["topics"]] == [1, 1, 1]


def test_a_subject_that_the_corpus_lacks_is_not_added(model):
    with pytest.raises(JobError, match="volcano"):
        model.add("volcano", "lava")


def test_a_discovered_theme_becomes_a_named_topic_that_retraining_keeps(model, reviews):
    later = pd.Series([*reviews["review"], *(f"{a}, {b}" for a in GYM for b in GYM)]).add_prefix("later-")
    later = later.to_frame("review").assign(text="not this column")
    found = model.discover(later)
    assert "gym" in found.themes()["words"][0]
    assert "sauna" in found.unknown_words().index
    adopted = found.adopt(0, label="Fitness")
    for each in (adopted, adopted.retrain(later)):
        assert each.documents(GYM[0])[["topic", "topic_label"]].values.tolist() == [[6, "Fitness"]]
        assert each.name == "reviews"
