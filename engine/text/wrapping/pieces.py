"""Cuts a text into the pieces that a corpus may repeat: lines, sentences, and labels such as `Site:`."""

import re
from collections.abc import Iterator

from engine.text.spans import Span

_NUMBER = re.compile(r"[0-9]+")
_PIECE_END = re.compile(r"[.!?:](?=[ \t])|[\n。！？：]")
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d_]+")


def piece_spans(text: str, start: int, end: int) -> Iterator[Span]:
    """The pieces of `text[start:end]`, some of which are blank."""
    for found in _PIECE_END.finditer(text, start, end):
        yield start, (start := found.end())
    yield start, end


def key_of(piece: str) -> str:
    """The piece as it is compared: a ticket's number or a telephone's may differ."""
    return _NUMBER.sub("0", piece.strip())


def keys_in(text: str) -> Iterator[str]:
    """The key of each piece, several times as fast as from their spans."""
    text = _NUMBER.sub("0", text)
    for mark in ".!?:":
        text = text.replace(f"{mark} ", f"{mark}\n").replace(f"{mark}\t", f"{mark}\n")
    for mark in "。！？：":
        text = text.replace(mark, f"{mark}\n")
    return map(str.strip, text.split("\n"))


def count_words(text: str) -> int:
    """About the number of words, also in Chinese and Japanese."""
    return len(_WORD.findall(text))
