"""Finds the text, id and date columns."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from engine.readers import dates, names
from engine.readers.errors import OptionError
from engine.readers.options import NONE
from engine.readers.source import Report
from engine.readers.values import are_tokens

# The cells of each column that are not blank, in the first rows.
Sample = dict[str, list[Any]]
# Reads all the cells of one column.
Cells = Callable[[str], Iterator[Any]]

# A column is a rival for the text if it has this share of the best one's words.
RIVAL_SHARE = 1 / 3
# A long cell's words are estimated from this many characters.
GLANCE = 200
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|(?<!\S)\W?[^\W\d_]+")


def choose_columns(sample: Sample, cells: Cells, report: Report) -> None:
    """Writes the columns into the report."""
    options, found = report.options, report.read_as
    found.text_column = _asked(sample, "text_column", options.text_column) or _text_column(sample, report)
    found.title_column = _asked(sample, "title_column", options.title_column)
    others = {name: values for name, values in sample.items() if name != found.text_column}
    found.id_column = _asked(sample, "id_column", options.id_column)
    found.date_column = _asked(sample, "date_column", options.date_column)
    if not options.id_column:
        found.id_column = _id_column(others, cells)
    if not options.date_column:
        found.date_column = _date_column(others, report)
    if found.date_column:
        _settle_date_order(found.date_column, cells, report)


def _asked(sample: Sample, option: str, name: str | None) -> str | None:
    if name is None or name in sample:
        return name
    alike = [column for column in sample if column.lower().removeprefix("meta.") == name.strip().lower()]
    if not alike and name != NONE:
        raise OptionError(
            f"There is no column {name!r}.", f"Set {option} to one of {[*sample][:50]}.", **{option: sample}
        )
    return alike[0] if alike else None


def _text_column(sample: Sample, report: Report) -> str:
    """The column with most words, unless a name says otherwise."""
    amounts = {name: _words(values, name) for name, values in sample.items() if not name.startswith("meta.")}
    itself = [name for name in amounts if names.is_one_of(name, names.TEXT_ITSELF)]
    if not itself and not any(amounts.values()):
        raise OptionError(
            f"None of the columns {[*sample][:50]} holds text.",
            "Set text_column, or check the file.",
            text_column=sample,
        )
    scores = {
        name: amount * (3 if names.ends_in(name, names.TEXT) else 1) for name, amount in amounts.items()
    }
    best = max(itself or scores, key=lambda name: (scores[name], len(sample[name])))
    rivals = [
        name
        for name, amount in amounts.items()
        if name not in (best, "tokens", report.options.title_column)
        and amount >= max(RIVAL_SHARE * amounts[best], 2 * len(sample[name]), 1)
    ]
    if rivals:
        warning = f"{best!r} was read as the text, but it could also be {' or '.join(map(repr, rivals))}."
        report.doubt(
            "text_column",
            [best, *rivals],
            f"{warning} Set text_column to choose, or title_column to join two.",
        )
    elif amounts[best] < 2 * len(sample[best]) and len(sample) > 1 and not names.ends_in(best, names.TEXT):
        report.warn(f"{best!r} was read as the text, but holds only a word or so a row. Is a column missing?")
    return best


def _words(values: list[Any], name: str) -> int:
    """The words in a column's distinct values, so that a repeated label counts once."""
    if names.ends_in(name, names.ID) or _are_dates(values, name):
        return 0
    texts = {value for value in values if isinstance(value, str)}
    written = sum(len(_WORD.findall(text, 0, GLANCE)) * max(len(text) / GLANCE, 1) for text in texts)
    return round(written) + sum(len(value) for value in values if are_tokens(value))


def _id_column(sample: Sample, cells: Cells) -> str | None:
    """A column called `id` must be unique; one like `review_id` is the id only if it is."""
    filled = [name for name, values in sample.items() if values and not name.startswith("meta.")]
    if itself := [name for name in filled if names.is_one_of(name, names.ID_ITSELF)]:
        return itself[0]
    likely = (name for name in filled if names.ends_in(name, names.ID))
    return next(
        (name for name in likely if _are_unique(iter(sample[name])) and _are_unique(cells(name))), None
    )


def _are_unique(values: Iterator[Any]) -> bool:
    seen = {"", "None"}
    for count, value in enumerate(values, len(seen) + 1):
        seen.add(str(value))
        if len(seen) < count:
            return False
    return True


def _date_column(sample: Sample, report: Report) -> str | None:
    found = [name for name, values in sample.items() if _are_dates(values, name)]
    found.sort(key=lambda name: (_is_year(sample[name][0]), not _is_named_date(name)))
    if len(found) > 1 and not _is_year(sample[found[1]][0]):
        warning = f"Dates come from {found[0]!r}, but {' and '.join(map(repr, found[1:]))} can give them too."
        report.doubt("date_column", found, f"{warning} Set date_column to choose.")
    return found[0] if found else None


def _is_year(value: Any) -> bool:
    return dates.is_number(value) and len(str(value)) == 4


def _is_named_date(name: str) -> bool:
    return not names.DATE.isdisjoint(names.words(name))


def _are_dates(values: list[Any], name: str) -> bool:
    values, named = values[:100], _is_named_date(name)
    hits = sum(
        bool(
            (named or not dates.is_number(value)) and (dates.parse(value, "dmy") or dates.parse(value, "mdy"))
        )
        for value in values
        if not isinstance(value, list | dict)
    )
    return hits > 0 and hits >= (0.5 if named else 0.9) * len(values)


def _settle_date_order(column: str, cells: Cells, report: Report) -> None:
    orders = (
        [report.options.date_order] if report.options.date_order else dates.possible_orders(cells(column))
    )
    if len(orders) > 1:
        example = next(value for value in cells(column) if len(dates.possible_orders([value])) > 1)
        report.doubt(
            "date_order",
            [*orders],
            f"Dates in {column!r}, such as {example}, could have the day or the month first, so documents "
            "are left undated. Upload again with date_order=dmy (day first) or date_order=mdy (month first).",
        )
    report.read_as.date_order = orders[0] if len(orders) == 1 else None
