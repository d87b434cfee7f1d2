from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.tagging.segments import best_cuts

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


def test_a_long_text_of_one_topic_stays_whole_and_two_short_sentences_do_not(model):
    assert len(segments(model, PETS * 300)) == len(segments(model, "cat dog " * 2000)) == 1
    text = "The cat and my dog have fur and a paw. A loan is a debt in cash, at a rate."
    assert [text[each["start"] :][:6] for each in segments(model, text)] == ["The ca", "A loan"]


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 7), st.integers(0, 1000))
def test_the_cuts_are_the_best_of_all_cuts(pieces, seed):
    random = np.random.default_rng(seed)
    runs, costs = [random.normal(size=pieces - first) for first in range(pieces)], random.random(pieces)

    def score(cuts):
        return sum(runs[first][last - first - 1] - costs[first] for first, last in pairwise(cuts))

    every = (
        [0, *inner, pieces] for count in range(pieces) for inner in combinations(range(1, pieces), count)
    )
    assert score(best_cuts(runs, costs)) == pytest.approx(max(map(score, every)))


def test_a_line_break_is_a_place_to_cut(model):
    lines = ["The cat and my dog have fur and a paw\n", "A loan is a debt in cash at a rate"]
    text = "".join(lines)
    assert [text[each["start"] : each["end"]] for each in segments(model, text)] == lines
