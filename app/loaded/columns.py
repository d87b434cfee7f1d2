"""A corpus's dates and metadata as arrays. A corpus never changes, so each is read once."""

from collections.abc import Iterator
from functools import reduce
from operator import add
from typing import Any

import msgspec
import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Text, and_, cast, func, select

from app.loaded.stored import remembered
from store.database import reading
from store.folders import MissingFile
from store.tables.corpora import CorpusRow, DocumentRow

BATCH_DOCUMENTS = 20_000
BATCH_CHARACTERS = 4 << 20
# A leading zero marks a code, and a comma before three digits may separate thousands.
NUMBER = r"^\s*[+-]?(0|[1-9]\d{0,17})(\.\d+|,\d\d?)?([eE][+-]?\d\d?)?\s*$"
# A field stays numeric with a few answers such as "n/a".
MIN_SHARE_OF_NUMBERS = 0.9


def dates(corpus: CorpusRow) -> NDArray[np.datetime64]:
    """Each document's day, or NaT."""

    def load() -> dict[str, Any]:
        days = np.full(corpus.documents or 0, "NaT", "datetime64[D]")
        for first in range(0, len(days), BATCH_DOCUMENTS):
            dated = and_(within(corpus, range(first, first + BATCH_DOCUMENTS)), DocumentRow.date.is_not(None))
            positions, texts = _gathered(func.date(DocumentRow.date), dated)
            days[positions] = texts.split(",") if texts else []
        return {"days": days}

    return remembered((corpus.folder, "dates"), load)["days"]


def metadata(corpus: CorpusRow, shape: Any = dict) -> Iterator[list[Any]]:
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
