"""New texts to tag: where they come from, and how they are sent."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

from .connection import Json
from .errors import ContopicError
from .values import content_of, is_pandas, listed

if TYPE_CHECKING:
    import pandas

Texts: TypeAlias = "str | Iterable[str | list[str] | None] | pandas.Series | pandas.DataFrame"

BATCH_DOCUMENTS, BATCH_CHARACTERS = 256, 1 << 18
TITLE_BREAK = "\n\n"


def column_of(frame: Any, read_as: Json) -> list[Any]:
    """A DataFrame's texts, read from the columns that a corpus was read from."""
    columns = {str(name): cells for name, cells in frame.items()}
    text, title = read_as.get("text_column") or "text", read_as.get("title_column")
    if text not in columns:
        raise ContopicError(f"The DataFrame has no column {text!r}. Pass its column of texts.")
    if title not in columns:
        return list(columns[text])
    pairs = zip(columns[title], columns[text], strict=True)
    return [TITLE_BREAK.join(str(part) for part in map(content_of, pair) if part) for pair in pairs]


def numbered(texts: Any) -> Iterator[Json]:
    """Documents whose ids are their places."""
    for place, cell in enumerate([texts] if isinstance(texts, str) else listed(texts)):
        content = content_of(cell)
        yield {"id": place, "text" if isinstance(content, str) else "tokens": content}


def index_of(texts: Any) -> "pandas.Index | None":
    """The index that results should have."""
    return texts.index if is_pandas(texts, "Series") or is_pandas(texts, "DataFrame") else None


def text_of(document: Json) -> str:
    """What a document's offsets count in."""
    return document["text"] if "text" in document else " ".join(document["tokens"])


def batches(documents: Iterable[Json]) -> Iterator[list[Json]]:
    """Batches that are well within a request's limits. A long document goes alone."""
    batch: list[Json] = []
    size = 0
    for document in documents:
        length = len(text_of(document))
        if batch and (len(batch) == BATCH_DOCUMENTS or size + length > BATCH_CHARACTERS):
            yield batch
            batch, size = [], 0
        batch.append(document)
        size += length
    if batch:
        yield batch
