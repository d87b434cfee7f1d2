"""Running a model on texts: each document's θ and fit, and each token's topics."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from app.cache.served_models import WarmModel
from app.http.schemas import Offsets
from app.tagging.schemas import TagOptions
from engine.encoder.clauses import OPENING_CHARACTERS
from engine.encoder.work import has_more_pieces
from engine.means import Floats, Integers
from engine.tagging.mentions import Mentions, find_subjects, of_documents
from engine.tagging.offsets import joined, utf16_offsets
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
    """A row for each document. A θ of zeros stands for none, and `topics` may be NO_TOPIC."""

    theta: Floats
    known_tokens: Integers
    fit: Floats
    topics: Integers
    mentions: list[Mentions]
    unanswered: NDArray[np.bool_]

    def with_offsets(self, offsets: Offsets, texts: list[Text]) -> Self:
        """The same, with the mentions' offsets in the units that a request asks for."""
        if offsets == "code_points":
            return self
        mentions = [own.copy() for own in self.mentions]
        for own, text in zip(mentions, texts, strict=True):
            own["start"], own["end"] = utf16_offsets(text, np.stack([own["start"], own["end"]]))
        return self._replace(mentions=mentions)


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
        documents = DocumentTopics._make(rows[first:last] for rows in self.documents)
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
        """Tokenise the texts, tag the tokens, and find what each document mentions."""
        warm = self.warm
        check_word_pieces(warm, self.texts)
        tokens = warm.model.tokenize(self.texts) if self.top else None
        corpus = tokens.corpus if tokens else warm.encode(self.texts)
        _check_values(len(corpus.words) * (self.top + self.context * warm.topics))
        tags = warm.tagger.tag(corpus, max(self.top, STORED_TOPICS), geometric=self.method == "geometric")
        fits, mentions = find_subjects(warm.model, corpus, tags)
        theta = getattr(tags, self.method) * fits.has_theta[:, None]
        context = None
        if self.context and len(corpus.words):
            context = np.concatenate([block for *_, block in warm.tagger.distributions(corpus)])
        topics, p = tags.topics[:, : self.top].copy(), tags.p[:, : self.top].copy()
        by_document = of_documents(mentions, range(len(corpus)))
        return TaggedTexts(
            DocumentTopics(theta, corpus.lengths, fits.fit, fits.topics, by_document, corpus.non_answers),
            TaggedTokens(tokens, topics, p, context) if tokens else None,
        )


def checked_cost(warm: WarmModel, texts: list[Text]) -> int:
    """A quick estimate of the work of tagging these texts. Too many characters are refused."""
    strings, encoded = [joined(text) for text in texts], warm.has_encoder
    cost, by_opening = sum(map(len, strings)), warm.reader.by_opening
    limit, kind = MAX_CHARACTERS, ""
    if encoded and not by_opening:
        limit, kind = MAX_ENCODED_CHARACTERS, " to a model with an encoder"
    if cost > limit:
        raise Problem(413, f"A request{kind} may hold {limit:,} characters. {SEND_LESS}")
    if encoded:
        # Bytes stand in for word pieces, since counting those would hold up the event loop.
        end = OPENING_CHARACTERS if by_opening else None
        size = sum(len(string[:end].encode(errors="replace")) for string in strings)
        cost += round(size * ENCODER_COST * warm.reader.cost)
    return cost + DOCUMENT_COST * len(texts)


def check_word_pieces(warm: WarmModel, texts: list[Text]) -> None:
    """Refuse texts that would keep the model's encoder busy for too long."""
    if warm.has_encoder:
        limit, encoder = int(MAX_WORD_PIECES / warm.reader.cost), warm.reader.encoders[0].encoder
        if has_more_pieces(
            [joined(text) for text in texts], warm.vocabulary, encoder, limit, warm.reader.by_opening
        ):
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
