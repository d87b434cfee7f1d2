"""A corpus is encoded alike in any number of rounds and buckets, by any number of members and cores."""

import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing import active_children

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.corpus import parts
from engine.corpus.arrays import Corpus
from engine.corpus.parts import TextParts
from engine.text import VocabularyOptions, encode, neighbour_rules
from engine.text.build import counting, encoding, survey
from tests.harness.thread_group import by_members
from tests.text.listed import encode_list


@contextmanager
def as_if_large(part=30, round=60, bucket=100, surveyed=200):
    """The sizes, in characters, at which a corpus is divided."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parts, "PART_CHARACTERS", part)
        patch.setattr(encoding, "ROUND_CHARACTERS", round)
        patch.setattr(counting, "BUCKET_CHARACTERS", bucket)
        patch.setattr(survey, "WHOLE_CHARACTERS", 0)
        patch.setattr(survey, "SURVEY_CHARACTERS", surveyed)
        patch.setattr(survey, "LEAST_DOCUMENTS", 2)
        patch.setattr(neighbour_rules, "NEGATED_TOKENS", 1)
        yield


def outcome(members):
    """What every member must agree on, and their parts put together."""
    [agreed] = {
        each if isinstance(each, str) else (each.vocabulary.to_json(), *each.warnings, each.sizes)
        for each in members
    }
    if isinstance(agreed, str):
        return agreed, {}
    numbered = dict(part for each in members for part in each.parts())
    return agreed, vars(Corpus.joined([numbered[number] for number in range(len(numbered))]))


FORMS = "cat Cat CATS cats dog Dogs mice mouse credit card the of not working US кошки 银行 42 . , \n"
written = st.lists(st.sampled_from(FORMS.split(" ")), max_size=12).map(" ".join)
listed = st.lists(st.sampled_from(["cat", "Cat", "Dogs", "a b", "", "é"]), max_size=4)
options = st.builds(
    VocabularyOptions,
    language=st.just("en"),
    min_df=st.sampled_from([None, 2, 5]),
    max_df_share=st.sampled_from([None, 0.4]),
    max_words=st.sampled_from([3, 100]),
    extra_stop_words=st.sampled_from([[], ["credit card", "mouse", "a b"]]),
    deduplicate=st.booleans(),
)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    st.lists(written | written | listed, min_size=1, max_size=16), options, st.integers(2, 4), st.booleans()
)
def test_any_division_gives_the_same_words_tokens_and_errors(texts, options, size, continued):
    base = encode_list(["the dog, a yak"], VocabularyOptions(language="en")).vocabulary if continued else None

    def encoded(members, cores):
        return outcome(
            by_members(
                members, lambda group: encode_list(texts, options, "sentence", base, group, cores=cores)
            )
        )

    with as_if_large(part=10**6, round=10**9, bucket=10**9):
        alone = encoded(1, 1)
    with as_if_large(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(encoding, "process_pool", ThreadPoolExecutor)  # Processes take a second to start.
        np.testing.assert_equal(encoded(size, 2), alone)


def test_processes_cut_a_large_corpus_as_one_thread_does_and_then_end():
    texts = [f"Ticket {n}: my Cards aren't working in 银行.\n\nKind regards,\nAnna Berg" for n in range(60)]
    texts += [["cat", "a b"], "n/a", ""]
    before, working = set(active_children()), set()
    with as_if_large(part=300, round=1000, surveyed=1000):
        alone = encode(TextParts.of(texts), VocabularyOptions())
        shared = encode(
            TextParts.of(texts),
            VocabularyOptions(),
            report=lambda _: working.update(active_children()),
            cores=2,
        )
    np.testing.assert_equal(outcome([shared]), outcome([alone]))
    assert len(working - before) == 2
    assert set(active_children()) <= before


def test_a_member_reads_the_survey_and_its_own_parts_alone():
    texts = TextParts.of(f"the cat sat on mat{number}" for number in range(200))

    def reading(group):
        read, reported = [], []
        watched = replace(texts, at=lambda positions: read.extend(positions) or texts.at(positions))
        encoded = encode(
            watched, VocabularyOptions(language="en", skip=[]), group=group, report=reported.append
        )
        own = [position for number in group.share(len(texts)) for position in texts.positions(number)]
        assert [(number, len(part)) for number, part in encoded.parts()] == [
            (number, len(texts.positions(number))) for number in group.share(len(texts))
        ]
        assert reported[-1] == len(own)
        return len(read) - len(own)

    with as_if_large(part=200, round=1000, bucket=2000):
        assert all(0 < surveyed < 10 for surveyed in by_members(3, reading))


def test_a_small_corpus_is_read_once():
    texts, read = TextParts.of(["the cat", "a dog"] * 1500), []
    watched = replace(texts, at=lambda positions: read.extend(positions) or texts.at(positions))
    assert encode(watched, VocabularyOptions(language="en", skip=[])).sizes == (3000, 18_000, False)
    assert read == list(range(3000))


def test_words_that_the_survey_missed_have_their_lemmas_and_spellings():
    texts = ["the report was on the table and we read it"] * 100
    texts[1:4] = ["two iPhone cases for mice", "a mouse in an iPhone", "by Müller, the mouse"]
    with as_if_large(part=200, round=500):
        assert not set(texts[1:4]) & set(survey.texts_to_survey(TextParts.of(texts)).read(0))
        encoded = encode_list(texts, VocabularyOptions(min_df=1, max_df_share=1))
    assert encoded.vocabulary.words[3:] == ["mouse", "iPhone", "cases", "Müller"]
    assert encoded.joined().slice(1, 4).words.tolist() == [4, 5, 3, 3, 4, 6, 3]


def test_the_survey_meets_both_of_two_languages_that_take_turns():
    with as_if_large(surveyed=1000):
        assert set(survey.texts_to_survey(TextParts.of(["en", "ru"] * 500)).read(0)) == {"en", "ru"}


def test_memory_follows_neither_the_tokens_nor_the_distinct_words():
    def peak(documents):
        def at(positions):
            chance = random.Random(positions.start)
            return (" ".join(f"w{chance.getrandbits(28):07x}" for _ in range(50)) for _ in positions)

        tracemalloc.start()
        encode(TextParts(documents, 450 * documents, at), VocabularyOptions(language="en", max_words=100))
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    with as_if_large(part=20_000, round=60_000, bucket=60_000, surveyed=5000):
        peak(2)
        assert peak(1500) < 1.25 * peak(300)
