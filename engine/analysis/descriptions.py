"""Each topic's most typical lines: sentences of its clearest mentions that use its main words.

They are found in the corpus as it now is and are no part of a model, so an erased document leaves none.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.analysis.quotes import FRAGMENT_WEIGHT, fingerprint, is_whole_sentence
from engine.model.topic_model import TopicModel
from engine.tagging.mentions import MENTION, Mentions
from engine.tagging.offsets import joined
from engine.text import Text
from engine.text.quoting import quoted, shortened
from engine.text.tokens import ENDS

LINE_CHARACTERS = 140
# So many mentions are read in all, but within these bounds for a topic, and of each only the start.
READ_MENTIONS, FEWEST_MENTIONS, MOST_MENTIONS = 800, 3, 40
READ_CHARACTERS = 1000
# In known tokens. A shorter line seldom says enough by itself.
ENOUGH_TOKENS = 5


class Line(NamedTuple):
    position: int  # of its document
    text: str
    is_whole: bool


def typical_lines(
    model: TopicModel, by_run: Iterable[Mentions], read: Callable[[Sequence[int]], Iterator[Text]], count: int
) -> list[list[Line]]:
    """Up to `count` lines for each topic, the most typical first, with no text and no document twice.

    `read` gives the texts at some rising positions.
    """
    topics = len(model.em.topic_counts)
    for_topic = np.clip(READ_MENTIONS // topics, FEWEST_MENTIONS, MOST_MENTIONS)
    shortlist = np.zeros(0, MENTION)
    for mentions in by_run:
        shortlist = _clearest(np.concatenate([shortlist, mentions]), for_topic)
    positions, firsts = np.unique(shortlist["document"], return_index=True)
    sources, lines = [], []
    for text, own in zip(read(positions.tolist()), np.split(shortlist, firsts)[1:], strict=True):
        for mention in own:
            for line in _lines(joined(text), *mention[["document", "start", "end"]].tolist()):
                sources.append(mention)
                lines.append(line)
    best: list[list[Line]] = [[] for _ in range(topics)]
    for number in np.argsort(-_typicality(model, lines, sources), kind="stable"):
        line, chosen = lines[number], best[sources[number]["topic"]]
        if len(chosen) < count and not any(_repeats(line, other) for other in chosen):
            chosen.append(line)
    return best


def _clearest(mentions: Mentions, count: int) -> Mentions:
    """So many of each topic's mentions, in the corpus's order."""
    scores = mentions["clarity"] * mentions["tokens"].clip(1, ENOUGH_TOKENS)
    order = np.lexsort([-scores, mentions["topic"]])
    topics = mentions["topic"][order]
    ranks = np.arange(len(order)) - topics.searchsorted(topics)
    return mentions[np.sort(order[ranks < count])]


def _lines(text: str, position: int, start: int, end: int) -> Iterator[Line]:
    """The first sentences of a mention, each cut to a line."""
    end = min(end, len(text), start + READ_CHARACTERS)
    ends = [each.end() for each in ENDS["sentence"].finditer(text, start, end)]
    for first, last in pairwise([start, *ends, end]):
        line = quoted(text, first, last).strip(" ,;:-–—")
        if any(map(str.isalpha, line)):
            is_whole = len(line) <= LINE_CHARACTERS and is_whole_sentence(text, first, last)
            yield Line(position, shortened(line, LINE_CHARACTERS), is_whole)


def _typicality(model: TopicModel, lines: list[Line], sources: list[np.void]) -> np.ndarray:
    """The mean √φ of a line's distinct words, as if it had a few more, times its mention's clarity.

    A part of a sentence counts less than a whole one.
    """
    known = model.vocabulary.tokenize([line.text for line in lines]).corpus
    scores = []
    for line, mention, (first, last) in zip(lines, sources, pairwise(known.offsets), strict=False):
        words = np.unique(known.words[first:last])
        mean = np.sqrt(model.em.phi[words, mention["topic"]]).sum() / (len(words) + ENOUGH_TOKENS)
        scores.append(mean * mention["clarity"] * (1 if line.is_whole else FRAGMENT_WEIGHT))
    return np.array(scores)


def _repeats(line: Line, other: Line) -> bool:
    return line.position == other.position or fingerprint(line.text) == fingerprint(other.text)
