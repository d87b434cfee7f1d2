"""Finds the sentences that many documents repeat word for word, such as disclaimers and signatures."""

import re
from collections import Counter

from engine.corpus.parts import TextParts
from engine.text.noise import MOST_SENTENCES

# Stock sentences are looked for at both ends of the first documents.
HEAD_DOCUMENTS, HEAD_CHARACTERS, EDGE = 500, 2_000_000, 600
LEAST_DOCUMENTS, LEAST_SHARE, LEAST_WORDS = 10, 0.05, 6
# They are kept in a corpus with fewer distinct words than this, or where they make up over this share of the
# text, because little would be left without them.
SMALL_VOCABULARY, MOST_TEXT = 500, 0.5
_SENTENCE = re.compile(r"[^\s.!?\0][^\n\r.!?\0]{30,}+")


def stock_sentences(texts: TextParts) -> list[str]:
    """The sentences that open or close many of the first documents word for word."""
    head: list[str] = []
    size = 0
    for text in texts.at(range(min(texts.documents, HEAD_DOCUMENTS))):
        head += [text] if isinstance(text, str) else []
        if (size := size + len(text)) >= HEAD_CHARACTERS:
            break
    return _repeated([*dict.fromkeys(head)])


def _repeated(texts: list[str]) -> list[str]:
    counts: Counter[str] = Counter()
    for text in texts:
        edges = text if len(text) <= 2 * EDGE else f"{text[:EDGE]}\n{text[-EDGE:]}"
        counts.update(dict.fromkeys(_SENTENCE.findall(edges), 1))
    least = max(LEAST_DOCUMENTS, LEAST_SHARE * len(texts))
    common = counts.most_common(MOST_SENTENCES)
    sentences = [text for text, count in common if count >= least and len(text.split()) >= LEAST_WORDS]
    words: set[str] = set()
    for text in texts if sentences else ():
        if len(words) < SMALL_VOCABULARY:
            words.update(text.split())
    if len(words) < SMALL_VOCABULARY:
        return []
    repeated = sum(len(sentence) * count for sentence, count in counts.items() if count >= least)
    return sentences if repeated <= MOST_TEXT * sum(map(len, texts)) else []
