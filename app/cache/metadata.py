"""A corpus's dates and metadata fields as arrays, each read once, by its column's type."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date
from functools import cache, partial, reduce
from operator import add
from typing import Any

import msgspec
import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Text, cast, extract, func, select

from app.cache.bounded import cached_arrays
from engine.corpus.group import Arrays
from engine.errors import listed
from engine.readers.columns.cell_reader import CellReader, by_size
from engine.readers.columns.census import by_column
from engine.readers.columns.column_types import ColumnType, column_type
from store.database import reading
from store.documents import within
from store.folders import MissingFile
from store.problems import Problem
from store.tables.corpora import CorpusRow, DocumentRow

BATCH_DOCUMENTS = 20_000
BATCH_CHARACTERS = 4 << 20

# A field with more different values, such as a title, is not kept: each new question reads it again.
MAX_VALUES, MAX_VALUE_BYTES = 100_000, 32 << 20
MAX_FIELDS = 2_000
MAX_LISTED_VALUES, MAX_LISTED_CHARACTERS = 100, 200
# Where records have more than MAX_FIELDS keys between them, a field must be this common to be described.
MIN_SHARE_AMONG_MANY = 0.01
LARGEST_EXACT_INTEGER = 2**53
_RANGE = re.compile(r"(?P<low>.*?)\.\.(?P<open><?)(?P<high>.*)")


def by_piece(corpus: CorpusRow, key: tuple, load: Callable[[range], Arrays]) -> list[Arrays]:
    """What `load` gives for the positions in each of the corpus's folders. An addition leaves most cached."""
    numbering = corpus.numbering
    return [
        cached_arrays(
            (piece.folder, hash(numbering.removed_between(piece.first, piece.end).tobytes()), *key),
            partial(load, range(*numbering.positions([piece.first, piece.end]).tolist())),
        )
        for piece in corpus.pieces
    ]


def document_dates(corpus: CorpusRow) -> NDArray[np.datetime64]:
    """Each document's day, or NaT."""
    return _computed(corpus, func.date(DocumentRow.date), "NaT", "datetime64[D]")


def document_times(corpus: CorpusRow) -> NDArray[np.float64]:
    """Each document's date in seconds since 1970, or NaN."""
    return _computed(corpus, extract("epoch", DocumentRow.date), "NaN", "float64")


def _computed(corpus: CorpusRow, of_date: Any, missing: str, dtype: str) -> NDArray:
    """What the database makes of each document's date."""
    text = func.coalesce(cast(of_date, Text), missing)

    def load(positions: range) -> Arrays:
        values = np.empty(len(positions), dtype)
        for first in range(0, len(values), BATCH_DOCUMENTS):
            span = positions[first : first + BATCH_DOCUMENTS]
            numbers, texts = _gathered(text, within(corpus, span))
            if len(numbers) < len(span):
                raise MissingFile
            values[corpus.numbering.positions(numbers) - positions.start] = texts.split(",")
        return {"values": values}

    return np.concatenate([each["values"] for each in by_piece(corpus, ("dates", dtype), load)])


def read_metadata(
    corpus: CorpusRow, shape: Any = dict, positions: range | None = None
) -> Iterator[list[Any]]:
    """These or all documents' metadata, decoded to this type, in order and a bounded batch at a time."""
    decoder = msgspec.json.Decoder(list[shape])
    for span in spans(
        corpus, range(corpus.documents or 0) if positions is None else positions, DocumentRow.meta
    ):
        numbers, objects = _gathered(DocumentRow.meta, within(corpus, span))
        if len(numbers) < len(span):
            raise MissingFile
        metas = decoder.decode(f"[{objects}]")
        yield [metas[index] for index in numbers.argsort(kind="stable").tolist()]


def spans(corpus: CorpusRow, positions: range, *columns: Any) -> Iterator[range]:
    """The positions, cut so that these columns of a span are small enough to hold, or are one document's."""
    pieces = -(-len(positions) // BATCH_DOCUMENTS)
    if pieces == 1 and len(positions) > 1:
        size = reduce(add, (func.coalesce(func.length(cast(each, Text)), 0) for each in columns))
        with reading() as session:
            characters = session.scalar(select(func.sum(size)).where(within(corpus, positions))) or 0
        pieces += characters // BATCH_CHARACTERS
    if pieces == 1:
        yield positions
    elif pieces:
        step = -(-len(positions) // pieces)
        for first in range(0, len(positions), step):
            yield from spans(corpus, positions[first : first + step], *columns)


def as_text(value: Any) -> str | None:
    """A metadata value as it is typed in a query: a string as it is, anything else as JSON."""
    return value if value is None or isinstance(value, str) else orjson.dumps(value).decode()


def items_of(text: str) -> list[str]:
    """The texts in a cell that is a list of them, such as a ticket's tags; otherwise the cell itself."""
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(text, type=list[str]) if text.startswith("[") else [text]
    return [text]


def _gathered(value: Any, wanted: ColumnElement[bool]) -> tuple[NDArray[np.intp], str]:
    """The numbers of the wanted documents, and their values with commas between them.

    The database joins them, because a row in Python costs several times as much as its content.
    """
    places, cells = (func.aggregate_strings(cast(each, Text), ",") for each in (DocumentRow.number, value))
    with reading() as session:
        numbers, values = session.execute(select(places, cells).where(wanted)).one()
    return np.fromstring(numbers or "", np.intp, sep=","), values or ""


class MetadataColumn:
    """One metadata field of a corpus, read by its `type`."""

    def __init__(self, corpus: CorpusRow, name: str) -> None:
        self.type = column_type(corpus.read_as, name)
        self._corpus, self._name, self._reader = corpus, name, CellReader(self.type)
        # A corrected type reads the same cells differently.
        self._key = corpus.key, "column", name, self.type.model_dump_json()
        self._whole = cached_arrays(self._key, self._joined_pieces)

    @property
    def is_empty(self) -> bool:
        return bool(self._whole) and not len(self._whole["texts"])

    @property
    def numbers(self) -> NDArray[np.float64]:
        """Each document's number, or NaN."""
        return self._for_each_document("numbers", self._reader.number, np.float64("nan"))

    @property
    def days(self) -> NDArray[np.datetime64]:
        """Each document's day in a column of dates, or NaT."""

        def day(text: str) -> date | None:
            moment = self._reader.moment(text)
            return moment and moment.date()

        return self._for_each_document("days", day, np.datetime64("NaT", "D"))

    def is_one_of(self, wanted: list[str]) -> NDArray[np.bool_]:
        """Whether each document has one of these values or ranges, however its cell spells or lists it."""
        matches = self._reader.matcher(wanted)
        found = self._for_each_document(
            tuple(wanted), lambda text: matches(text) or any(map(matches, items_of(text))), np.False_
        )
        for ends in filter(None, map(_RANGE.fullmatch, wanted if self._reader.has_order else [])):
            found = found | self._within(ends)
        return found

    def _within(self, ends: re.Match[str]) -> NDArray[np.bool_]:
        """Those from `low` to `high`. A word with two dots, among numbers or dates, is no range."""
        values: NDArray = self.numbers if self.type.is_numeric else self.days
        try:
            low, high = (np.array(end, values.dtype) if end else values for end in ends.group("low", "high"))
        except ValueError:
            return np.zeros(len(values), bool)
        return (values >= low) & (values < high if ends["open"] else values <= high)

    def among(self, chosen: NDArray[np.bool_]) -> tuple[pa.Array, NDArray[np.intp]]:
        """The values that the chosen documents have, and each document's place among them, or -1.

        Numbers and dates come by rising value, and other values the most frequent first.
        """
        if self._whole:
            grouped = cached_arrays((*self._key, "values"), lambda: self._grouped(self._whole))
        elif encoded := _encoded(_only(chosen, self._read())):
            grouped = self._grouped(encoded)
        else:
            raise Problem(
                422,
                f"The field {self._name[:100]!r} has too many different values to group by. "
                "Choose a field with fewer, or filter the documents.",
            )
        codes, values = grouped["codes"], grouped["values"]
        counts = np.bincount(codes[chosen & (codes >= 0)], minlength=len(values))
        order = np.arange(len(values)) if self._reader.has_order else np.argsort(-counts, kind="stable")
        order = order[counts[order] > 0]
        places = np.full(len(values) + 1, -1)
        places[order] = np.arange(len(order))
        return values.take(order), places[codes]

    def _grouped(self, encoded: dict[str, Any]) -> dict[str, Any]:
        """The column's distinct values, and each document's place among them, from its distinct texts."""
        codes, texts = encoded["codes"], encoded["texts"].to_pylist()
        counts = np.bincount(codes[codes >= 0], minlength=len(texts)).tolist()
        of_texts = self._reader.values(dict(zip(texts, counts, strict=True)))
        values = [value for value in dict.fromkeys(of_texts) if value is not None]
        if self._reader.has_order:
            values.sort(key=by_size)
        places: dict[str | None, int] = {value: place for place, value in enumerate(values)}
        new_codes = np.array([*(places.get(value, -1) for value in of_texts), -1], np.int32)
        return {"values": pa.array(values, pa.large_string()), "codes": new_codes[codes]}

    def _for_each_document(self, question: Any, answer: Callable[[str], Any], missing: np.generic) -> NDArray:
        """What `answer` says of each document's text, and `missing` where it has none."""

        def load() -> dict[str, Any]:
            parts: Iterable[dict[str, Any]] = [self._whole] if self._whole else map(_dictionary, self._read())
            answers = [
                np.array([*map(answer, part["texts"].to_pylist()), missing], missing.dtype)[part["codes"]]
                for part in parts
            ]
            return {"answers": np.concatenate([np.empty(0, missing.dtype), *answers])}

        return cached_arrays((*self._key, question), load)["answers"]

    def _joined_pieces(self) -> dict[str, Any]:
        """All cells, `_encoded`."""
        pieces: list[Any] = by_piece(
            self._corpus, self._key[1:], lambda positions: _encoded(self._read(positions))
        )
        if not all(pieces):
            return {}
        if len(pieces) == 1:
            return pieces[0]
        return _encoded(
            each["texts"].take(pa.array(each["codes"], mask=each["codes"] < 0)) for each in pieces
        )

    def _read(self, positions: range | None = None) -> Iterator[pa.Array]:
        """The cells as text, a batch at a time, with null for a blank one."""
        batches = read_cells(self._corpus, self._name, positions)
        return (pa.array(map(self._reader.text, cells), pa.large_string()) for cells in batches)


def read_cells(corpus: CorpusRow, name: str, positions: range | None = None) -> Iterator[list[Any]]:
    """One field's cells, a batch at a time. msgspec skips the others unread, unless JSON escapes the name."""
    if as_text([name]) != f'["{name}"]':
        return ([meta.get(name) for meta in metas] for metas in read_metadata(corpus, dict, positions))
    one_field = msgspec.defstruct("OneField", [("value", Any, None)], rename={"value": name}, gc=False)
    return ([meta.value for meta in metas] for metas in read_metadata(corpus, one_field, positions))


def _dictionary(texts: pa.Array) -> dict[str, Any]:
    """Text i is `texts[codes[i]]`, or null where its code is -1."""
    encoded = texts.dictionary_encode()
    return {"codes": encoded.indices.fill_null(-1).to_numpy(), "texts": encoded.dictionary}


def _encoded(batches: Iterable[pa.Array]) -> dict[str, Any]:
    """The `_dictionary` of all the batches, or an empty dict as soon as they have too many values."""
    values, codes = pa.array([], pa.large_string()), [np.empty(0, np.int32)]
    for texts in batches:
        # Values are numbered in order of first use, so the known ones keep their codes.
        so_far = _dictionary(pa.concat_arrays([values, texts]))
        codes.append(so_far["codes"][len(values) :].copy())
        values = so_far["texts"]
        if len(values) > MAX_VALUES or values.nbytes > MAX_VALUE_BYTES:
            return {}
    return {"codes": np.concatenate(codes), "texts": values}


def _only(chosen: NDArray[np.bool_], batches: Iterable[pa.Array]) -> Iterator[pa.Array]:
    """The batches, with null for each document that is not chosen."""
    first = 0
    for texts in batches:
        yield pc.if_else(chosen[first : first + len(texts)], texts, None)
        first += len(texts)


class FieldProfile(msgspec.Struct):
    """What the documents hold under one name.

    `texts` counts the distinct cells, and is None once they are too many or too long to list.
    """

    documents: int = 0
    types: set[str] = set()
    texts: dict[str, int] | None = {}

    def add(self, cells: list[Any], reader: CellReader) -> None:
        """Take further documents' cells into account."""
        self.types |= (types := _type_names(cells))
        counts: Counter[Any] = Counter(cells if types <= {"str"} else map(reader.text, cells))
        filled = {text: count for text, count in counts.items() if reader.text(text)}
        self.documents += sum(filled.values())
        if self.texts is not None:
            self.texts = Counter(self.texts) + Counter(filled)
            longest = max(map(len, self.texts), default=0)
            if len(self.texts) > MAX_LISTED_VALUES or longest > MAX_LISTED_CHARACTERS:
                self.texts = None

    def values(self, type: ColumnType) -> list[str] | None:
        """The distinct values in order, if they can be listed."""
        if self.texts is None:
            return None
        return sorted({value for value in CellReader(type).values(self.texts) if value}, key=by_size)


class Profile(msgspec.Struct):
    """A corpus's fields, in order of first use. It is not `complete` if it leaves rare ones out."""

    fields: dict[str, FieldProfile] = {}
    complete: bool = True


def profile(corpus: CorpusRow) -> Profile:
    """The corpus's metadata fields."""

    def load() -> dict[str, Any]:
        return {"json": np.frombuffer(msgspec.json.encode(_read_profile(corpus)), np.uint8)}

    # Of a column's type, only the decimal mark changes how its cells are spelled.
    marks = tuple(each["decimal"] for each in corpus.read_as.get("column_types", {}).values())
    return msgspec.json.decode(cached_arrays((corpus.key, "profile", marks), load)["json"].data, type=Profile)


def find_column(corpus: CorpusRow, name: str) -> MetadataColumn:
    """The values of a field that a request names."""
    column = MetadataColumn(corpus, name)
    if column.is_empty and name not in (names := profile(corpus).fields):
        raise Problem(
            422,
            f"No document has the metadata field {name[:100]!r}. The corpus's fields: {listed(names, 30)}.",
        )
    return column


def _read_profile(corpus: CorpusRow) -> Profile:
    fields: dict[str, FieldProfile] = {}
    complete, reader_of = True, cache(lambda name: CellReader(column_type(corpus.read_as, name)))
    for metas in read_metadata(corpus):
        for name, values in by_column(metas).items():
            if name in fields or len(fields) < MAX_FIELDS:
                fields.setdefault(name, FieldProfile()).add(values, reader_of(name))
            else:
                complete = False
    least = 0 if complete else MIN_SHARE_AMONG_MANY * (corpus.documents or 0)
    return Profile({name: field for name, field in fields.items() if field.documents >= least}, complete)


def _type_names(values: list[Any], nested: bool = False) -> set[str]:
    """Such as "int", "str" and "dict"; for lists, "list" and the like of "list of str"."""
    types = set(map(type, values)) - {type(None)}
    names = {kind.__name__ for kind in types}
    if int in types and any(type(value) is int and abs(value) > LARGEST_EXACT_INTEGER for value in values):
        names.add("long")
    if list in types and not nested:
        items = [item for value in values if type(value) is list for item in value]
        names |= {f"list of {name}" for name in _type_names(items, nested=True)}
    return names
