from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.serving.segments import best_path

PETS, FINANCE = (
    "The cat and the dog went to the bank. My pet has fur and a paw 🐾. ",
    "“The loan is cash”, said the bank. The debt has a rate and a fund. ",
)


def segments(model, text, **options):
    return model.json("segments", {"documents": [text], **options})["results"][0]["segments"]


def test_a_text_is_cut_between_sentences_where_its_topic_changes(model, pets, finance):
    parts = [PETS * 3, FINANCE * 3, PETS * 3]
    text = "".join(parts)
    found = segments(model, text)
    assert [text[each["start"] : each["end"]] for each in found] == parts
    assert [each["topic"] for each in found] == [pets, finance, pets]
    assert all(0.7 < each["confidence"] <= 1 for each in found)
    assert segments(model, text, offsets="utf16")[-1]["end"] == len(text.encode("utf-16-le")) // 2
    assert len(segments(model, text, penalty=1000)) == 1


def test_a_text_with_no_sentences_is_cut_between_words(model):
    tokens = ["cat", "dog"] * 20 + ["loan", "cash"] * 20
    assert [each["start"] for each in segments(model, {"tokens": tokens})] == [0, 160]


def test_one_known_word_makes_one_segment_and_none_makes_none(model):
    assert [(each["start"], each["end"]) for each in segments(model, "zzz cat qqq")] == [(0, 11)]
    assert segments(model, "zzz qqq") == segments(model, "") == []


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 6), st.integers(1, 3), st.integers(0, 1000))
def test_the_path_is_the_best_of_all_paths(length, topics, seed):
    random = np.random.default_rng(seed)
    evidence, costs = random.normal(size=(length, topics)), random.random(length)

    def score(path):
        return evidence[range(length), path].sum() - costs[1:][np.diff(path) != 0].sum()

    spans = [*best_path(iter(evidence), costs), (length, None)]
    found = [topic for (first, topic), (last, _) in pairwise(spans) for _ in range(first, last)]
    assert score(found) == pytest.approx(max(map(score, product(range(topics), repeat=length))))
