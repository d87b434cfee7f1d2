"""A topic's quotes: the mentions that show it best."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from app.cache.tagged_corpus import TaggedCorpus
from app.documents import records
from app.documents.filters import SelectedDocuments
from app.tagging.result_json import sentiment_json
from engine.analysis.quotes import FRAGMENT_WEIGHT, evidence, fingerprint, is_whole_sentence
from engine.model.keywords import largest
from engine.tagging.mentions import MENTION, UNKNOWN_END, Mentions
from engine.tagging.offsets import joined

# So many more of the clearest mentions than are wanted are read, and those with the topic's main words win.
SHORTLIST = 40
# In known tokens. A shorter mention seldom says enough by itself.
ENOUGH_TOKENS = 5
SENTENCE_TOKENS = 10
# Plain facts are often read as mild opinions, so only the surest are quoted as praise or complaint.
SURENESS_POWER = 16


class QuotedMention(NamedTuple):
    """A mention, the row of its document, and the tags of that document's tokens which stand in it."""

    mention: np.void
    document: Any
    tags: records.PlacedTags

    @property
    def span(self) -> tuple[int, int]:
        return int(self.mention["start"]), min(int(self.mention["end"]), len(self.whole_text))

    @property
    def whole_text(self) -> str:
        return joined(records.content(self.document))

    @property
    def text(self) -> str:
        return self.whole_text[slice(*self.span)]

    @property
    def sentiment(self) -> float | None:
        return sentiment_json(float(self.mention["sentiment"]))

    @property
    def p(self) -> np.ndarray:
        """Each token's p(t|i) for the mention's topic."""
        return (self.tags.p * (self.tags.topics == self.mention["topic"])).sum(1)


def quotable(selection: SelectedDocuments, topic: int, wanted: int) -> Mentions:
    """The selected documents' mentions of a topic, with the sentiment that was asked for.

    A topic of long documents may run through many and be the subject of few. If it has fewer mentions than
    are wanted, each document that gives it a sentence's worth of words stands for one.
    """
    stored = selection.stored
    mentions = stored.all_mentions[replace(selection, topic=topic).has_mention]
    if len(mentions) >= wanted or selection.sentiment or stored.model.warm.model.unit == "clause":
        return mentions
    shares = stored.shares(topic) * selection.with_topic.allowed
    documents = np.setdiff1d(np.flatnonzero(shares * stored.lengths >= SENTENCE_TOKENS), mentions["document"])
    passing = np.zeros(len(documents), MENTION)
    passing["document"], passing["topic"], passing["tokens"] = documents, topic, stored.lengths[documents]
    passing["end"], passing["sentiment"], passing["clarity"] = UNKNOWN_END, np.nan, shares[documents]
    return np.concatenate([mentions, passing])


def clearness(selection: SelectedDocuments, mentions: Mentions) -> np.ndarray:
    """How surely each mention is on its topic, and has the sentiment that was asked for."""
    tokens = mentions["tokens"]
    # A longer document is surer to be about its topic, but a longer clause is only harder to read.
    scores = mentions["clarity"] * evidence(
        tokens.clip(0, ENOUGH_TOKENS) if selection.stored.model.warm.model.unit == "clause" else tokens
    )
    if selection.sentiment in ("positive", "negative"):
        scores *= abs(mentions["sentiment"]) ** SURENESS_POWER
    return scores


def best_mentions(selection: SelectedDocuments, mentions: Mentions, limit: int) -> list[QuotedMention]:
    """The best of one topic's mentions, best first, with no text and no document twice."""
    if not len(mentions):
        return []
    stored = selection.stored
    scores = clearness(selection, mentions)
    shortlist = largest(scores, SHORTLIST + 2 * limit)
    positions = mentions["document"][shortlist].tolist()
    read = [
        _read(stored, mention, document)
        for mention, document in zip(
            mentions[shortlist], records.documents_at(stored, positions), strict=True
        )
    ]
    best: list[QuotedMention] = []
    texts, documents = set(), set()
    for number in largest(scores[shortlist] * [_typicality(stored, each) for each in read], len(read)):
        quoted = read[number]
        if (text := fingerprint(quoted.text)) not in texts and quoted.document.position not in documents:
            texts.add(text)
            documents.add(quoted.document.position)
            best.append(quoted)
    return best[:limit]


def _read(stored: TaggedCorpus, mention: np.void, document: Any) -> QuotedMention:
    tags = records.placed_tags(stored, [document])
    inside = (tags.starts >= mention["start"]) & (tags.starts < mention["end"])
    return QuotedMention(mention, document, records.PlacedTags._make(column[inside] for column in tags))


def _typicality(stored: TaggedCorpus, quoted: QuotedMention) -> float:
    """The mean √φ of its distinct words, as if it had a few more that the topic lacks.

    A part of a sentence counts less than a whole one.
    """
    words, phi = np.unique(quoted.tags.words), stored.model.warm.ranking.phi
    mean = np.sqrt(phi[words, quoted.mention["topic"]]).sum() / (len(words) + ENOUGH_TOKENS)
    return mean if is_whole_sentence(quoted.whole_text, *quoted.span) else FRAGMENT_WEIGHT * mean
