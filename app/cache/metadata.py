"""A corpus's dates and metadata fields as arrays. A corpus never changes, so each is read once."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from operator import add
from typing import Any, Literal

import msgspec
import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Text, and_, cast, func, select

from app.cache.bounded import cached_arrays
from store.database import reading
from store.folders import MissingFile
from store.problems import Problem
from store.tables.corpora import CorpusRow, DocumentRow

BATCH_DOCUMENTS = 20_000
BATCH_CHARACTERS = 4 << 20
# A leading zero marks a code, and a comma before three digits may separate thousands.
NUMBER = r"^\s*[+-]?(0|[1-9]\d{0,17})(\.\d+|,\d\d?)?([eE][+-]?\d\d?)?\s*$"
# A field stays numeric with a few answers such as "n/a".
MIN_SHARE_OF_NUMBERS = 0.9

# A field with more different values, such as a title, is not kept: each new question reads it again.
MAX_VALUES, MAX_VALUE_BYTES = 100_000, 32 << 20
Kind = Literal["numeric", "categorical"]
MAX_FIELDS = 2_000
MAX_LISTED_VALUES, MAX_LISTED_CHARACTERS = 100, 200
# Where records have more than MAX_FIELDS keys between them, a field must be this common to be described.
MIN_SHARE_AMONG_MANY = 0.01
LARGEST_EXACT_INTEGER = 2**53
_NUMBER = re.compile(NUMBER, re.ASCII)


def document_dates(corpus: CorpusRow) -> NDArray[np.datetime64]:
    """Each document's day, or NaT."""

    def load() -> dict[str, Any]:
        days = np.full(corpus.documents or 0, "NaT", "datetime64[D]")
        for first in range(0, len(days), BATCH_DOCUMENTS):
            dated = and_(within(corpus, range(first, first + BATCH_DOCUMENTS)), DocumentRow.date.is_not(None))
            positions, texts = _gathered(func.date(DocumentRow.date), dated)
            days[positions] = texts.split(",") if texts else []
        return {"days": days}

    return cached_arrays((corpus.folder, "dates"), load)["days"]


def read_metadata(corpus: CorpusRow, shape: Any = dict) -> Iterator[list[Any]]:
    """All documents' metadata, decoded to this type, in order and a bounded batch at a time."""
    decoder = msgspec.json.Decoder(list[shape])
    for span in spans(corpus, range(corpus.documents or 0), DocumentRow.meta):
        positions, objects = _gathered(DocumentRow.meta, within(corpus, span))
        if len(positions) < len(span):
            raise MissingFile
        metas = decoder.decode(f"[{objects}]")
        yield [metas[index] for index in positions.argsort(kind="stable").tolist()]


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


def within(corpus: CorpusRow, positions: range) -> ColumnElement[bool]:
    """The condition for a corpus's documents at these positions."""
    between = DocumentRow.position.between(positions.start, positions.stop - 1)
    return and_(DocumentRow.folder == corpus.folder, between)


def as_text(value: Any) -> str | None:
    """A metadata value as it is typed in a query: a string as it is, anything else as JSON."""
    return value if value is None or isinstance(value, str) else orjson.dumps(value).decode()


def as_texts(values: list[Any]) -> pa.Array:
    """`as_text` of each value, and null for an empty string."""
    are_strings = set(map(type, values)) <= {str, type(None)}
    texts = pa.array(values if are_strings else list(map(as_text, values)), pa.large_string())
    return pc.if_else(pc.equal(texts, ""), None, texts)


def as_numbers(texts: pa.Array) -> NDArray[np.float64]:
    """The number that each text spells, or NaN."""
    spelled = pc.if_else(pc.match_substring_regex(texts, NUMBER), texts, None)
    plain = pc.replace_substring(pc.ascii_trim_whitespace(spelled), ",", ".")
    return plain.cast(pa.float64()).to_numpy(zero_copy_only=False)


def are_numbers(numbers: int, values: int) -> bool:
    """Whether a field is numeric that has this many numbers among its values."""
    return bool(numbers and numbers >= MIN_SHARE_OF_NUMBERS * values)


def _gathered(value: Any, wanted: ColumnElement[bool]) -> tuple[NDArray[np.intp], str]:
    """The positions of the wanted documents, and their values with commas between them.

    The database joins them, because a row in Python costs several times as much as its content.
    """
    places, cells = (func.aggregate_strings(cast(each, Text), ",") for each in (DocumentRow.position, value))
    with reading() as session:
        positions, values = session.execute(select(places, cells).where(wanted)).one()
    return np.fromstring(positions or "", np.intp, sep=","), values or ""


class Column:
    """One metadata field of a corpus."""

    def __init__(self, corpus: CorpusRow, name: str) -> None:
        self._corpus, self._name = corpus, name
        self._whole = cached_arrays((corpus.folder, "column", name), lambda: _encoded(self._read()))

    @property
    def is_empty(self) -> bool:
        return bool(self._whole) and not len(self._whole["values"])

    @property
    def numbers(self) -> NDArray[np.float64]:
        """Each document's value as a number, or NaN."""
        return self._for_each_document("numbers", as_numbers, np.nan)

    @property
    def is_numeric(self) -> bool:
        has_value = self._for_each_document("has a value", lambda values: np.ones(len(values), bool), False)
        return are_numbers(np.isfinite(self.numbers).sum(), has_value.sum())

    def is_one_of(self, wanted: list[str]) -> NDArray[np.bool_]:
        """Whether each document has one of these values."""

        def are_wanted(values: pa.Array) -> NDArray[np.bool_]:
            return pc.is_in(values, pa.array(wanted, values.type)).to_numpy(zero_copy_only=False)

        return self._for_each_document(tuple(wanted), are_wanted, False)

    def among(self, chosen: NDArray[np.bool_]) -> tuple[pa.Array, NDArray[np.intp]]:
        """The values that the chosen documents have, and each document's place among them, or -1.

        Numbers come by rising value, and other values the most frequent first.
        """
        if not (encoded := self._whole or _encoded(_only(chosen, self._read()))):
            raise Problem(
                422,
                f"The field {self._name[:100]!r} has too many different values to group by. "
                "Choose a field with fewer, or filter the documents.",
            )
        codes, values = encoded["codes"], encoded["values"]
        counts = np.bincount(codes[chosen & (codes >= 0)], minlength=len(values))
        order = np.argsort(as_numbers(values) if self.is_numeric else -counts, kind="stable")
        order = order[counts[order] > 0]
        places = np.full(len(values) + 1, -1)
        places[order] = np.arange(len(order))
        return values.take(order), places[codes]

    def _for_each_document(
        self, question: Any, answer: Callable[[pa.Array], NDArray], missing: Any
    ) -> NDArray:
        """What `answer` says of each document's value, and `missing` where it has none."""

        def load() -> dict[str, Any]:
            parts = [self._whole] if self._whole else map(_dictionary, self._read())
            answers = [np.append(answer(part["values"]), missing)[part["codes"]] for part in parts]
            return {"answers": np.concatenate(answers)}

        return cached_arrays((self._corpus.folder, "column", self._name, question), load)["answers"]

    def _read(self) -> Iterator[pa.Array]:
        """A batch at a time. msgspec skips the other fields unread, unless JSON must escape this name."""
        name = self._name
        if as_text([name]) != f'["{name}"]':
            return (as_texts([meta.get(name) for meta in metas]) for metas in read_metadata(self._corpus))
        one_field = msgspec.defstruct("OneField", [("value", Any, None)], rename={"value": name}, gc=False)
        return (as_texts([meta.value for meta in metas]) for metas in read_metadata(self._corpus, one_field))


def _dictionary(texts: pa.Array) -> dict[str, Any]:
    """Text i is `values[codes[i]]`, or null where its code is -1."""
    encoded = texts.dictionary_encode()
    return {"codes": encoded.indices.fill_null(-1).to_numpy(), "values": encoded.dictionary}


def _encoded(batches: Iterable[pa.Array]) -> dict[str, Any]:
    """The `_dictionary` of all the batches, or an empty dict as soon as they have too many values."""
    values, codes = pa.array([], pa.large_string()), [np.empty(0, np.int32)]
    for texts in batches:
        # Values are numbered in order of first use, so the known ones keep their codes.
        so_far = _dictionary(pa.concat_arrays([values, texts]))
        codes.append(so_far["codes"][len(values) :].copy())
        values = so_far["values"]
        if len(values) > MAX_VALUES or values.nbytes > MAX_VALUE_BYTES:
            return {}
    return {"codes": np.concatenate(codes), "values": values}


def _only(chosen: NDArray[np.bool_], batches: Iterable[pa.Array]) -> Iterator[pa.Array]:
    """The batches, with null for each document that is not chosen."""
    first = 0
    for texts in batches:
        yield pc.if_else(chosen[first : first + len(texts)], texts, None)
        first += len(texts)


class FieldProfile(msgspec.Struct):
    """What the documents hold under one name. `values` is None once they are too many or too long to list."""

    documents: int = 0
    numbers: int = 0
    types: set[str] = set()
    values: set[str] | None = set()

    @property
    def kind(self) -> Kind:
        return "numeric" if are_numbers(self.numbers, self.documents) else "categorical"

    def add(self, values: list[Any]) -> None:
        """Take further documents' values into account."""
        types = _type_names(values)
        counts: Counter[Any] = Counter(values if types <= {"str"} else map(as_text, values))
        del counts[None], counts[""]
        self.types |= types
        self.documents += counts.total()
        self.numbers += sum(count for text, count in counts.items() if _NUMBER.match(text))
        if self.values is not None:
            self.values.update(counts)
            longest = max(map(len, self.values), default=0)
            if len(self.values) > MAX_LISTED_VALUES or longest > MAX_LISTED_CHARACTERS:
                self.values = None


class Profile(msgspec.Struct):
    """A corpus's fields, in order of first use. It is not `complete` if it leaves rare ones out."""

    fields: dict[str, FieldProfile] = {}
    complete: bool = True


def profile(corpus: CorpusRow) -> Profile:
    """The corpus's metadata fields."""

    def load() -> dict[str, Any]:
        return {"json": np.frombuffer(msgspec.json.encode(_read_profile(corpus)), np.uint8)}

    return msgspec.json.decode(cached_arrays((corpus.folder, "profile"), load)["json"].data, type=Profile)


def find_column(corpus: CorpusRow, name: str) -> Column:
    """The values of a field that a request names."""
    column = Column(corpus, name)
    if column.is_empty and name not in (names := profile(corpus).fields):
        listed = ", ".join(map(repr, list(names)[:30])) or "none"
        raise Problem(
            422, f"No document has the metadata field {name[:100]!r}. The corpus's fields: {listed}."
        )
    return column


def _read_profile(corpus: CorpusRow) -> Profile:
    fields: dict[str, FieldProfile] = {}
    complete = True
    for metas in read_metadata(corpus):
        for name, values in _by_field(metas).items():
            if name in fields or len(fields) < MAX_FIELDS:
                fields.setdefault(name, FieldProfile()).add(values)
            else:
                complete = False
    least = 0 if complete else MIN_SHARE_AMONG_MANY * (corpus.documents or 0)
    return Profile({name: field for name, field in fields.items() if field.documents >= least}, complete)


def _by_field(metas: list[dict[str, Any]]) -> dict[str, list[Any]]:
    """Each field with the values that it has. Records with the same keys are turned over in one step."""
    records: dict[tuple[str, ...], list] = defaultdict(list)
    values: dict[str, list[Any]] = defaultdict(list)
    for meta in metas:
        records[tuple(meta)].append(meta.values())
    for names, rows in records.items():
        for name, cells in zip(names, zip(*rows, strict=True), strict=True):
            values[name] += cells
    return values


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
