"""Whether a new model reads sentiment, and with which encoder."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Literal, NamedTuple

from engine.encoder.encoder import Encoder
from engine.encoder.sources import ENGLISH, MULTILINGUAL, encoder_for
from engine.errors import InputError
from engine.sentiment.reader import SentimentReader
from engine.sentiment.scores import OpinionCheck
from engine.sentiment.vector_source import ENGLISH_SENTIMENT, VectorSource, english_source


class SentimentChoice(NamedTuple):
    """`reason` says why, in words. `warning` is set where a better reader is missing."""

    reader: SentimentReader | None
    reason: str
    warning: str | None = None


def choose_sentiment(
    option: bool | Literal["auto"],
    opinions: OpinionCheck | None,
    encoder: Encoder | None,
    languages: list[str],
    find: Callable[[str], Encoder],
) -> SentimentChoice:
    """`auto` goes by `opinions`: what the model's encoder, if it has one, found in a sample of the corpus."""
    if option is False:
        return SentimentChoice(None, "The request asked for none.")
    reason = "The request asked for it."
    if option == "auto":
        if opinions is None:
            return SentimentChoice(None, "The model has no encoder, so sentiment is read only on request.")
        opinionated, reason = opinions
        if not opinionated:
            return SentimentChoice(None, reason)
    try:
        return SentimentChoice(SentimentReader.of(_best_source(encoder, languages, find)), reason)
    except InputError as error:
        if encoder is None:
            raise InputError(f"Sentiment needs an encoder. {error}") from error
        warning = f"Sentiment is read with the model's own encoder, which gets more signs wrong. {error}"
        return SentimentChoice(SentimentReader.of(VectorSource(encoder)), reason, warning)


def _best_source(
    encoder: Encoder | None, languages: list[str], find: Callable[[str], Encoder]
) -> VectorSource:
    if _reads_english_alone(encoder, languages):
        return english_source(find(ENGLISH_SENTIMENT))
    if encoder:
        return VectorSource(encoder)
    if name := encoder_for(languages):
        return VectorSource(find(name))
    raise InputError("The texts are in no language that a default one was trained on: name one in `encoder`.")


def _reads_english_alone(encoder: Encoder | None, languages: list[str]) -> bool:
    """A default encoder says which languages the model is meant for. With any other, the corpus does."""
    name = PurePath(encoder.id.name).name if encoder else None
    return name == PurePath(ENGLISH).name or (name != PurePath(MULTILINGUAL).name and languages == ["en"])
