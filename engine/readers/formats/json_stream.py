"""Reads a JSON text value by value, so that an array of any size takes the memory of one element.

ijson would refuse what people's files hold: line breaks inside strings, NaN, and integers over 64 bits.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

import msgspec

from engine.readers.read_options import OptionError
from engine.readers.read_report import Place, TextFile

_SPACE = re.compile(r"\s*")
# People paste line breaks and tabs into strings.
_DECODER = json.JSONDecoder(strict=False)
BLOCK = 1 << 20
# An escaped character takes six; a value that fails this close to the buffer's end may only be cut short.
ESCAPE = 6
# About the memory of a small value, such as the three characters of `[],`.
VALUE_BYTES = 64


class JsonStream:
    """A position in a JSON text."""

    def __init__(self, text: TextFile, stream: TextIO) -> None:
        self._text, self._stream = text, stream
        self._buffer, self._at = "", 0
        self._line, self._counted = 1, 0
        self._tried = 0  # Up to here, `whole_lines` has nothing to give.

    @property
    def place(self) -> Place:
        """The line that comes next."""
        self._line += self._buffer.count("\n", self._counted, self._at)
        self._counted = self._at
        return Place(self._text.file, "line", self._line)

    def peek(self) -> str:
        """The next character that is not a space; empty at the end."""
        while True:
            self._at = _SPACE.match(self._buffer, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def take(self, character: str) -> bool:
        """Steps over the next character if it is this one."""
        found = self.peek() == character
        self._at += found
        return found

    def expect(self, character: str) -> None:
        """Steps over a character that must come next."""
        if not self.take(character):
            raise self._malformed(f"Expecting {character!r}")

    def value(self) -> Any:
        """The next value, whole."""
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
                if end < len(self._buffer) - 2 or not self._read_more():
                    self._at = end
                    return value
            except json.JSONDecodeError as error:
                cut_short = (
                    error.msg.startswith("Unterminated") or error.pos >= len(self._buffer) - 2 * ESCAPE
                )
                if not (cut_short and self._read_more()):
                    raise self._malformed(error.msg) from error
            except (RecursionError, ValueError) as error:
                raise self._malformed("It is nested too deeply, or a number is too long") from error

    def whole_lines(self) -> Iterator[tuple[Place, Any]]:
        """The next values, while each is the rest of a line and is strict JSON. msgspec is faster."""
        while self._at >= self._tried:
            end = self._buffer.find("\n", self._at)
            try:
                value = msgspec.json.decode(self._buffer[self._at : max(end, 0)])
            except (msgspec.DecodeError, RecursionError, ValueError):
                self._tried = end if end >= 0 else len(self._buffer)
                return
            place = self.place
            self._at = self._counted = end + 1
            self._line += 1
            yield place, value

    def members(self, closing: str) -> Iterator[None]:
        """Stops before each member of the array or object that was just opened."""
        while not self.take(closing):
            yield
            if self.peek() != closing:
                self.expect(",")

    def _read_more(self) -> bool:
        place, rest = self.place, self._buffer[self._at :]
        self._text.limits.check("document_characters", len(rest) // ESCAPE, place)
        if more := self._stream.read(max(BLOCK, len(rest))):
            self._buffer, self._at, self._counted, self._tried = rest + more, 0, 0, 0
            if VALUE_BYTES * len(self._buffer) > self._text.limits.opening_bytes:
                values = sum(map(self._buffer.count, "[{,"))
                self._text.limits.check("opening_bytes", VALUE_BYTES * values, place)
        return bool(more)

    def _malformed(self, cause: str) -> OptionError:
        return OptionError(
            f"The value at {self.place} is not valid JSON: {cause.removesuffix(' at')}.",
            "Mend or remove it; if the file is not JSON, set format.",
            format=["csv", "lines", "text"],
        )
