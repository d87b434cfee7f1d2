"""Mail: mbox and eml, by the standard library's parser, which runs in the extractor's child process."""

import mailbox
import re
from collections.abc import Iterator
from contextlib import closing
from email import message_from_bytes, policy
from email.message import EmailMessage
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

from engine.readers.files import File, encoding_of
from engine.readers.formats.extractor import Extractor
from engine.readers.read_report import Place, ReadReport, Record, Records

ROLES = {"text_column": "text", "title_column": "subject", "date_column": "date"}
_MBOX = re.compile(rb"From \S+ [^\n]*\d\d:\d\d[^\n]*\n[A-Za-z][\w-]*:")
_FIELD = re.compile(rb"[A-Za-z][\w-]*:")
_OWN_FIELD = re.compile(rb"(?im)^(from|message-id|mime-version|received|return-path):")
_ESCAPED_FROM = re.compile(rb"(?m)^>(>*From )")
_BLOCKS = frozenset(["p", "div", "br", "tr", "li", "hr", "blockquote", "h1", "h2", "h3", "h4"])
_UNSEEN = frozenset(["style", "script", "title"])


def looks_like_mail(file: File) -> bool:
    """Whether the file starts as a mailbox does, or with the header of a mail."""
    head = file.head(1 << 13)
    fields = {name.lower() for name in _OWN_FIELD.findall(re.split(rb"\n\r?\n", head)[0])}
    return bool(_MBOX.match(head) or (_FIELD.match(head) and len(fields) > 1))


def read_mail(file: File, report: ReadReport, extractor: Extractor) -> Records:
    """A record for each message. Attachments are left out."""

    def records() -> Iterator[Record]:
        for number, record in enumerate(extractor.extract_or_refuse(messages, file), 1):
            place = Place(file, "message", number)
            if record is None:
                report.warn(f"Nothing was read from {place}, which is damaged or is no mail.")
            else:
                yield place, record

    return records


def messages(path: Path) -> Iterator[dict[str, Any] | None]:
    """The fields of each message, or None for one that can't be parsed."""
    with path.open("rb") as stream:
        is_mailbox = stream.read(5) == b"From "
    if not is_mailbox:
        yield _fields(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
        return
    with closing(mailbox.mbox(path, create=False)) as box:
        for key in box.iterkeys():
            yield _fields(_ESCAPED_FROM.sub(rb"\1", box.get_bytes(key)))


def _fields(raw: bytes) -> dict[str, Any] | None:
    try:
        message = message_from_bytes(raw, policy=policy.default)
        moment = getattr(message["date"], "datetime", None)
        fields = {"date": moment.isoformat() if moment else str(message["date"] or "")}
        for column, name in {
            "author": "from",
            "to": "to",
            "subject": "subject",
            "message_id": "message-id",
        }.items():
            fields[column] = str(message[name] or "").strip()
        return fields | {"text": _body(message)} if message.keys() else None
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError):
        # The parser of headers raises any of these for some malformed ones.
        return None


def _body(message: EmailMessage) -> str:
    """The plain text, or else that of the HTML. A charset that is missing or wrong is detected."""
    part = message.get_body(("plain", "html"))
    if part is None:
        return ""
    data = part.get_payload(decode=True)
    assert isinstance(data, bytes)
    try:
        text = data.decode(part.get_content_charset("utf-8"))
    except (UnicodeError, LookupError):
        text = data.decode(encoding_of(data) or "utf-8", "replace")
    if part.get_content_subtype() == "html":
        text = _HtmlText.of(text)
    return text.replace("\r\n", "\n").strip()


class _HtmlText(HTMLParser):
    """The lines that a mail program shows. Those of a quotation start with `>`, as in plain text."""

    def __init__(self) -> None:
        super().__init__()
        self._lines, self._quoted, self._is_seen = [[""]], 0, True

    @classmethod
    def of(cls, html: str) -> str:
        parser = cls()
        parser.feed(html)
        parser.close()
        lines = (mark + " ".join("".join(pieces).split()) for mark, *pieces in parser._lines)
        return re.sub(r"\n{3,}", "\n\n", "\n".join(lines))

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self._is_seen, self._quoted = tag not in _UNSEEN, self._quoted + (tag == "blockquote")
        self._break_at(tag)

    def handle_endtag(self, tag: str) -> None:
        self._is_seen, self._quoted = True, max(self._quoted - (tag == "blockquote"), 0)
        self._break_at(tag)

    def handle_data(self, data: str) -> None:
        if self._is_seen:
            self._lines[-1].append(data)

    def _break_at(self, tag: str) -> None:
        if tag in _BLOCKS:
            self._lines.append(["> " if self._quoted else ""])
        elif tag == "td":
            self._lines[-1].append(" ")
