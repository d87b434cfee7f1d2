"""Stretches of text whose words mean nothing: addresses, markup, mail headers.

Each pattern starts with a literal, which `re` finds at memory speed, and repeats a bounded number of
times. None matches NUL, which separates the documents of a batch.
"""

import re
from collections.abc import Collection, Iterator

Span = tuple[int, int]

_REST_OF_URL = r"""[!#-;=?-\[\]-~]*+"""
_ATTRIBUTE = r"""\s++[\w:-]++(?:\s*+=\s*+(?:"[^"<\0]*+"|'[^'<\0]*+'|[^\s"'<>\0]++))"""
_DOMAINS = "com|org|net|edu|gov|info|io|ru|de|uk|jp"
_PATTERNS = {
    "urls": [
        rf"://{_REST_OF_URL}",
        rf"www\.(?<![a-zA-Z]www\.)(?=\w){_REST_OF_URL}",
        rf"\.(?:{_DOMAINS})\b(?<=[a-z])(?:[./](?=\w){_REST_OF_URL})?",
    ],
    "emails": [r"@(?<=[\w.+-]@)[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++"],
    "markup": [
        r"<(?i:(script|style))\b[^<>\0]*+>(?:[^<\0]++|<(?!/?(?i:script|style)))*+</(?i:\1)>",
        rf"<(?:/?[a-zA-Z][\w:-]*+(?:(?:{_ATTRIBUTE})++(?:\s++[\w-]++)?)?\s*+/?|![^<>\0]*+)>",
        r"&(?:[a-zA-Z]{2,8}|#x[0-9a-fA-F]{1,6});",
        r"\n(?:M[!-`]{60}|[A-Za-z0-9+/]{60,76}={0,2})(?=\r?\n)",
    ],
}
_COMPILED = {kind: [re.compile(pattern) for pattern in patterns] for kind, patterns in _PATTERNS.items()}
# Addresses are found by their middle; this reads the part before it, backwards.
_START_OF_ADDRESS = re.compile(r"[A-Za-z0-9._+!%-]*")
_LONGEST_START = 64

_FIELDS = re.compile(r"\0\n((?:[A-Za-z][\w-]{0,40}:[^\n\0]*+\n(?:[ \t]++[^\s\0][^\n\0]*+\n)*+){2,}+)")
_SENDER = re.compile(r"^From:[^\n@]*+@|^(?:Message-I[Dd]|Subject):", re.MULTILINE)
_TOPICAL_FIELD = re.compile(r"^(?:Subject|Summary|Keywords|Title):(?: *+(?i:re|fwd?):)*+(.*)", re.MULTILINE)
_ATTRIBUTION = re.compile(r" (?:writes|wrote):(?=[ \r]*+\n)")
_LONGEST_ATTRIBUTION = 200


def noise_spans(text: str, kinds: Collection[str]) -> Iterator[Span]:
    """The spans of these kinds of noise, in no order; they may overlap."""
    for kind in kinds:
        for pattern in _COMPILED.get(kind, ()):
            for match in pattern.finditer(text):
                start, end = match.span()
                yield (start if kind == "markup" else _address_start(text, start)), end
    if "mail_headers" in kinds:
        yield from _mail_headers(text)


def _address_start(text: str, middle: int) -> int:
    before = _START_OF_ADDRESS.match(text[max(middle - _LONGEST_START, 0) : middle][::-1])
    return middle - (before.end() if before else 0)


def _mail_headers(text: str) -> Iterator[Span]:
    """A message's header but for its subject, and lines such as `On Monday, Ann <a@b.c> wrote:`."""
    for header in _FIELDS.finditer(text):
        start, end = header.span(1)
        if _SENDER.search(text, start, end):
            for field in _TOPICAL_FIELD.finditer(text, start, end):
                yield start, field.start(1)
                start = field.end()
            yield start, end
    for verb in _ATTRIBUTION.finditer(text):
        start = text.rfind("\n", max(verb.start() - _LONGEST_ATTRIBUTION, 0), verb.start())
        if start >= 0 and "@" in text[start : verb.start()]:
            yield start, verb.end()
