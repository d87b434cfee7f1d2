"""The values of one metadata field, as text. An empty string is no value."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from app.loaded.columns import are_numbers, as_numbers, as_text, as_texts, metadata
from app.loaded.stored import remembered
from store.problems import Problem
from store.tables.corpora import CorpusRow

# A field with more different values, such as a title, is not kept: each new question reads it again.
MAX_VALUES, MAX_VALUE_BYTES = 100_000, 32 << 20


class Column:
    """One metadata field of a corpus."""

    def __init__(self, corpus: CorpusRow, name: str) -> None:
        self._corpus, self._name = corpus, name
        self._whole = remembered((corpus.folder, "column", name), lambda: _encoded(self._read()))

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

        return remembered((self._corpus.folder, "column", self._name, question), load)["answers"]

    def _read(self) -> Iterator[pa.Array]:
        """A batch at a time. msgspec skips the other fields unread, unless JSON must escape this name."""
        name = self._name
        if as_text([name]) != f'["{name}"]':
            return (as_texts([meta.get(name) for meta in metas]) for metas in metadata(self._corpus))
        one_field = msgspec.defstruct("OneField", [("value", Any, None)], rename={"value": name}, gc=False)
        return (as_texts([meta.value for meta in metas]) for metas in metadata(self._corpus, one_field))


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
