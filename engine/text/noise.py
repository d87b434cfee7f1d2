"""Stretches of text whose words mean nothing: addresses, markup, mail headers.

Each pattern starts with a literal, which `re` finds at memory speed, and never backtracks far. None matches
NUL, which separates the documents of a batch.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from string import ascii_letters, digits

import numpy as np
from numpy.typing import NDArray

Span = tuple[int, int]
Spans = NDArray[np.int64]

_REST_OF_URL = r"[!#-;=?-\[\]-~]*+"
_ATTRIBUTE = r"""\s++[\w:-]++\s*+=\s*+(?:"[^"<\0]*+"|'[^'<\0]*+'|[^\s"'<>\0]++)"""
_DOMAINS = "com|org|net|edu|gov|info|io|ru|de|uk|jp"
# Addresses are found by their middle, and then extended to the left.
_ADDRESSES = {
    "urls": [
        re.compile(rf"://{_REST_OF_URL}"),
        re.compile(rf"www\.(?<![a-zA-Z]www\.)(?=\w){_REST_OF_URL}"),
        re.compile(rf"\.(?:{_DOMAINS})\b(?:[./](?=\w){_REST_OF_URL})?"),
    ],
    "emails": [re.compile(r"@(?<=[\w.+-]@)[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++")],
}
_IN_ADDRESS = np.isin(np.arange(256), [*(ascii_letters + digits + "._+!%-").encode()])
_LEFTWARDS = np.arange(1, 49)
_CODE, _COMMENT = r"""{}();:=/"'\\""", r"(?<=/)/[^\n{}\0]{0,200}+(?=[\n{}])"
_MARKUP = [
    re.compile(r"<(?i:(script|style))\b[^<>\0]*+>(?:[^<\0]++|<(?!/?(?i:script|style)))*+</(?i:\1)>"),
    re.compile(rf"<(?:/?[a-zA-Z][\w:-]*+(?:{_ATTRIBUTE}(?:\s++[\w-]++\b(?!\s*=))?)*+\s*+/?|![^<>\0]*+)>"),
    re.compile(r"&(?:[a-zA-Z]{2,8}|#x[0-9a-fA-F]{1,6});"),
    re.compile(r"\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2})"),
    # A script that has lost its tags: from a block's brace on, over comments and dense punctuation.
    re.compile(rf"\{{(?:(?<=[():=]\{{)|(?<=[():=] \{{))(?:{_COMMENT}|[^{_CODE}\0]{{0,40}}+[{_CODE}])++"),
    # Lines of uuencode and base64.
    re.compile(r"\n(?:M[!-`]{60}|[A-Za-z0-9+/]{60,76}+={0,2})(?=\r?\n)"),
]

_FIELD = r"[A-Za-z][\w.-]{0,40}+:[^\n\0]*+\n(?:[ \t]++[^\s\0][^\n\0]*+\n)*+"
_HEADER = re.compile(rf"\0\n((?:(?:From)? [^\n\0]*+\n)?(?:{_FIELD}){{2,}}+)")
_SIGN_OF_MAIL = re.compile(r"\n(?:From:[^\n@]*+@|Message-I[Dd]:|Subject:)")
_TOPICAL_FIELD = re.compile(r"\n(?:Subject|Summary|Keywords|Title):(?: *+(?i:re|fwd?):)*+(.*)")
_ATTRIBUTION = re.compile(r":(?:(?<= writes:)|(?<= wrote:))(?=[ \r]*+\n)")
_CITATION = re.compile(r"In article <[^\n\0]*+")
_LONGEST_ATTRIBUTION = 200


def noise_spans(text: str, codes: NDArray, kinds: Collection[str]) -> Spans:
    """The spans of these kinds of noise in a text and its code points, in no order; they may overlap."""
    addresses = as_array(_found([pattern for kind in kinds for pattern in _ADDRESSES.get(kind, ())], text))
    if len(addresses):
        before = _IN_ADDRESS.take(codes.take(addresses[:, :1] - _LEFTWARDS, mode="clip"), mode="clip")
        before[:, -1] = False
        addresses[:, 0] -= before.argmin(1)
    markup = _found(_MARKUP, text) if "markup" in kinds else ()
    headers = _mail_headers(text) if "mail_headers" in kinds else ()
    return np.concatenate([addresses, as_array(chain(markup, headers))])


def as_array(spans: Iterable[Span]) -> Spans:
    """A row for each span."""
    return np.fromiter(chain.from_iterable(spans), np.int64).reshape(-1, 2)


def _found(patterns: list[re.Pattern[str]], text: str) -> Iterator[Span]:
    return map(re.Match.span, chain.from_iterable(pattern.finditer(text) for pattern in patterns))


def _mail_headers(text: str) -> Iterator[Span]:
    """A message's header but for its subject, and lines such as `On Monday, Ann <a@b.c> wrote:`."""
    for header in _HEADER.finditer(text):
        start, end = header.span()
        if _SIGN_OF_MAIL.search(text, start, end):
            for field in _TOPICAL_FIELD.finditer(text, start, end):
                yield start, field.start(1)
                start = field.end()
            yield start, end
    for colon in _ATTRIBUTION.finditer(text):
        end = colon.end()
        start = text.rfind("\n", max(end - _LONGEST_ATTRIBUTION, 0), end)
        if start >= 0 and "@" in text[start:end]:
            yield start, end
    yield from _found([_CITATION], text)
