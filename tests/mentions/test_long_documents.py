"""The mentions of long documents that are not read by clause."""

import random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from engine.em.tagger import QUICK_TOP, Tagger
from engine.tagging.mentions import LONG_RUN, find_subjects, of_documents
from tests.editing.conftest import FIRST, SUBJECTS, documents, texts_of, train

TWO_SUBJECTS = [("pets", 2 * LONG_RUN), ("money", LONG_RUN + 5)]
SHORT_DIGRESSIONS = [("money", LONG_RUN - 5), ("space", 10), ("pets", 2 * LONG_RUN)]
PASSAGES = st.lists(st.tuples(st.sampled_from(FIRST), st.integers(5, 2 * LONG_RUN)), min_size=1, max_size=4)


def text_of(passages):
    """So many words on each subject in turn."""
    chance = random.Random(0)
    words = (chance.choices(SUBJECTS[subject].split(), k=count) for subject, count in passages)
    return ". ".join(map(" ".join, words))


@pytest.fixture(scope="module")
def mentions():
    """Gives the start, end and topic of each text's mentions."""
    model = train(texts_of(documents(*FIRST)), topics=len(FIRST)).model
    tagger = Tagger(model.em)

    def of(*batch):
        corpus = model.encode([*map(text_of, batch)])
        found = find_subjects(model, corpus, tagger.tag(corpus, QUICK_TOP)).mentions
        return [own[["start", "end", "topic"]].tolist() for own in of_documents(found, range(len(batch)))]

    return of


def test_only_a_long_run_on_another_topic_starts_a_mention(mentions):
    assert [*map(len, mentions(TWO_SUBJECTS, SHORT_DIGRESSIONS))] == [2, 1]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(PASSAGES)
@example(SHORT_DIGRESSIONS)
def test_they_do_not_depend_on_the_batch(mentions, passages):
    assert mentions(passages, TWO_SUBJECTS)[0] == mentions(passages)[0]
