"""Finds the text, id and date columns."""

import re
from collections.abc import Iterator
from typing import Any

from engine.errors import listed
from engine.readers.cells import are_tokens
from engine.readers.columns import column_names
from engine.readers.columns.date_column import are_dates, find_date_column, settle_dates
from engine.readers.formats import chats, citations, mail, transcripts
from engine.readers.read_options import NONE, OptionError, ReadOptions
from engine.readers.read_report import ColumnCells, ColumnSample, ReadReport
from engine.readers.seen_hashes import SeenHashes

# A title is read with its body if this share of the rows has a title and no body.
BODILESS_SHARE = 0.1
# A column is a rival for the text if it has this share of the best one's words.
RIVAL_SHARE = 1 / 3
# A long cell's words are estimated from this many characters.
GLANCE = 200
_ROLES = {
    "citations": citations.ROLES,
    "mail": mail.ROLES,
    "chat": chats.ROLES,
    "transcript": transcripts.ROLES,
}
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]{1,2}|(?<!\S)\W?[^\W\d_]+")


def choose_text(sample: ColumnSample, cells: ColumnCells, report: ReadReport) -> None:
    """Writes the columns of the text and its title into the report."""
    options, found = _options(report), report.read_as
    found.text_column = _asked(sample, "text_column", options.text_column)
    found.title_column = _asked(sample, "title_column", options.title_column)
    if not found.text_column:
        amounts = {
            name: _words(values, name) for name, values in sample.items() if not name.startswith("meta.")
        }
        best = _text_column(amounts, sample)
        pair = None if options.title_column else _title_and_body(best, amounts, sample, cells)
        found.title_column, found.text_column = pair or (found.title_column, best)
        _report_rivals(found.text_column, amounts, sample, report)
    if found.title_column == found.text_column:
        found.title_column = None


def choose_date_and_id(sample: ColumnSample, cells: ColumnCells, report: ReadReport) -> None:
    """Writes the columns of the date and the id into the report, which has that of the text."""
    options, found = _options(report), report.read_as
    others = {name: values for name, values in sample.items() if name != found.text_column}
    found.date_column = _asked(sample, "date_column", options.date_column)
    if not options.date_column:
        found.date_column = find_date_column(others, cells, report)
    if found.date_column:
        settle_dates(found.date_column, sample, cells, report)
    found.id_column = _asked(sample, "id_column", options.id_column)
    if not options.id_column:
        found.id_column = _id_column(others, cells) or _unnamed_id_column(sample, cells, report)


def _options(report: ReadReport) -> ReadOptions:
    """The user's options, and the roles that the columns of some formats always have."""
    options, roles = report.options, _ROLES.get(report.read_as.format or "", {})
    return options.model_copy(
        update={role: name for role, name in roles.items() if not getattr(options, role)}
    )


def _asked(sample: ColumnSample, option: str, name: str | None) -> str | None:
    if name is None or name in sample:
        return name
    alike = [column for column in sample if column.lower().removeprefix("meta.") == name.strip().lower()]
    if not alike and name != NONE:
        raise OptionError(
            f"There is no column {name!r}.",
            f"Set {option} to one of {listed(sample, 50)}.",
            **{option: sample},
        )
    return alike[0] if alike else None


def _title_and_body(
    best: str, amounts: dict[str, int], sample: ColumnSample, cells: ColumnCells
) -> tuple[str, str] | None:
    """A title and its body, if the likeliest text is one of them and many rows have only the title.

    An issue tracker's `Summary` always goes with its `Description`, since it is what names the subject.
    """
    by_name = {name.lower().removeprefix("fields."): name for name in amounts}
    tracked = by_name.get("summary", ""), by_name.get("description", "")
    if all(tracked) and best in tracked:
        return tracked
    titles = [name for name in amounts if column_names.ends_in(name, column_names.TITLE) and amounts[name]]
    bodies = [
        name
        for name in amounts
        if column_names.ends_in(name, column_names.TEXT) and (amounts[name] or not sample[name])
    ]
    if not titles or not bodies or best not in titles + bodies:
        return None
    title, body = (max(group, key=lambda name: (name == best, amounts[name])) for group in (titles, bodies))
    rows = bodiless = 0
    for title_cell, body_cell in zip(cells(title), cells(body), strict=True):
        rows += 1
        bodiless += _is_blank(body_cell) and not _is_blank(title_cell)
    return (title, body) if bodiless >= BODILESS_SHARE * rows else None


def _is_blank(cell: Any) -> bool:
    return cell is None or not str(cell).strip()


def _text_column(amounts: dict[str, int], sample: ColumnSample) -> str:
    """The column with most words, unless a name says otherwise."""
    itself = [name for name in amounts if column_names.is_one_of(name, column_names.TEXT_ITSELF)]
    if not itself and not any(amounts.values()):
        raise OptionError(
            f"None of the columns {listed(sample, 50)} holds text.",
            "Set text_column, or check the file.",
            text_column=sample,
        )
    scores = {
        name: amount * (3 if column_names.ends_in(name, column_names.TEXT) else 1)
        for name, amount in amounts.items()
    }
    return max(itself or scores, key=lambda name: (scores[name], len(sample[name])))


def _report_rivals(best: str, amounts: dict[str, int], sample: ColumnSample, report: ReadReport) -> None:
    rivals = [
        name
        for name, amount in amounts.items()
        if name not in (best, "tokens", report.read_as.title_column)
        and amount >= max(RIVAL_SHARE * amounts[best], 2 * len(sample[name]), 1)
    ]
    if rivals:
        warning = f"{best!r} was read as the text, but it could also be {' or '.join(map(repr, rivals))}."
        report.doubt(
            "text_column",
            [best, *rivals],
            f"{warning} Set text_column to choose, or title_column to join two.",
        )
    elif (
        amounts[best] < 2 * len(sample[best])
        and len(sample) > 1
        and not column_names.ends_in(best, column_names.TEXT)
    ):
        report.warn(f"{best!r} was read as the text, but holds only a word or so a row. Is a column missing?")


def _words(values: list[Any], name: str) -> int:
    """The words in a column's distinct values, so that a repeated label counts once."""
    if column_names.ends_in(name, column_names.ID) or are_dates(values, name):
        return 0
    texts = {value for value in values if isinstance(value, str)}
    written = sum(len(_WORD.findall(text, 0, GLANCE)) * max(len(text) / GLANCE, 1) for text in texts)
    return round(written) + sum(len(value) for value in values if are_tokens(value))


def _id_column(sample: ColumnSample, cells: ColumnCells) -> str | None:
    """A column called `id` must be unique; one like `review_id` is the id only if it is."""
    filled = [name for name, values in sample.items() if values and not name.startswith("meta.")]
    if itself := [name for name in filled if column_names.is_one_of(name, column_names.ID_ITSELF)]:
        return itself[0]
    likely = (name for name in filled if column_names.ends_in(name, column_names.ID))
    return next(
        (name for name in likely if _are_unique(iter(sample[name])) and _are_unique(cells(name))), None
    )


def _unnamed_id_column(sample: ColumnSample, cells: ColumnCells, report: ReadReport) -> str | None:
    """A table with no header may start with its ids, as MALLET's `name, label, text` does."""
    found, first = report.read_as, next(iter(sample))
    if found.header_row != 0 or len(sample) < 3 or first in (found.text_column, found.date_column):
        return None
    are_names = all(
        len(str(cell).split()) == 1 and len(str(cell)) <= report.limits.id_characters
        for cell in sample[first]
    )
    return first if are_names and _are_unique(cells(first)) else None


def _are_unique(values: Iterator[Any]) -> bool:
    seen = SeenHashes()
    return not any(name in ("", "None") or seen.is_repeat(name) for name in map(str, values))
