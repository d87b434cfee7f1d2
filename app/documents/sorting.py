"""Documents in the order of a metadata field, or of their clearest mentions."""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from app.cache.metadata import document_times, find_column
from app.documents.filters import SelectedDocuments
from app.topics.quotes import clearness


def clearest_positions(selection: SelectedDocuments) -> NDArray[np.intp]:
    """By the clearest of each one's mentions that the filters ask for."""
    mentions, best = selection.stored.all_mentions[selection.has_mention], np.zeros(len(selection.allowed))
    np.maximum.at(best, mentions["document"], clearness(selection, mentions))
    positions = selection.positions
    return positions[np.argsort(-best[positions], kind="stable")]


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
