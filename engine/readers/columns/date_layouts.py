"""Where each part of a date stands in one way of writing it.

dateparser knows the words of dates in many languages, but takes a millisecond for each. So it is shown one
made-up date for each way of writing, such as `02. März 2003, 04:05`, and its answer tells the figures apart.
"""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from typing import Any, Self
from zoneinfo import ZoneInfo

from engine.readers.columns.column_types import DateLanguage, DateOrder
from engine.readers.columns.date_languages import LANGUAGES, months_in, with_plain_months

# Two figures for a year stand for the hundred years from this one, as in POSIX.
FIRST_SHORT_YEAR = 1969
# The made-up figures. Each is valid as any part, and none is the 0 or 1 that a missing part gets.
_STAND_INS = range(2, 10)
_FIGURE = re.compile(r"(?<![Q\d])\d+")
_YEAR_FIRST = re.compile(r"\D*\d{4}")
# dateparser would give these one offset all year, and takes IST for Israel's.
_ZONE_NAMES = {
    "ET": "America/New_York",
    "CT": "America/Chicago",
    "MT": "America/Denver",
    "PT": "America/Los_Angeles",
    "IST": "Asia/Kolkata",
}
_OFFSET = r"(?:(?:GMT|UTC) ?|(?<=:\d\d)|(?<=\.\d{3})|(?<=\.\d{6})|(?<=[\dMm] ))[-+−]\d\d?(?::?\d\d)?(?!\d)"
_ZONE = re.compile(rf"{_OFFSET}|\b[A-Z][a-z]{{3,}}(?:/[A-Z][A-Za-z_]+)+|\b(?:{'|'.join(_ZONE_NAMES)})\b")
# A fraction of a second, and a remark such as (China Standard Time).
_IGNORED = re.compile(r"(?<=\d:\d\d:\d\d)[.,]\d+|(?<=\d)\s*(?:\([^()]{4,}\)|\[[^\[\]]+\])$")
# What dateparser does not know: `p. m.`, a clock with dots, the colon after the year in logs, and the words
# for year and day in Lithuanian and Latvian.
_RESPELLINGS = [
    (re.compile(r"(?i)\b([ap])\.\s?m\b\.?"), r"\1m"),
    (re.compile(r"(?<!:\d)(\d,? (?:\D+ )?\d\d)\.(\d\d)\.(\d\d)\b"), r"\1:\2:\3"),
    (re.compile(r"(\d{4}):"), r"\1 "),
    (re.compile(r"(?<=\d{4})\.? ?(?:m\.|g\.|gada\b)|(?<=\d) d\.|\b(?:mėn|plkst)\."), " "),
]


@dataclass(frozen=True)
class DateLayout:
    """One way of writing a date.

    `parts` says where the figures stand, and `example` supplies what is written in words, such as the month.
    `half_day` is the hour that AM or PM counts from, or None for a clock of 24 hours.
    """

    example: datetime
    parts: dict[str, slice]
    half_day: int | None
    zone: slice | None

    @property
    def needs_order(self) -> bool:
        """Whether day and month are figures before the year, which people write in either order."""
        return (
            "day" in self.parts
            and "month" in self.parts
            and self.parts["day"].start < self.parts["year"].start
        )

    def in_order(self, order: DateOrder) -> Self:
        """A layout is learnt with the day first; this is the same in another order."""
        if order == "dmy" or not self.needs_order:
            return self
        other = "month" if order == "mdy" else "year"
        return replace(self, parts=self.parts | {"day": self.parts[other], other: self.parts["day"]})

    def read(self, text: str) -> datetime:
        """The moment that a text in this layout names. Raises ValueError if there is no such day or zone."""
        values: dict[str, Any] = {part: int(text[span]) for part, span in self.parts.items()}
        if values["year"] < 100:
            values["year"] = FIRST_SHORT_YEAR + (values["year"] - FIRST_SHORT_YEAR) % 100
        if not self.needs_order:  # Catalogues write 2020/05/00 where they don't know the day.
            values |= {part: 1 for part in ("month", "day") if values.get(part) == values.get("day") == 0}
        if self.half_day is not None:
            values["hour"] = self.half_day + values["hour"] % 12
        if self.zone:
            values["tzinfo"] = _zone(text[self.zone])
        return self.example.replace(**values)


def could_be_date(text: str) -> bool:
    """Whether the text has a year's figures, or those of a day and a short year."""
    return bool(re.search(r"\d{4}|\d\D+\d\d", text))


def learn(text: str, language: DateLanguage | None = None) -> DateLayout | None:
    """The layout of this text, whatever its figures; None if it is no date.

    A month's name is read in one language that has it, if possible in this one. Given several at once,
    dateparser takes `Mart` and `set` for time zones.
    """
    knowing = sorted(months_in(text), key=lambda each: each != language)
    attempts: list[tuple[str, ...]] = [(each,) for each in knowing] or [LANGUAGES]
    return next((layout for languages in attempts if (layout := _learn(text, languages))), None)


def _learn(text: str, languages: tuple[str, ...]) -> DateLayout | None:
    text = _IGNORED.sub(_blank, text)
    zone = _ZONE.search(text)
    text = _ZONE.sub(_blank, text)
    found = [*_FIGURE.finditer(text)]
    if len(found) > len(_STAND_INS) or any(len(figure[0]) not in (1, 2, 4) for figure in found):
        return None
    figures = dict(zip(_STAND_INS, found, strict=False))
    example = _ask(_made_up(text, [*figures]), languages)
    if example is None:
        return None
    shown = {"year": example.year % 100, "day": example.day, "hour": example.hour % 12}
    # The month comes last: if no figure is left for it, it is a word.
    shown |= {"minute": example.minute, "second": example.second, "month": example.month}
    parts = {part: figures.pop(value) for part, value in shown.items() if value in figures}
    if figures or not _has_year(parts) or ((zone or example.tzinfo) and "hour" not in parts):
        return None
    half_day = 12 if example.hour > 12 else None
    if "hour" in parts and not half_day:
        at_twelve = _ask(
            _made_up(text, [12 if value == example.hour else value for value in _STAND_INS]), languages
        )
        half_day = 0 if at_twelve and at_twelve.hour == 0 else None
    spans = {part: slice(*figure.span()) for part, figure in parts.items()}
    return DateLayout(example, spans, half_day, slice(*zone.span()) if zone else None)


def _has_year(parts: dict[str, re.Match[str]]) -> bool:
    """A year of two figures needs its day, so that `Mar 21` and `10, 11, 12` are no dates."""
    long = [part for part, figure in parts.items() if len(figure[0]) == 4]
    if long or "year" not in parts:
        return long == ["year"]
    year = parts["year"]
    is_joined = year.string[: year.start()].endswith(("-", "/", "."))
    return len(year[0]) == 2 and "day" in parts and (is_joined or "month" not in parts)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _made_up(text: str, values: list[int]) -> str:
    """The text with these values for its figures."""
    following = iter(values)
    text = _FIGURE.sub(lambda figure: f"{'20' * (len(figure[0]) == 4)}{next(following):02}", text)
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return " ".join(with_plain_months(text).split())


@lru_cache(maxsize=10_000)
def _ask(text: str, languages: tuple[str, ...]) -> datetime | None:
    try:
        moment = _parser("YMD" if _YEAR_FIRST.match(text) else "DMY", languages).get_date_data(text).date_obj
    except (ValueError, OverflowError):
        return None
    offset = moment and moment.utcoffset()
    return moment and moment.replace(tzinfo=timezone(offset) if offset else None)


@cache
def _parser(order: str, languages: tuple[str, ...]) -> Any:
    from dateparser.date import DateDataParser

    settings = {
        "PARSERS": ["absolute-time"],
        "DATE_ORDER": order,
        "REQUIRE_PARTS": ["year", "month"],
        "PREFER_DAY_OF_MONTH": "first",
    }
    # With no memory of earlier languages, one user's file cannot change how another's is read.
    return DateDataParser([*languages], try_previous_locales=False, use_given_order=True, settings=settings)


@lru_cache(maxsize=1000)
def _zone(written: str) -> tzinfo:
    """The zone of an offset such as `GMT+8`, which is east of Greenwich, or of a name."""
    if offset := re.search(r"([-+−])(\d\d?):?(\d\d)?$", written):
        span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(span if offset[1] == "+" else -span)
    try:
        return ZoneInfo(_ZONE_NAMES.get(written, written))
    except (KeyError, OSError) as error:
        raise ValueError(f"There is no zone {written}.") from error
