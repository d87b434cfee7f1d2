"""Finds the wrapping of a text: what its model has learnt, and what the marks of mail show."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice, repeat
from typing import Annotated

import regex
from pydantic import BaseModel, Field

from engine.text.noise import end_of_header
from engine.text.spans import Span
from engine.text.wrapping.cutting import count_words, key_of, keys_in, piece_spans
from engine.text.wrapping.mail_marks import is_sign_off, thread_span

MOST_PIECES, LONGEST_PIECE = 2000, 1000
# A piece is common if this share of the documents hold it.
COMMON = 0.02
# A piece of this many characters is more than a name or a greeting.
LONG_PIECE = 30
# With fewer words of its own, such as "Any news?", a reply is about whatever it quotes.
OWN_WORDS = 3
# A signature has at most so many lines, of at most so many characters, and its first has fewer.
SIGNATURE_LINES, SIGNATURE_WIDTH, LONGEST_SIGN_OFF = 10, 100, 45
# A text that lacks its full stop runs on into a footer. This many long pieces are looked for at such ends.
RUN_ON_PIECES = 30
_NAME = regex.compile(r"(?:[\p{Lu}\p{Lo}][\w.'’-]*+[ ,]*+(?:(?:de|van|von|der|da|di|la) )*){1,4}(?:$|[|(–-])")
_PROSE = regex.compile(r"(?:\S++ ++){3}.*\p{Ll}[.!?]$")

Share = Annotated[float, Field(ge=0, le=1)]


class Wrapping(BaseModel, frozen=True):
    """What a model passes over. All shares are of its training corpus, as a sample shows them.

    `pieces` has the keys of the repeated pieces, the commonest first, with the share of documents that hold
    each. `threads` and `signatures` are the shares of documents in which the marks of mail show one.
    `characters` is the share of the text that all of these take.
    """

    pieces: dict[Annotated[str, Field(min_length=1, max_length=LONGEST_PIECE)], Share] = Field(
        {}, max_length=MOST_PIECES
    )
    threads: Share = 0
    signatures: Share = 0
    characters: Share = 0

    def spans(self, text: str) -> list[Span]:
        """The text's wrapping, in no order and perhaps overlapping."""
        if not self.pieces and "\n" not in text:
            return []
        repeated, *marked = self.parts(text)
        return repeated + [span for span in marked if span]

    def parts(self, text: str) -> tuple[list[Span], Span | None, Span | None]:
        """The learnt pieces, the quoted thread and the signature. A mail's own header has none of them."""
        start = end_of_header(text)
        repeated = [*self._repeated(text, start)] if self.pieces else []
        return repeated, *self._marked(text, start, repeated)

    def _repeated(self, text: str, first: int) -> Iterator[Span]:
        keys, pieces, endings = [*keys_in(text[first:])], self.pieces, self._run_on
        if pieces.keys().isdisjoint(keys) and not (endings and any(map(str.endswith, keys, repeat(endings)))):
            return
        for (start, end), key in zip(piece_spans(text, first), keys, strict=True):
            if key in pieces:
                yield start, end
            elif key.endswith(endings):
                spaces = max(ending.count(" ") for ending in endings if key.endswith(ending))
                yield start + len(text[start:end].rstrip().rsplit(" ", spaces)[0]), end

    def _marked(self, text: str, start: int, repeated: list[Span]) -> tuple[Span | None, Span | None]:
        """The thread and the signature count only if the text has a message of its own before them."""
        thread = thread_span(text, start, len(text))
        if thread and not _has_own_words(text, (start, thread[0]), repeated, OWN_WORDS):
            thread = None
        end = thread[0] if thread else len(text)
        signatures = [(first, end) for first in self._sign_offs(text, start, end, repeated)]
        return thread, next(
            (each for each in signatures[::-1] if _has_own_words(text, (start, each[0]), repeated, 1)), None
        )

    def _sign_offs(self, text: str, start: int, end: int, repeated: list[Span]) -> Iterator[int]:
        """Where each line such as `Regards,` starts that has a name under it and no prose, upwards."""
        below = ""
        for first, line in islice(_lines_upwards(text, start, end, repeated), SIGNATURE_LINES):
            if len(line) > SIGNATURE_WIDTH or (line[-1] in ".!?" and _PROSE.match(line)):
                return
            if below and (line == "--" or (self._signs_off(line) and _NAME.match(below))):
                yield first
            below = line

    def _signs_off(self, line: str) -> bool:
        return len(line) <= LONGEST_SIGN_OFF and (
            is_sign_off(line) or (line[-1] == "," and key_of(line) in self.pieces)
        )

    @cached_property
    def _run_on(self) -> tuple[str, ...]:
        long = (f" {key}" for key, share in self.pieces.items() if len(key) >= LONG_PIECE and share >= COMMON)
        return tuple(islice(long, RUN_ON_PIECES))


def _lines_upwards(text: str, start: int, end: int, repeated: list[Span]) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, each with its start. Long learnt ones, a disclaimer's, are left out."""
    learnt = {
        text.rfind("\n", 0, last - 1) + 1 for first, last in repeated[-50:] if last - first > LONG_PIECE
    }
    while (line_break := text.rfind("\n", start, end)) >= 0:
        if (line := text[line_break:end].strip()) and line_break + 1 not in learnt:
            yield line_break + 1, line
        end = line_break


def _has_own_words(text: str, part: Span, repeated: list[Span], least: int) -> bool:
    """Whether a part of the text has so many words besides those that are repeated."""
    wrapped = sum(count_words(text[start:end]) for start, end in repeated if part[0] <= start < part[1])
    return count_words(text[slice(*part)], most=wrapped + least) == wrapped + least
