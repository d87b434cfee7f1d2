"""What is gathered from a corpus's mentions a run at a time, so that a large one is never in memory whole."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_equal

from engine.analysis.descriptions import MOST_MENTIONS, typical_lines
from engine.tagging.mentions import MENTION, MentionedTopics
from tests.editing.conftest import FIRST, documents, texts_of, train

TEXTS = texts_of(documents(*FIRST))


@pytest.fixture(scope="module")
def model():
    return train(TEXTS, topics=2, passes=1).model


@settings(derandomize=True, deadline=None, max_examples=15)
@given(seed=st.integers(0, 1000), firsts=st.lists(st.integers(0, len(TEXTS)), max_size=5))
def test_the_runs_change_neither_the_mentioned_topics_nor_the_descriptions(model, seed, firsts):
    draw, mentions = np.random.default_rng(seed), np.zeros(5 * MOST_MENTIONS, MENTION)
    mentions["document"] = np.sort(draw.integers(len(TEXTS), size=len(mentions)))
    for field, values in {"topic": [0, 1], "sentiment": [-1, 0, 1], "clarity": [0.2, 0.5, 0.9]}.items():
        mentions[field] = draw.choice(values, len(mentions))
    mentions["end"], mentions["tokens"] = 100, 10
    runs = np.split(mentions, mentions["document"].searchsorted(sorted(firsts)))
    assert_equal(MentionedTopics.of_runs(runs), MentionedTopics.of(mentions))

    asked = []

    def read(positions):
        asked.append(positions)
        return (TEXTS[position] for position in positions)

    assert typical_lines(model, runs, read, 3) == typical_lines(model, [mentions], read, 3)
    clearest = [
        sorted(mentions[mentions["topic"] == topic], key=lambda each: -each["clarity"])[:MOST_MENTIONS]
        for topic in (0, 1)
    ]
    assert asked[0] == sorted({each["document"] for own in clearest for each in own})
