"""Settles whether a column of numerals is a rating, another number or a code, and how its cells are read."""

import re
from collections import Counter
from typing import Literal

from engine.readers.columns import column_names
from engine.readers.columns.cell_reader import CellReader
from engine.readers.columns.census import (
    NEGATIVE_CODES,
    PHONE_DIGITS,
    POSITIVE_CODES,
    ColumnCensus,
    is_no_answer,
)
from engine.readers.columns.column_types import ColumnKind, ColumnType, DecimalMark
from engine.readers.columns.numerals import STAR, Numeral, parse_numeral, shortest, unit_name

Meaning = Literal["rating", "quantity", "code"]

# The share of a column's answers that must be numerals: under a name that says so, and under another.
NAMED_SHARE, UNNAMED_SHARE = 0.5, 0.9
SCALE_TOPS = (1, 2, 3, 4, 5, 6, 7, 10, 100)
# The share of a rating's values that may be slips such as 55 for 5.
SLIPS = 0.02
# A code's name in one word, such as `STOREID` or `Kundennummer`.
_JOINED_CODE = re.compile(
    rf"(?:{'|'.join(sorted(column_names.CODE))})(?:id|no|num|number|code)|\w+(?:nr|nummer)"
)
_ASKS_FOR = re.compile(r"(?:what is your|which|what) (\w+)")
_NUMBER_OF = re.compile(r"(?i)^(?:number|no\.?|nombre|número|#)[ _]?(?:of|de)[ _A-Z]|^n_")


def meaning_of(name: str) -> Meaning | None:
    """What a column's name says of its figures. The last word that says anything decides: `rating count`.

    Only a name's end makes it a code: `agent` is one, and `agent response time` is not.
    """
    if _NUMBER_OF.match(name):
        return "quantity"
    words = column_names.words(name)
    if name.rstrip().endswith(("#", "№")) or words[-1:] == ["id"]:
        return "code"
    if words and any(_JOINED_CODE.fullmatch("".join(words[-count:])) for count in (1, 2)):
        return "code"
    is_question = _is_question(name)
    if is_question and not column_names.RATING.isdisjoint(words):
        return "rating"
    for word in reversed(words):
        if word in column_names.RATING:
            return "rating"
        if word in column_names.QUANTITY and not (word == "value" and len(words) > 1):
            return "quantity"
        if word in column_names.CODE and word == words[-1] and not is_question:
            return "quantity" if {"per", "num"} & {*words} else "code"
    asked_for = _ASKS_FOR.match(" ".join(words))
    return "code" if asked_for and asked_for[1] in column_names.CODE else None


def holds_numbers(name: str, census: ColumnCensus) -> bool:
    """Whether the column's cells are ratings or amounts, as opposed to words or codes."""
    meaning, units = meaning_of(name), census.units
    if meaning == "code" and not {*units} - {""}:
        return False
    enough = (NAMED_SHARE if meaning else UNNAMED_SHARE) * census.answers
    if not census.numerals or census.numerals < enough:
        return False
    # Words such as `refused` may be left out of a mean. Without `5 or more`, it would be too low.
    if census.numerals < UNNAMED_SHARE * (census.numerals + census.unread):
        return False
    numerals = _kept_numerals(census)
    if labels := [numeral.label for numeral in numerals if numeral.label]:
        return meaning in ("rating", "quantity") or any(map(column_names.has_verdict, labels))
    if meaning == "rating" and (_is_spelled_as_rating(census) or _unit(census) in ("", "%")):
        return True
    if units[""] + units[_unit(census)] < UNNAMED_SHARE * census.numerals:
        return False
    if _unit(census).startswith("/"):
        # Unlike `4/5`, `7/12` beside `25/12` may be a day.
        return all((numeral.value("point") or 0) <= (numeral.out_of or 100) for numeral in numerals)
    return meaning == "quantity" or not _looks_like_codes(census, numerals)


def number_type(
    name: str, census: ColumnCensus, asked: ColumnType | None, decimal: DecimalMark | None
) -> ColumnType:
    """The type of a column of numbers with this decimal mark. What the user `asked` for is kept."""
    reader = CellReader(ColumnType(kind="number", decimal=decimal))
    counts: Counter[float] = Counter()
    for cell, count in census.cells.items():
        if (number := reader.number(cell)) is not None:
            counts[number] += count
    meaning = "rating" if asked and asked.kind == "rating" else meaning_of(name)
    for slip in _slips(counts) if _is_named_rating(name) else ():
        del counts[slip]
    missing = asked.missing if asked and asked.missing is not None else _codes(name, meaning, counts, census)
    values = sorted(counts.keys() - {*missing})
    is_spelled = _is_spelled_as_rating(census)
    kind: ColumnKind = "rating" if _is_rating(name, meaning, is_spelled, values, census) else "number"
    settled = ColumnType(kind=asked.kind if asked else kind, decimal=decimal, missing=missing)
    if settled.kind == "rating":
        settled.scale = (asked and asked.scale) or _scale(values, census)
        settled.assumed = not (asked or meaning or is_spelled)
    else:
        settled.unit = (unit_name(asked.unit) if asked and asked.unit else _unit(census)) or None
        # A few values such as 3.8 and 3.9 may be versions.
        is_varied = census.hardly_repeats or not census.is_complete or decimal == "comma"
        is_measured = census.punctuated and (is_varied or census.two_ways) and not _mentions_code(name)
        settled.assumed = not (asked or meaning or settled.unit or is_measured)
    settled.warnings = _left_out(name, settled, counts, census, is_asked=bool(asked and asked.missing))
    if settled.unit and census.units[""] >= census.units[settled.unit] and not (asked and asked.unit):
        settled.warnings.append(
            f"Numbers with no unit in {name!r} were taken to be in {settled.unit!r}, as some others are "
            f"({census.units['']:,} of {census.answers:,}). If they are not, set the column's `unit` in "
            "column_types."
        )
    if settled.scale == [0, 5] and 0 in values and not (asked and asked.scale):
        settled.warnings.append(
            f"0 in {name!r} counts as the lowest rating. If it means no answer, set the column's `missing` "
            "to [0] in column_types."
        )
    return settled


def own_decimal(census: ColumnCensus) -> DecimalMark | None:
    """The decimal mark that the column's own cells prove, as `1,200.50` and `4,5` do."""
    points, commas = census.marks["point"], census.marks["comma"]
    return None if not (points or commas) else "point" if points >= commas else "comma"


def likelier_decimal(census: ColumnCensus, of_file: DecimalMark | None) -> DecimalMark:
    """The decimal mark of a column whose cells all read two ways, as `2,500` does.

    Beside whole numbers in the tens or hundreds, that is a number in the thousands.
    Otherwise the mark of the rest of the file holds.
    """
    if (census.widths[2] or census.widths[3]) and census.two_ways:
        return "point" if "," in census.two_ways else "comma"
    return of_file or "point"


def _kept_numerals(census: ColumnCensus) -> list[Numeral]:
    return [numeral for cell in census.cells if type(cell) is str and (numeral := parse_numeral(cell))]


def _unit(census: ColumnCensus) -> str:
    return max((unit for unit in census.units if unit), key=census.units.__getitem__, default="")


def _looks_like_codes(census: ColumnCensus, numerals: list[Numeral]) -> bool:
    """Codes have leading zeros, or one great length as phone numbers do, or are versions: 3.9, 3.10."""
    is_long = census.widths.total() == census.numerals and min(census.widths) >= PHONE_DIGITS
    fractions = {numeral.figures.partition(".")[2] for numeral in numerals if not numeral.unit} - {""}
    are_versions = {*map(len, fractions)} == {1, 2} and any(
        re.fullmatch("[1-9]0", each) for each in fractions
    )
    return bool(census.codes) or (is_long and len(census.widths) <= 2) or are_versions


def _is_spelled_as_rating(census: ColumnCensus) -> bool:
    unit = _unit(census)
    return unit == STAR or unit.startswith("/") or any(numeral.label for numeral in _kept_numerals(census))


def _is_rating(
    name: str, meaning: Meaning | None, is_spelled: bool, values: list[float], census: ColumnCensus
) -> bool:
    """A rating has few values on a short scale. With no name or stars to say so, that must be 1 to 5."""
    if not values or not census.is_complete or meaning == "quantity":
        return False
    if is_spelled:
        return True
    if meaning == "rating":
        is_percent = _unit(census) == "%" or _is_named_rating(name)
        fits = values[0] >= -5 and values[-1] <= (100 if is_percent else 10)
        return fits and _unit(census) in ("", "%")
    return not (_unit(census) or _mentions_code(name)) and len(values) >= 4 and {*values} <= {1, 2, 3, 4, 5}


def _mentions_code(name: str) -> bool:
    """Whether a name that leaves its figures open, such as `version_major`, hints that they are codes."""
    return not _is_question(name) and not column_names.CODE.isdisjoint(column_names.words(name))


def _is_question(name: str) -> bool:
    """A survey's question names many things in passing."""
    return "?" in name or len(column_names.words(name)) > 4


def _is_named_rating(name: str) -> bool:
    return not column_names.RATING_ITSELF.isdisjoint(column_names.words(name))


def _scale(values: list[float], census: ColumnCensus) -> list[float] | None:
    """The shortest usual scale that holds the values, unless the cells state their own."""
    if not values or not census.is_complete:
        return None
    unit = _unit(census)
    stated = Numeral("", unit=unit).out_of
    highest = max(values[-1], -values[0], 5 if unit == STAR else 0)
    top = stated or next((top for top in SCALE_TOPS if top >= highest), highest)
    return [-top if values[0] < 0 else 0 if values[0] < 1 or top in (1, 100) else 1, top]


def _slips(counts: Counter[float]) -> list[float]:
    """A rating's rare values above 10, such as 55 for 5. They must not stretch its scale."""
    high = [number for number in counts if number > 10 and number not in POSITIVE_CODES]
    return high if sum(counts[number] for number in high) <= SLIPS * counts.total() else []


def _codes(name: str, meaning: Meaning | None, counts: Counter[float], census: ColumnCensus) -> list[float]:
    """The values that stand for no answer: the usual codes, where they stand apart from all other values."""
    negative = sorted(code for code in counts if code in NEGATIVE_CODES)
    rest = sorted(counts.keys() - {*negative})
    lowest, highest = min(negative, default=0), max(rest, default=0)
    # -1 and 1 are a scale, and so is -2 to 2. A change of -1 is a change if there are other negative ones.
    is_scale = lowest >= -2 and (highest == -lowest or (0 in rest and highest <= 3))
    is_run = negative[-2:] == [-2, -1] and 0 in rest
    are_all = sum(counts[code] for code in negative) == census.negatives
    stand_apart = rest and are_all and not is_scale and not is_run
    codes = [code for code in negative if stand_apart or code <= -999]
    if not census.is_complete:
        return codes
    high = [code for code in rest if code in POSITIVE_CODES and (code > 9 or meaning == "rating")]
    short = [value for value in rest if value <= 10]
    if _is_named_rating(name) and short and {*rest} <= {*short, *high}:
        return codes + _apart([9], short) + [code for code in high if code > 10]
    return codes + _apart(high, rest)


def _apart(codes: list[float], values: list[float]) -> list[float]:
    """Those codes that lie further above a full run of values, such as 1 to 5, than the run is long."""
    for first in codes:
        run = [value for value in values if value < first]
        above = [value for value in values if value >= first]
        span = run[-1] - run[0] if run else 0
        is_full = len(run) >= 3 and 2 * len(run) > span + 1 and (first > 9 or len(run) == 5)
        if is_full and first - run[-1] >= span and {*above} <= {*codes}:
            return above
    return []


def _left_out(
    name: str, settled: ColumnType, counts: Counter[float], census: ColumnCensus, is_asked: bool
) -> list[str]:
    """Warnings of the answers that count as missing."""
    warnings = []
    if settled.missing and not is_asked:
        codes = " or ".join(map(shortest, settled.missing))
        cells = sum(counts[code] for code in settled.missing)
        warnings.append(
            f"{codes} in {name!r} was taken to mean no answer, and counts as missing ({cells:,} of "
            f"{census.answers:,}). If it is a value, set the column's `missing` to [] in column_types."
        )
    reader, plain = CellReader(settled), CellReader(ColumnType(kind="number", decimal=settled.decimal))
    unread = {
        str(cell): count
        for cell, count in census.cells.items()
        if reader.number(cell) is None
        and plain.number(cell) not in (settled.missing or ())
        and not is_no_answer(str(cell))
    }
    other_mark = census.marks["point" if settled.decimal == "comma" else "comma"]
    other_units = census.numerals - census.units[""] - census.units[settled.unit or ""]
    at_least = census.answers - census.numerals + max(other_mark, other_units * (settled.kind == "number"))
    if count := max(sum(unread.values()), at_least):
        such = f", such as {next(iter(unread))!r:.40}," if unread else ""
        warnings.append(
            f"Cells of {name!r}{such} are not a {settled.kind} as the others are, and count as missing "
            f"({count:,} of {census.answers:,}). If that is wrong, correct the column in column_types."
        )
    return warnings
