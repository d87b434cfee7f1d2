"""What is worked out a run or a batch at a time equals what the whole corpus gives."""

import math
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.cache import metadata
from engine.analysis.search import Bm25, count_holders, holds
from engine.corpus.arrays import Corpus
from engine.tagging.stored_tags import StoredRuns
from store.problems import Problem
from store.tables.corpora import CorpusRow


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.lists(st.integers(0, 4), max_size=6), min_size=1), st.sets(st.integers(0, 4)))
def test_bm25_by_runs_is_the_formula(documents, query):
    corpus, words = Corpus.of(documents), np.array(sorted(query), np.int32)
    runs, holders = list(corpus.batches(tokens=5)), [sum(w in each for each in documents) for w in range(5)]
    assert count_holders(runs, 5).tolist() == holders
    assert [found for run in runs for found in holds(run, 2)] == [2 in each for each in documents]

    def term(word, document):
        rarity = math.log(1 + (len(documents) - holders[word] + 0.5) / (holders[word] + 0.5))
        damping = 1.2 * (0.25 + 0.75 * len(document) / max(corpus.lengths.mean(), 1))
        return rarity * document.count(word) / (document.count(word) + damping)

    scores = [Bm25.of(corpus.lengths).scores(run, words, np.array(holders)[words]) for run in runs]
    assert np.allclose(np.concatenate(scores), [sum(term(w, each) for w in query) for each in documents])


@pytest.mark.parametrize("most_values", [2, 100])
def test_a_field_answers_alike_whether_or_not_its_values_are_kept(monkeypatch, most_values):
    batches = [[7, None, 10], ["", 7], [2.5, 10, 10]]
    monkeypatch.setattr(metadata, "MAX_VALUES", most_values)
    monkeypatch.setattr(metadata, "read_cells", lambda *_: iter(batches))
    read_as = {"column_types": {"price": {"kind": "number"}}}
    column = metadata.MetadataColumn(
        CorpusRow(folder=most_values, next_number=8, later_pieces=[], read_as=read_as), "price"
    )
    assert not column.is_empty
    assert np.nan_to_num(column.numbers).tolist() == [7, 0, 10, 0, 7, 2.5, 10, 10]
    assert np.flatnonzero(column.is_one_of(["7", "2.5"])).tolist() == [0, 4, 5]
    chosen = np.arange(8) != 5
    values, places = column.among(chosen)
    assert (values.to_pylist(), places[chosen].tolist()) == (["7", "10"], [0, -1, 1, -1, 0, 1, 1])
    if most_values == 2:
        with pytest.raises(Problem, match="too many different values"):
            column.among(np.ones(8, bool))


def test_one_topics_shares_keep_no_earlier_run_of_theta_in_memory():
    read = []

    def thetas():
        for run in range(4):
            assert all(earlier() is None for earlier in read[:-1])
            theta = np.full((2, 3), run, np.float32)
            read.append(weakref.ref(theta))
            yield theta

    corpus = SimpleNamespace(kept=lambda _, load: load(), thetas=thetas)
    assert StoredRuns.shares(corpus, 1).tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
