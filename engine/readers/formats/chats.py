"""Exports of Slack, Telegram and WhatsApp: a record for each message that somebody wrote."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any

from engine.errors import InputError
from engine.readers.files import File
from engine.readers.formats.json_stream import JsonStream
from engine.readers.read_report import Place, ReadReport, Record, Records, TextFile

ROLES = {"text_column": "text", "date_column": "date"}
# Somebody may have put so many lines above an export.
WHATSAPP_TITLE_LINES = 5
LEFT_OUT = "Chat events and messages with no text, such as joins and photos, were left out."

_SLACK = re.compile(
    r'\s*+\[\s*+\{(?=.{0,4000}?"type"\s*:\s*"message").{0,4000}?"ts"\s*:\s*"\d{9,10}\.\d+"', re.S
)
_SLACK_DAY = re.compile(r"(?:.*/)?[^/]+/\d{4}-\d\d-\d\d\.json")
_SLACK_LINK = re.compile(r"<([@#!]?)([^<>|]*+)(?:\|([^<>]*+))?>")
_SLACK_WRITTEN = (None, "thread_broadcast", "me_message", "file_share", "bot_message")
_TELEGRAM = re.compile(
    r'(?=\s*+\{.{0,4000}?"(?:messages"\s*:\s*\[|about"\s*:\s*"[^"]{0,200}Telegram))'
    r'.{0,4000}?"(?:type"\s*:\s*"(?:personal_chat|p\w{5,6}_(?:group|supergroup|channel))"'
    r'|date_unixtime"|about"\s*:\s*"[^"]{0,200}Telegram)',
    re.S,
)
# Android writes `13/03/2024, 09:00 - Ann: Hello`, and an iPhone `[13/03/2024, 09:00:05] Ann: Hello`.
_WHATSAPP = re.compile(
    r"[\ufeff\u200e]*+\[?(\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4})\.?,?\s++(\d\d?)[:.](\d\d(?:[:.]\d\d)?)"
    r"(?:\s?([aApP])\.?\s?[mM]\.?)?(?:\]\s|\s[-–]\s)(?:([^:\n]{1,80}):\s)?"
)
# In any language, Android puts what stands for a file in angle brackets, and an iPhone after this mark.
_WHATSAPP_FILE = re.compile(
    r"<[^<>]{1,60}>|\u200e.*|\S+\.\w{3,4} \([^()]+\)|This message was deleted|null", re.S
)


def looks_like_chat(head: str) -> bool:
    """Whether a text starts as one of the three exports does."""
    openings = [_WHATSAPP.match(line) for line in head[:20_000].strip().splitlines()[:50]]
    is_whatsapp = any(openings[:WHATSAPP_TITLE_LINES]) and any(opening and opening[5] for opening in openings)
    return is_whatsapp or bool(_SLACK.match(head) or _TELEGRAM.match(head))


def read_chat(text: TextFile, report: ReadReport, names: Mapping[str, str] | None = None) -> Records:
    """`names` are those of a Slack workspace's users, by id."""
    opening = text.head(100).lstrip()[:1]

    def records() -> Iterator[Record]:
        if _WHATSAPP.match(text.head(200).lstrip()) or opening not in ("[", "{"):
            found = _whatsapp(text)
        else:
            found = _slack(text, names or {}) if opening == "[" else _telegram(text)
        try:
            for place, record in found:
                if record and record["text"].strip():
                    yield place, record
                else:
                    report.warn(LEFT_OUT)
        except (AttributeError, TypeError, KeyError, ValueError, OverflowError) as error:
            if isinstance(error, InputError):
                raise
            raise InputError(
                f"{text.file} is not laid out as Slack and Telegram export it. Export it again, or set "
                "format=json."
            ) from error

    return records


def slack_workspace(files: list[File], report: ReadReport) -> list[Records]:
    """A reader for each day of each channel, if the files are a workspace's export."""
    lists = {
        name: [file for file in files if PurePosixPath(file.name).name == name]
        for name in ("users.json", "channels.json")
    }
    days = [file for file in files if _SLACK_DAY.fullmatch(file.name)] if any(lists.values()) else []
    if not days or not any(_SLACK.match(TextFile.of(day, report).head()) for day in days[:20]):
        return []
    users = (user for file in lists["users.json"] for user in _whole(TextFile.of(file, report)))
    names = {str(user.get("id")): _name_of(user) for user in users if isinstance(user, dict)}
    return [read_chat(TextFile.of(day, report), report, names) for day in days]


def _whole(text: TextFile) -> Any:
    with text.open() as stream:
        values = JsonStream(text, stream)
        return values.value() or [] if values.peek() else []


def _name_of(user: dict[str, Any]) -> str:
    return str(user.get("real_name") or user.get("name") or "")


def _slack(text: TextFile, names: Mapping[str, str]) -> Iterator[Record]:
    def shown(link: re.Match[str]) -> str:
        sign, target, label = link.groups()
        name = label or names.get(target, target)
        return f"@{name.lstrip('@').replace(' ', '_')}" if sign in ("@", "!") else sign + name

    channel = PurePosixPath(text.file.name).parent.name
    for number, message in enumerate(_whole(text), 1):
        user = message.get("user", "")
        record = {
            "date": _from_unix(message["ts"]),
            "author": names.get(user)
            or _name_of(message.get("user_profile", {}))
            or message.get("username", user),
            "channel": channel,
            "thread": message.get("thread_ts"),
            "text": html.unescape(_SLACK_LINK.sub(shown, message.get("text", ""))),
        }
        yield (
            Place(text.file, "message", number),
            record if message.get("subtype") in _SLACK_WRITTEN else None,
        )


def _telegram(text: TextFile) -> Iterator[Record]:
    """One chat's export, or a whole account's. A text with links or styles is a list of its parts."""
    export = _whole(text)
    chats: Iterable[dict[str, Any]] = export["chats"]["list"] if "chats" in export else [export]
    messages = ((chat, message) for chat in chats for message in chat["messages"])
    for number, (chat, message) in enumerate(messages, 1):
        parts = message.get("text", "")
        record = {
            "date": _from_unix(message["date_unixtime"]) if "date_unixtime" in message else message["date"],
            "author": message.get("from") or "",
            "channel": chat.get("name") or "",
            "text": parts
            if isinstance(parts, str)
            else "".join(each if isinstance(each, str) else each["text"] for each in parts),
        }
        yield Place(text.file, "message", number), record if message.get("type") == "message" else None


def _from_unix(seconds: str) -> str:
    return datetime.fromtimestamp(int(float(seconds)), UTC).isoformat()


def _whatsapp(text: TextFile) -> Iterator[Record]:
    """The day stays as it is written, since only the whole column shows the order of its parts."""
    for place, opening, lines in text.runs(_WHATSAPP):
        day, hour, minutes, half, author = opening.groups()
        hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
        said = "".join(lines).strip().removesuffix("<This message was edited>").rstrip(" \u200e")
        date = f"{day.replace(' ', '')} {hours:02}:{minutes.replace('.', ':')}"
        is_written = author and not _WHATSAPP_FILE.fullmatch(said)
        yield (
            place,
            {"date": date, "author": author.strip("~\u202f\u200e "), "text": said} if is_written else None,
        )
