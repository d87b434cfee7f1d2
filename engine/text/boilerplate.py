"""What comes with a text and is no part of it: copyright notices, encoded files, stock sentences."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from engine.corpus.parts import TextParts
from engine.text.spans import Pattern, Span, found

_BETWEEN_NAMES = "by|the|and|for|of|on behalf|part|under exclusive licen[cs]e to"
_RESERVED = (
    "All [Rr]ights [Rr]eserved|Tous droits réservés|Todos los derechos reservados|Alle Rechte vorbehalten|"
    "Все права защищены"
)
# Only years, names and the words between them, since a notice may run straight on into the text.
_NOTICE = (
    rf"(?:[ ,&–-]++|\d{{4}}|(?!{_RESERVED})[A-Z][\w'()]*+|\.(?=\w)|\. (?=Published by)"
    rf"|(?:{_BETWEEN_NAMES})\b){{1,40}}+(?:\.? ?(?:{_RESERVED}))?"
)
_NOTICES = [
    Pattern("©", rf"©(?<!\w©){_NOTICE}"),
    Pattern("(", rf"\([cC]\)(?= ?(?:19|20)\d\d\b){_NOTICE}", {0: "(", 2: "[)]", 1: "[cC]"}),
    Pattern("C", rf"Copyright(?=:? ?(?:©|\([cC]\)|\d{{4}})){_NOTICE}"),
    Pattern("All rights reserved", "All rights reserved"),
    Pattern("Sent from my ", r"Sent from my (?:iPhone|iPad|Android|BlackBerry|Samsung|Galaxy)\b"),
]
_ENCODED = [
    # uuencode as mail mangles it: with spaces for zeros, quoted, or a little too short or long.
    Pattern("\n", r"\n(?:[>|: ]{0,4}+M(?=[A-Z0-9 ,.'!?-]*+[!-`])[ -`]{56,64}+\r?\n){2,}+"),
    Pattern(";", r";base64,[A-Za-z0-9+/=]++", {0: ";", 5: "6"}),
    Pattern(
        "-----BEGIN ",
        r"-----BEGIN (?!PGP SIGNED)[A-Z ]{3,30}-----(?:[^-\0]++|-(?!----))*+-----END [A-Z ]++",
        {4: "-", 5: "B"},
    ),
]

# Stock sentences are looked for at both ends of the first documents.
HEAD_DOCUMENTS, HEAD_CHARACTERS, EDGE = 500, 2_000_000, 600
LEAST_DOCUMENTS, LEAST_SHARE, LEAST_WORDS = 10, 0.05, 6
MOST_SENTENCES = 50
# A corpus with fewer distinct words, or made mostly of such sentences, has nothing else to say.
SMALL_VOCABULARY, MOST_TEXT = 500, 0.5
_SENTENCE = re.compile(r"[^\s.!?\0][^\n\r.!?\0]{30,}+")


def boilerplate_spans(text: str, sentences: Sequence[str]) -> Iterator[Span]:
    """The notices, the encoded files and these sentences in a text."""
    yield from found(chain(_NOTICES, _ENCODED), text)
    for sentence in sentences:
        end = 0
        while (start := text.find(sentence, end)) >= 0:
            yield start, (end := start + len(sentence))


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
