"""Cuts a text into the pieces that a corpus may repeat: lines, sentences, and labels such as `Site:`.

Every text that a model reads comes here, so all is done by methods of strings, which outrun any expression.
"""

import re
from collections.abc import Iterator
from itertools import islice

from engine.text.spans import Span

_WIDE_ENDS = tuple("。！？：")
_AS_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d_]+")


def piece_spans(text: str, start: int) -> Iterator[Span]:
    """The pieces of the text from `start` on, some of which are blank."""
    for piece in _in_lines(text[start:]).split("\n"):
        yield start, start + len(piece)
        start += len(piece) + (not piece.endswith(_WIDE_ENDS))


def keys_in(text: str) -> Iterator[str]:
    """The key of each piece: how it is compared, with 0 for any number, such as a ticket's."""
    lines = _in_lines(text).encode(errors="surrogatepass").translate(_AS_ZEROS)
    while b"00" in lines:
        lines = lines.replace(b"0000", b"0").replace(b"00", b"0")
    return map(str.strip, lines.decode(errors="surrogatepass").split("\n"))


def key_of(line: str) -> str:
    """The keys of a line's pieces as one."""
    return " ".join(keys_in(line)).strip()


def count_words(text: str, most: int | None = None) -> int:
    """About the number of words, also in Chinese and Japanese. The count stops at `most`."""
    return len([*islice(_WORD.finditer(text), most)])


def _in_lines(text: str) -> str:
    """With a line break in place of the space after a piece, and after each mark that needs no space."""
    text = text.replace(". ", ".\n").replace(": ", ":\n").replace("? ", "?\n").replace("! ", "!\n")
    for mark in () if text.isascii() else _WIDE_ENDS:
        text = text.replace(mark, f"{mark}\n")
    return text
