"""What a discovery finds in a later corpus, whatever the size of that corpus."""

import pytest

from engine.corpus import spool
from engine.corpus.parts import TextParts
from engine.editing.discovery import discover, read_with_new_words
from tests.editing.conftest import FIRST, documents, texts_of, train


@pytest.fixture(scope="module")
def model():
    return train(texts_of(documents(*FIRST)), topics=4, vocabulary={"max_df_share": 0.8}).model


def discovered(model, texts):
    return discover(model, *read_with_new_words(model, TextParts.of(texts), lambda _: None), ordered=True)


def test_a_word_that_every_text_has_is_not_hidden(model):
    found = discovered(model, [f"zephyr {text}" for text in texts_of(documents("sea", count=60))])
    assert found.unknown_words[0] == ("zephyr", 60, 60)
    assert "zephyr" in found.themes[0].words


@pytest.mark.parametrize("copies", [1, 10])
def test_one_document_or_ten_alike_have_their_unknown_words(model, copies):
    found = discovered(model, ["anchor harbour"] * copies)
    assert sorted(found.unknown_words) == [("anchor", copies, copies), ("harbour", copies, copies)]
    assert found.unfit_documents == copies


def test_a_corpus_larger_than_its_sample_is_counted_whole(model, monkeypatch):
    monkeypatch.setattr(spool, "SAMPLE_DOCUMENTS", 300)
    monkeypatch.setattr("engine.editing.discovery.CLUSTERED_TEXTS", 20)
    texts = texts_of(documents(*FIRST, count=500) + documents("sea", count=200))
    found = discovered(model, texts)
    [theme] = found.themes
    assert sorted(theme.positions) == list(range(2000, 2200))
    assert found.unfit_documents == 200
    assert sum(word.tokens for word in found.unknown_words) == 2000
