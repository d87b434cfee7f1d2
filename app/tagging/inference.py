"""Running a model on texts: each document's θ and fit, and each token's topics."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from app.cache.served_models import WarmModel
from app.tagging.schemas import TagOptions
from engine.encoder.work import has_more_pieces, relative_cost
from engine.means import Floats, Integers
from engine.tagging.document_fit import judge_documents
from engine.tagging.offsets import joined
from engine.tagging.stored_tags import STORED_TOPICS
from engine.text import Text, Tokens
from store.problems import Problem

MAX_CHARACTERS, MAX_ENCODED_CHARACTERS = 10_000_000, 1_000_000
# For all-MiniLM-L6-v2. A larger encoder may read fewer, in proportion to its work for each.
MAX_WORD_PIECES = 100_000
MAX_VALUES = 20_000_000
# Costs are counted in characters. An encoder takes about so many times as long for a byte.
ENCODER_COST, DOCUMENT_COST = 100, 100
SEND_LESS = "Send fewer, or tag them as a corpus."


class DocumentTopics(NamedTuple):
    """Arrays with a row for each document. A θ of zeros stands for none, and `topics` may be NO_TOPIC."""

    theta: Floats
    known_tokens: Integers
    fit: Floats
    topics: Integers


@dataclass(frozen=True)
class TaggedTokens:
    """Some documents' tokens. The other arrays have a row for each known token; `context` is θ_ti."""

    tokens: Tokens
    topics: NDArray[np.integer]
    p: NDArray[np.floating]
    context: NDArray[np.floating] | None = None

    def of_documents(self, first: int, last: int) -> "TaggedTokens":
        """Those of the documents from `first` up to `last`."""
        tokens = self.tokens
        every = slice(tokens.offsets[first], tokens.offsets[last])
        known = slice(tokens.corpus.offsets[first], tokens.corpus.offsets[last])
        part = replace(
            tokens,
            starts=tokens.starts[every],
            ends=tokens.ends[every],
            forms=tokens.forms[every],
            words=tokens.words[every],
            phrases=tokens.phrases[every],
            offsets=tokens.offsets[first : last + 1] - every.start,
            corpus=tokens.corpus.slice(first, last),
        )
        context = None if self.context is None else self.context[known]
        return TaggedTokens(part, self.topics[known], self.p[known], context)


class TaggedTexts(NamedTuple):
    """What a model says of some texts. `tokens` is None where only θ was asked for."""

    documents: DocumentTopics
    tokens: TaggedTokens | None

    def of_documents(self, first: int, last: int) -> "TaggedTexts":
        """What it says of the texts from `first` up to `last`."""
        documents = DocumentTopics(*(array[first:last] for array in self.documents))
        return TaggedTexts(documents, self.tokens and self.tokens.of_documents(first, last))


@dataclass(frozen=True)
class TaggingTask:
    """Texts to run a model on. Each token gets `top` topics; with 0, only the documents get theirs."""

    warm: WarmModel
    texts: list[Text]
    method: str = "mean"
    top: int = 0
    context: bool = False

    @classmethod
    def with_options(cls, warm: WarmModel, texts: list[Text], options: TagOptions) -> Self:
        """The task that tags the tokens as a request asks."""
        top = warm.topics if options.top == "all" else min(options.top, warm.topics)
        return cls(warm, texts, options.method, top, options.context)

    @property
    def is_plain(self) -> bool:
        """Whether it asks no more of a token than is stored for one: its few best topics."""
        return self.top <= STORED_TOPICS and not self.context

    @cached_property
    def cost(self) -> int:
        """The `checked_cost` of its texts."""
        return checked_cost(self.warm, self.texts)

    def run(self) -> TaggedTexts:
        """Tokenise the texts, tag the tokens, and judge how well each document fits."""
        warm = self.warm
        check_word_pieces(warm, self.texts)
        tokens = warm.model.tokenize(self.texts) if self.top else None
        corpus = tokens.corpus if tokens else warm.encode(self.texts)
        _check_values(len(corpus.words) * (self.top + self.context * warm.topics))
        tags = warm.tagger.tag(corpus, self.top, geometric=self.method == "geometric")
        fits = judge_documents(warm.model, corpus, tags.mean)
        theta = getattr(tags, self.method) * fits.has_theta[:, None]
        context = None
        if self.context and len(corpus.words):
            context = np.concatenate([block for *_, block in warm.tagger.distributions(corpus)])
        return TaggedTexts(
            DocumentTopics(theta, corpus.lengths, fits.fit, fits.topics),
            TaggedTokens(tokens, tags.topics, tags.p, context) if tokens else None,
        )


def checked_cost(warm: WarmModel, texts: list[Text]) -> int:
    """A quick estimate of the work of tagging these texts. Too many characters are refused."""
    strings, encoder = [joined(text) for text in texts], warm.model.encoder
    cost = sum(map(len, strings))
    limit, kind = (MAX_ENCODED_CHARACTERS, " to a model with an encoder") if encoder else (MAX_CHARACTERS, "")
    if cost > limit:
        raise Problem(413, f"A request{kind} may hold {limit:,} characters. {SEND_LESS}")
    if encoder:
        # Bytes stand in for word pieces, since counting those would hold up the event loop.
        size = sum(len(string.encode(errors="replace")) for string in strings)
        cost = round(size * ENCODER_COST * relative_cost(encoder))
    return cost + DOCUMENT_COST * len(texts)


def check_word_pieces(warm: WarmModel, texts: list[Text]) -> None:
    """Refuse texts that would keep the model's encoder busy for too long."""
    if encoder := warm.model.encoder:
        limit = int(MAX_WORD_PIECES / relative_cost(encoder))
        if has_more_pieces([joined(text) for text in texts], warm.vocabulary, encoder, limit):
            raise Problem(
                413,
                f"A request to a model with this encoder may hold {limit:,} word pieces. One is about four "
                f"characters of English, or one of Chinese. {SEND_LESS}",
            )


def _check_values(values: int) -> None:
    if values > MAX_VALUES:
        raise Problem(
            413,
            f"The answer would hold {values:,} probabilities, and the limit is {MAX_VALUES:,}. "
            "Send less text, lower `top` or leave out `context`.",
        )
