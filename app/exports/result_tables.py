"""Φ, θ, mentions and tags as tables, a bounded batch at a time, and the legend of their topics."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from app.cache.metadata import spans
from app.cache.served_models import ServedModel
from app.cache.tagged_corpus import TaggedCorpus
from app.documents import records
from app.documents.filters import SelectedDocuments
from app.documents.trends import sentiment_of, sizes_of
from app.exports.own_columns import OwnColumns, free_name
from engine.sentiment.scores import signs
from engine.tagging.document_fit import NO_TOPIC
from engine.tagging.mentions import SIGN_OF, MentionedTopics, Sentiment, of_documents
from engine.tagging.offsets import joined
from store.tables.corpora import DocumentRow

BATCH_VALUES = 1 << 20
MENTIONED_DOCUMENTS = 1 << 14
LEGEND_WORDS = 10


def phi_tables(model: ServedModel, named: bool) -> Iterator[pa.Table]:
    """A row for each word, with p(w|t) for each topic."""
    phi, words = model.warm.model.em.phi, model.warm.vocabulary.words
    step = BATCH_VALUES // model.warm.topics
    for first in range(0, len(words), step):
        batch = slice(first, first + step)
        yield pa.table({"word": words[batch], **_by_topic(model, named, phi[batch])})


def theta_tables(
    selection: SelectedDocuments, method: str, named: bool, for_workbook: bool
) -> Iterator[pa.Table]:
    """A row for each document: the user's own columns, then its top topic and its θ."""
    stored = selection.stored
    own, labels = OwnColumns(stored.corpus, for_workbook), pa.array(stored.model.labels)
    reasons = _no_topic_reasons(selection)
    for documents in _batches(selection, BATCH_VALUES // (len(own) + stored.model.warm.topics)):
        positions = [document.position for document in documents]
        theta, no_topic = stored.theta(positions, method), stored.topics[positions] == NO_TOPIC
        top = pa.array(stored.topics[positions], pa.int64(), mask=no_topic)
        ours = {
            "top_topic": top,
            "top_label": labels.take(top),
            "top_share": pa.array(theta[np.arange(len(theta)), stored.topics[positions]], mask=no_topic),
            "known_tokens": stored.lengths[positions],
            "fit": stored.fit[positions],
            **_mention_columns(stored, positions, named),
            **({"no_topic_reason": reasons.take(pa.array(positions, pa.int64()))} if named else {}),
            **_by_topic(stored.model, named, theta, missing=theta.sum(1) == 0),
        }
        table = own.of(documents)
        yield pa.table(table | {free_name(name, table): column for name, column in ours.items()})


def _no_topic_reasons(selection: SelectedDocuments) -> pa.Array:
    """Why each of the corpus's documents has no topic, in words."""
    without = selection.without_topic()
    places = np.select([*without.values()], range(len(without)), -1)
    return pa.array([reason.replace("_", " ") for reason in without]).take(pa.array(places, mask=places < 0))


def _mention_columns(stored: TaggedCorpus, positions: list[int], named: bool) -> dict[str, pa.Array]:
    """The topics that each document mentions, praises and faults, where they tell more than its top topic."""
    model, mentioned = stored.model.warm.model, stored.mentioned
    columns: dict[str, Sentiment | None] = {"mentioned": None} if model.unit == "clause" else {}
    columns |= {"praised": "positive", "faulted": "negative"} if model.sentiment else {}
    first, end = mentioned.documents.searchsorted([positions[0], positions[-1] + 1]) if positions else (0, 0)
    own = mentioned.only(slice(first, end))
    own = own.only(np.isin(own.documents, positions))
    names = pa.array(stored.model.labels if named else map(str, range(len(stored.model.labels))), pa.string())

    def listed(pairs: MentionedTopics) -> pa.Array:
        offsets = np.append(pairs.documents.searchsorted(positions), len(pairs.documents))
        return pc.binary_join(pa.ListArray.from_arrays(offsets, names.take(pairs.topics)), "; ")

    return {name: listed(own.saying(sentiment)) for name, sentiment in columns.items()}


def mention_tables(selection: SelectedDocuments) -> Iterator[pa.Table]:
    """A row for each mention: its document, place and text, its topic, and its sentiment."""
    stored, labels = selection.stored, pa.array(selection.stored.model.labels)
    sides = pa.array(sorted(SIGN_OF, key=SIGN_OF.__getitem__))
    selected = stored.all_mentions[selection.has_mention]
    for documents in _batches(selection, MENTIONED_DOCUMENTS):
        texts = [joined(records.content(document)) for document in documents]
        by_document = of_documents(selected, [document.position for document in documents])
        owners = np.arange(len(documents)).repeat([len(own) for own in by_document])
        mentions = np.concatenate([selected[:0], *by_document])
        starts, ends = mentions["start"], np.minimum(mentions["end"], np.take([*map(len, texts), 0], owners))
        unread = np.isnan(mentions["sentiment"])
        places = zip(owners.tolist(), starts.tolist(), ends.tolist(), strict=True)
        yield pa.table(
            {
                "document_id": pa.array([document.id for document in documents], pa.string()).take(owners),
                "start": starts.astype(np.int64),
                "end": ends,
                "text": pa.array([texts[owner][start:end] for owner, start, end in places], pa.string()),
                "topic": mentions["topic"].astype(np.int64),
                "label": labels.take(mentions["topic"].astype(np.int64)),
                "sentiment": pa.array(mentions["sentiment"].copy(), mask=unread),
                "opinion": sides.take(pa.array(signs(mentions["sentiment"]) + 1, mask=unread)),
            }
        )


def legend(model: ServedModel, selection: SelectedDocuments | None) -> pa.Table:
    """A row for each topic with its label and words; for documents, also their counts and "No topic"."""
    warm = model.warm
    rows: list[dict] = [
        {
            "topic": topic,
            "label": label,
            "words": ", ".join(warm.words[warm.ranking.top(topic, LEGEND_WORDS)]),
        }
        for topic, label in enumerate(model.labels)
    ]
    if selection:
        sizes = sizes_of(selection)
        for row, size in zip(rows, sizes["items"], strict=True):
            row |= {"documents": size["documents"], "share": float(size["share"])}
        for row, counts in zip(rows, sentiment_of(selection)["items"], strict=True):
            row |= {side: counts[side] for side in ("positive", "negative") if warm.model.sentiment}
        rows.append({"label": "No topic", "documents": sizes["no_topic"]})
    return pa.Table.from_pylist(rows)


def _batches(selection: SelectedDocuments, size: int) -> Iterator[list]:
    """The documents' rows, at most `size` at a time, and fewer if they are large; one batch or more."""
    stored, content = selection.stored, (DocumentRow.meta, DocumentRow.text, DocumentRow.tokens)
    if not selection.allowed.any():
        yield []
    for first in range(0, len(stored.lengths), size):
        for span in spans(stored.corpus, range(len(stored.lengths))[first : first + size], *content):
            if selection.allowed[span.start : span.stop].any():
                yield [row for row in records.documents_at(stored, span) if selection.allowed[row.position]]


def _by_topic(
    model: ServedModel, named: bool, values: NDArray[np.float32], missing: NDArray[np.bool_] | None = None
) -> dict[str, pa.Array]:
    names = [f"topic_{t}: {label}" if named else f"topic_{t}" for t, label in enumerate(model.labels)]
    columns = np.ascontiguousarray(values.T)
    return {name: pa.array(column, mask=missing) for name, column in zip(names, columns, strict=True)}


def tag_tables(selection: SelectedDocuments, top: int, named: bool) -> Iterator[pa.Table]:
    """A row for each known token: its place, its word, and its best topics with their p(t|i)."""
    stored = selection.stored
    words, labels = pa.array(stored.model.warm.vocabulary.words), pa.array(stored.model.labels)
    for first, last in pairwise(stored.firsts.tolist()):
        # The first run gives the file its columns, even if none of its documents is wanted.
        if first and not selection.allowed[first:last].any():
            continue
        documents = records.texts_at(stored, range(first, last))
        tags = records.placed_tags(stored, documents)
        table = {
            "document_id": pa.array([document.id for document in documents]).take(tags.owners),
            "start": tags.starts,
            "end": tags.ends,
            "text": _written([joined(records.content(document)) for document in documents], tags),
            "word": words.take(tags.words),
        }
        for rank, (topics, p) in enumerate(zip(tags.topics.T[:top], tags.p.T[:top], strict=True), 1):
            table[f"topic_{rank}"] = topics.astype(np.int32)
            if named:
                table[f"label_{rank}"] = labels.take(topics)
            table[f"p_{rank}"] = p
        allowed = selection.allowed[first:last]
        yield pa.table(table) if allowed.all() else pa.table(table).filter(allowed[tags.owners])


def _written(texts: list[str], tags: records.PlacedTags) -> pa.Array:
    """Each token's own text. Arrow cuts it from the UTF-8 of all texts, with no Python string for a token."""
    origins = np.cumsum([0, *map(len, texts)])
    data = "".join(texts).encode() + b" "
    edges = np.append((np.stack([tags.starts, tags.ends]) + origins[tags.owners]).T, origins[-1])
    if not data.isascii():
        starts_character = np.frombuffer(data, np.uint8) >> 6 != 0b10
        edges = np.flatnonzero(starts_character)[edges]
    offsets = pa.py_buffer(edges.astype(np.int32))
    tokens_and_gaps = pa.StringArray.from_buffers(len(edges) - 1, offsets, pa.py_buffer(data))
    return tokens_and_gaps.take(np.arange(0, len(tokens_and_gaps), 2))
