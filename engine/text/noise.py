"""Stretches of text whose words mean nothing: addresses, handles, markup, mail headers, boilerplate.

No pattern backtracks far, and none matches NUL, which separates the documents of a batch. A group that
repeats possessively is atomic too, `(?>…)*+`, since Python before 3.11.5 matches `(?:…)*+` wrongly.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from string import ascii_letters, digits

import numpy as np
from numpy.typing import NDArray

from engine.text.spans import Pattern, Span, Spans, as_array, matched_spans, matches

_BETWEEN_NAMES = "by|the|and|for|of|on behalf|part|under exclusive licen[cs]e to"
_RESERVED = (
    "All [Rr]ights [Rr]eserved|Tous droits réservés|Todos los derechos reservados|Alle Rechte vorbehalten|"
    "Все права защищены"
)
# Only years, names and the words between them, since a notice may run straight on into the text.
_NOTICE = (
    rf"(?>[ ,&–-]++|\d{{4}}|(?!{_RESERVED})[A-Z][\w'()]*+|\.(?=\w)|\. (?=Published by)"
    rf"|(?:{_BETWEEN_NAMES})\b){{1,40}}+(?:\.? ?(?:{_RESERVED}))?"
)
_NOTICES = [
    Pattern("©", rf"©(?<!\w©){_NOTICE}"),
    Pattern("(", rf"\([cC]\)(?= ?(?:19|20)\d\d\b){_NOTICE}"),
    Pattern("C", rf"Copyright(?=:? ?(?:©|\([cC]\)|\d{{4}})){_NOTICE}"),
    Pattern("All rights reserved", "All rights reserved"),
    Pattern("Sent from my ", r"Sent from my (?:iPhone|iPad|Android|BlackBerry|Samsung|Galaxy)\b"),
]
_ENCODED = [
    # uuencode as mail mangles it: with spaces for zeros, quoted, or a little too short or long.
    Pattern("\n", r"\n(?>[>|: ]{0,4}+M(?=[A-Z0-9 ,.'!?-]*+[!-`])[ -`]{56,64}+\r?\n){2,}+"),
    Pattern(";", r";base64,[A-Za-z0-9+/=]++"),
    Pattern(
        "-----BEGIN ", r"-----BEGIN (?!PGP SIGNED)[A-Z ]{3,30}-----(?>[^-\0]++|-(?!----))*+-----END [A-Z ]++"
    ),
]


def boilerplate_spans(text: str, sentences: Sequence[str]) -> Iterator[Span]:
    """The notices, the encoded files and these sentences in a text."""
    yield from matched_spans(chain(_NOTICES, _ENCODED), text)
    for sentence in sentences:
        end = 0
        while (start := text.find(sentence, end)) >= 0:
            yield start, (end := start + len(sentence))


_REST_OF_URL = r"[!#-;=?-\[\]-~]*+"
_ATTRIBUTE = r"""\s++[\w:-]++\s*+=\s*+(?:"[^"<\0]*+"|'[^'<\0]*+'|[^\s"'<>\0]++)"""
_DOMAINS = "com|org|net|edu|gov|info|io|ru|de|uk|jp"
# Addresses are found by their middle, and then extended to the left.
_ADDRESSES = {
    "urls": [Pattern("/", rf"://{_REST_OF_URL}")],
    "emails": [Pattern("@", r"@(?<=[\w.+-]@)[A-Za-z0-9-]++(?>\.[A-Za-z0-9-]++)++")],
}
_DOMAIN = [
    Pattern(
        ".", rf"\.(?:(?<=www\.)(?<![a-zA-Z]www\.)(\w{_REST_OF_URL})|(?:{_DOMAINS})\b([./]\w{_REST_OF_URL})?)"
    )
]
_IN_ADDRESS = np.isin(np.arange(256), [*(ascii_letters + digits + "._+!%-").encode()])
_LEFTWARDS = np.arange(1, 49)
# The end of a name with a dot in it, backwards.
_HOST = re.compile(r"[\w-]++\.\w")
_CODE, _COMMENT = r"""{}();:=/"'\\""", r"(?<=/)/[^\n{}\0]{0,200}+(?=[\n{}])"
_PATTERNS = {
    "handles": [
        Pattern("@", r"@(?<![A-Za-z0-9_]@)[A-Za-z_]\w?[A-Za-z0-9_]*+(?:[.-][a-z0-9_]++(?![A-Z]))?"),
        Pattern("RT @", r"RT(?<!\wRT)(?= @)"),
        Pattern("/", r"/(?<=(?<![\w.])u/)[A-Za-z0-9_-]{3,20}+"),
    ],
    "markup": [
        Pattern("<", r"<(?i:(script|style))\b[^<>\0]*+>(?>[^<\0]++|<(?!/?(?i:script|style)))*+</(?i:\1)>"),
        Pattern(
            "<", rf"<(?:/?[a-zA-Z][\w:-]*+(?>{_ATTRIBUTE}(?:\s++[\w-]++\b(?!\s*=))?)*+\s*+/?|![^<>\0]*+)>"
        ),
        Pattern("\\", r"\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2})"),
        # Lines of uuencode and base64.
        Pattern("\n", r"\n(?=[^ ]{60})(?:M[!-`]{60}|[A-Za-z0-9+/]{60,76}+={0,2})(?=\r?\n)"),
    ],
}
# The ampersand is left out, since a word may start with the entity of a letter.
_ENTITY = [Pattern(";", r"&((?:[a-zA-Z]{2,8}|#x[0-9a-fA-F]{1,6});)")]
# A script that has lost its tags: from a block's brace on, over comments and dense punctuation.
_SCRIPT = [
    Pattern("{", rf"\{{(?:(?<=[():=]\{{)|(?<=[():=] \{{))(?>{_COMMENT}|[^{_CODE}\0]{{0,40}}+[{_CODE}])++")
]

_FIELD = r"[A-Za-z][\w.-]{0,40}+:[^\n\0]*+\n(?>[ \t]++[^\s\0][^\n\0]*+\n)*+"
_HEADER = re.compile(rf"\0\n((?:(?:From)? [^\n\0]*+\n)?(?>{_FIELD}){{2,}}+)")
_OWN_HEADER = re.compile(_HEADER.pattern.removeprefix(r"\0\n"))
_SIGN_OF_MAIL = re.compile(r"\n(?:From:[^\n@]*+@|Message-I[Dd]:|Subject:)")
_MAIL_FIELDS = (
    "from|to|cc|bcc|date|sent|sender|received|references|path|lines|newsgroups|distribution|organi[sz]ation|"
    "originator|expires|approved|supersedes|disclaimer|xref|status|importance|precedence|attachments"
)
# The value of a field that is not mail's own, such as a subject or a ticket's description.
_WRITTEN_FIELD = re.compile(
    rf"\n(?!(?i:{_MAIL_FIELDS}):)[A-Za-z]++:(?> *+(?i:re|fwd?):)*+(.*+(?>\n[ \t].*+)*+)"
)
_ATTRIBUTION = [Pattern("@", r":(?:(?<= writes:)|(?<= wrote:))(?=[ \r]*+\n)")]
_ENDS_IN_SENDER = re.compile(r"@(?:\S*+|[^@]*[>)])\s++(?:writes|wrote):\Z")
_CITATION = [Pattern("<", r"In article <[^<>\s\0]*+>(?:,? ++[^\s@\0]++@[^\s\0]++(?: \([^()\n\0]*+\))?)?")]
_CITING_LINE = [Pattern("<", r"In article <[^\n\0]*+")]
_LONGEST_ATTRIBUTION = 200


def noise_spans(
    text: str, codes: NDArray, kinds: Collection[str], boilerplate: Sequence[str], bare: bool
) -> Spans:
    """The spans of these kinds of noise in a text, in no order and perhaps overlapping.

    `codes` are the text's code points. `boilerplate` and `bare` are those of `tokens.Cutting`.
    """
    middles = [matched_spans(_ADDRESSES.get(kind, ()), text) for kind in kinds]
    spans = [matched_spans(_PATTERNS.get(kind, ()), text) for kind in kinds]
    if "urls" in kinds:
        endings, hosts = _domains(text)
        (middles if bare else spans).append(iter(endings))
        middles.append(iter(hosts))
    if "markup" in kinds:
        spans.append(_entities_and_scripts(text))
    if "mail_headers" in kinds:
        spans += [_mail_headers(text), matched_spans(_CITING_LINE if bare else _CITATION, text)]
    if "boilerplate" in kinds:
        spans.append(boilerplate_spans(text, boilerplate))
    addresses = as_array(chain(*middles))
    if len(addresses):
        before = _IN_ADDRESS.take(codes.take(addresses[:, :1] - _LEFTWARDS, mode="clip"), mode="clip")
        before[:, -1] = False
        addresses[:, 0] -= before.argmin(1)
    return np.concatenate([addresses, as_array(chain(*spans))])


def _domains(text: str) -> tuple[list[Span], list[Span]]:
    """The endings of names such as `Amazon.com` and `asp.net`, and those of hosts or paths."""
    endings: list[Span] = []
    hosts: list[Span] = []
    for domain in matches(_DOMAIN, text):
        start = domain.start()
        is_host = domain.lastindex or _HOST.match(text[max(start - len(_LEFTWARDS), 0) : start][::-1])
        (hosts if is_host else endings).append(domain.span())
    return endings, hosts


def _entities_and_scripts(text: str) -> Iterator[Span]:
    """A script ends at its last brace or semicolon, whatever prose comes after."""
    yield from (entity.span(1) for entity in matches(_ENTITY, text))
    for script in matches(_SCRIPT, text):
        yield script.start(), script.start() + max(map(script[0].rfind, "{};")) + 1


def end_of_header(text: str) -> int:
    """Where the body starts in the text of one mail; 0 if the text has no header."""
    header = _OWN_HEADER.match(text)
    return header.end() - 1 if header and _SIGN_OF_MAIL.search(f"\n{header[0]}") else 0


def _mail_headers(text: str) -> Iterator[Span]:
    """A message's header but for what its author wrote, and lines such as `On Monday, Ann <a@b.c> wrote:`."""
    for header in _HEADER.finditer(text):
        start, end = header.span(1)
        if _SIGN_OF_MAIL.search(text, start - 1, end):
            for field in _WRITTEN_FIELD.finditer(text, start - 1, end):
                yield start, field.start(1)
                start = field.end()
            yield start, end
    for _, end in matched_spans(_ATTRIBUTION, text):
        start = text.rfind("\n", max(end - _LONGEST_ATTRIBUTION, 0), end)
        if start >= 0 and _ENDS_IN_SENDER.search(text, start, end):
            yield start, end
