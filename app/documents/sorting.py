"""Documents in the order of a metadata field."""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from app.cache.metadata import document_times, find_column
from app.documents.filters import SelectedDocuments


def sorted_positions(selection: SelectedDocuments, field: str, descending: bool) -> NDArray[np.intp]:
    """Those without a value come last, and equal ones keep the corpus's order."""
    positions = selection.positions
    keys = _sort_keys(selection, field)[positions]
    return positions[np.argsort(-keys if descending else keys, kind="stable")]


def _sort_keys(selection: SelectedDocuments, field: str) -> NDArray[np.float64]:
    """A number for each document, or NaN. Dates go by time, and texts by their letters in any case."""
    corpus = selection.stored.corpus
    if field == corpus.read_as.get("date_column"):
        return document_times(corpus)
    column = find_column(corpus, field)
    if column.type.is_numeric:
        return column.numbers
    values, places = column.among(selection.allowed)
    ranks = (
        np.arange(len(values)) if column.type.kind == "date" else pc.rank(pc.utf8_lower(values)).to_numpy()
    )
    return np.append(ranks, np.nan)[places]
