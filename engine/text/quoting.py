"""A stretch of a document as it is shown outside it: on one line, and without people's contact details."""

import html

import regex

# An address or a number that a stretch cuts through is recognised if it lies within this reach.
REACH = 100
LONGEST_WORD = 30

_ENTITY = regex.compile(r"&#?\w{1,10};")
_ADDRESS = r"[A-Za-z0-9_.+%'\p{Latin}\p{Cyrillic}-]{1,64}(?:@|&#64;|＠)[\w-]+(?:\.[\w-]+)+"
_YEAR = r"(?:19|20)\d\d"
_DATE = rf"{_YEAR}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]{_YEAR}|{_YEAR} ?[-–/] ?{_YEAR}"
# Seven digits or more, with what people write between those of a phone number.
_NUMBER = r"(?:\+ ?)?\(?\d(?:[\p{Zs}()./\p{Pd}]{0,3}\d){6,}"
_CONTACT = regex.compile(
    rf"(?P<email>{_ADDRESS})|(?:{_DATE})(?![-./]?\d)(*SKIP)(*FAIL)|(?P<number>{_NUMBER})"
)


def quoted(text: str, start: int = 0, end: int | None = None) -> str:
    """`text[start:end]`, with `[email]` for a mail address and `[number]` for what may be a phone number."""
    end, pieces = len(text) if end is None else end, []
    for contact in _CONTACT.finditer(text, max(start - REACH, 0), end + REACH):
        if contact.end() > start and contact.start() < end:
            pieces += [text[start : contact.start()], "[email]" if contact["email"] else "[number]"]
            start = contact.end()
    whole = "".join([*pieces, text[start:end]])
    return " ".join(_ENTITY.sub(lambda entity: html.unescape(entity[0]), whole).split())


def shortened(line: str, characters: int) -> str:
    """At most so many characters. A cut is marked, and falls between words if there is a space near it."""
    if len(line) <= characters:
        return line
    head = line[: characters - 2]
    return f"{head[:-LONGEST_WORD]}{head[-LONGEST_WORD:].rsplit(' ', 1)[0]} …"
