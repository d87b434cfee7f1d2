"""Which corpora get sentiment, and from which encoder."""

import numpy as np
import pytest

from engine.encoder.sources import MULTILINGUAL
from engine.errors import InputError
from engine.sentiment import fitting
from engine.sentiment.choice import choose_sentiment
from engine.sentiment.reader import SentimentReader
from engine.sentiment.scores import is_opinionated, signs
from engine.sentiment.vector_source import ENGLISH_SENTIMENT, VectorSource
from engine.training.encoder_choice import no_encoders

REVIEWS = [
    "Lovely staff.",
    "We came in June,",
    "and the room was dirty.",
    "Terrible wifi",
    "Great breakfast!",
]
TITLES = ["How to join two tables in SQL?", "Parse a date in Go", "Bank raises rates", "Mayor opens a bridge"]


def never(name):
    pytest.fail(f"{name} was asked for")


def opinions_in(clauses, encoder):
    return is_opinionated(SentimentReader.of(VectorSource(encoder)).scores(clauses))


def test_auto_reads_english_opinions_with_the_second_encoder(english, second):
    opinions = opinions_in(REVIEWS, english)
    reader, reason, warning = choose_sentiment(
        "auto", opinions, english, ["en"], {ENGLISH_SENTIMENT: second}.get
    )
    assert (reader.source.encoder, warning) == (second, None)
    assert "of 5 sampled clauses clearly praise or complain" in reason


def test_a_corpus_without_opinions_loads_no_second_encoder(english):
    reader, reason, _ = choose_sentiment("auto", opinions_in(TITLES, english), english, ["en"], never)
    assert (reader, reason.startswith("0 of 4 sampled clauses")) == (None, True)


def test_a_request_overrules_the_sample(english, second):
    assert choose_sentiment(False, opinions_in(REVIEWS, english), english, ["en"], never).reader is None
    assert (
        choose_sentiment(
            True, opinions_in(TITLES, english), english, ["en"], lambda _: second
        ).reader.source.encoder
        is second
    )


def test_no_clauses_hold_no_opinions():
    assert not is_opinionated(np.empty(0, np.float32)).opinionated


def test_without_the_second_encoder_the_models_own_serves_with_a_warning(english):
    reader, _, warning = choose_sentiment("auto", opinions_in(REVIEWS, english), english, ["en"], no_encoders)
    assert reader.source == VectorSource(english)
    assert signs(reader.scores(REVIEWS[:3])).tolist() == [1, 0, -1]
    assert "own encoder" in warning
    assert f"{ENGLISH_SENTIMENT} is not available" in warning


def test_a_model_of_words_alone_gets_sentiment_only_on_request(second):
    assert choose_sentiment("auto", None, None, ["en"], never).reader is None
    assert choose_sentiment(True, None, None, ["en"], lambda _: second).reader.source.encoder is second
    with pytest.raises(InputError, match=f"Sentiment needs an encoder. The encoder {MULTILINGUAL}"):
        choose_sentiment(True, None, None, ["fr"], no_encoders)
    with pytest.raises(InputError, match="no language"):
        choose_sentiment(True, None, None, ["sw"], never)


@pytest.mark.parametrize(("name", "language"), [(MULTILINGUAL, "en"), ("/encoders/ours", "de")])
def test_a_model_that_is_not_for_english_alone_keeps_to_its_own_encoder(english, name, language):
    encoder = english.known_as(name)
    assert choose_sentiment(True, None, encoder, [language], never).reader.source == VectorSource(encoder)


def test_an_encoder_without_a_shipped_head_gets_one_from_the_examples(english, monkeypatch):
    few = dict(list(fitting.examples().items())[:90])
    monkeypatch.setattr(fitting, "examples", lambda: few)
    source = VectorSource(english, layers=2)
    assert fitting.shipped_head(source) is None
    found = signs(fitting.head_for(source).scores(source.vectors(list(few))))
    assert np.mean(found == list(few.values())) > 0.7
