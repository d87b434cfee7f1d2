"""The marks that mail leaves in a text: where a quoted thread starts, and where a signature does.

mail-parser-reply knows them in 13 languages. Only its patterns are used, since its parser rewrites the text
and so loses the offsets. They backtrack, and are tried only on a few short lines that may be a mark.
"""

import re
from functools import cache
from itertools import islice

from mailparser_reply.constants import MAIL_LANGUAGES

from engine.text.spans import Span

# A line that ends in a colon, perhaps wrapped; or the first three fields of a quoted header.
_MAY_CITE = re.compile(r":[ \r]{0,4}(?=\n|\Z)")
_MAY_BE_HEADER = re.compile(
    r"\n(?:[^\S\n]*+\n|[-_ ]{5}[^\n]{0,80}\n)\s{0,4}((?:[* ]{0,2}\w[\w ]{0,15}[:：][^\n]{1,200}\n){3})"
)
_DATE_OR_ADDRESS = re.compile(r"[\d@]")
LONGEST_CITATION = 200
# Of a longer run of would-be marks, only the first are tried.
MOST_TRIED = 20
# What was forwarded is the message itself.
_FORWARDED = re.compile(r"(?i)forward|weitergeleitet|transféré|réexpédié|reenviado|inoltrato|doorgestuurd")
_QUOTED = (">", "|", ":")


def thread_span(text: str, start: int, end: int) -> Span | None:
    """The earlier mail that is quoted at the end of `text[start:end]`.

    A quotation with an answer under it was chosen by the author, and tells what the answer is about.
    """
    quoted = _closing_quotation(text, start, end)
    marks = [_citation(text, start, end, quoted), _quoted_header(text, start, end)]
    first = min((mark for mark in (quoted, *marks) if mark is not None), default=None)
    return None if first is None else (first, end)


def is_sign_off(line: str) -> bool:
    """Whether a signature may follow this line, as it does `Kind regards,`."""
    return bool(_pattern("signatures").fullmatch(line))


def _closing_quotation(text: str, start: int, end: int) -> int | None:
    """Where the lines start that close the text and all begin with `>`."""
    first = None
    while (line_break := text.rfind("\n", start, end)) >= 0:
        if line := text[line_break:end].strip():
            if not line.startswith(">"):
                break
            first = line_break + 1
        end = line_break
    return first


def _citation(text: str, start: int, end: int, quoted: int | None) -> int | None:
    """Where a line such as `On Monday, Ann wrote:` starts, if no answer comes after what it cites."""
    for colon in islice(_MAY_CITE.finditer(text.replace("：", ":"), start, end), MOST_TRIED):
        cited = text[colon.end() : min(colon.end() + LONGEST_CITATION, end)].lstrip()
        if cited.startswith(_QUOTED) and (quoted is None or text[colon.end() : quoted].strip()):
            continue
        first = colon.start()
        for _ in range(2):
            first = text.rfind("\n", max(start, colon.start() - LONGEST_CITATION), first)
            if first < 0:
                break
            line = " ".join(text[first : colon.start() + 1].split())
            if _DATE_OR_ADDRESS.search(line) and _pattern("wrote_header").fullmatch(line):
                return first + 1
    return None


def _quoted_header(text: str, start: int, end: int) -> int | None:
    """Where the `From:`, `Sent:` and `To:` of an earlier mail start, with any rule above them."""
    for header in islice(_MAY_BE_HEADER.finditer(text, start, end), MOST_TRIED):
        known = _pattern("from_header").match(header[1])
        if known and known.end() >= len(header[1]) - 1:
            above = text[max(start, header.start() - 60) : header.start(1)].strip().rpartition("\n")[2]
            return None if _FORWARDED.search(above) else header.start() + 1
    return None


@cache
def _pattern(mark: str) -> re.Pattern[str]:
    """The library's expressions for one kind of mark, in all its languages."""
    known = [marks[mark] for marks in MAIL_LANGUAGES.values() if marks.get(mark)]
    if mark == "signatures":
        return re.compile(
            f"(?:{'|'.join(each.rstrip(',，') for own in known for each in own)})[,，.!]?", re.I
        )
    return re.compile("|".join(f"(?:{each})" for each in known), re.I)
