"""From the categories of a request, or of a corpus's column, to the examples of topics."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.editing.edits import GivenCategory
from engine.editing.lineage import AnnotatedModel
from engine.em.options import MAX_TOPICS
from engine.errors import InputError
from engine.model.examples import TopicExample
from engine.text import Text

# Of a column, at most so many documents become examples, with so many characters in all.
MAX_EXAMPLES, MAX_CHARACTERS = 20_000, 20_000_000
MAX_LABEL_CHARACTERS = 200
# No comma, which many names have in them.
_SEPARATOR = re.compile(r"[;|\n]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class CategoryExamples(NamedTuple):
    names: dict[int, str]
    examples: list[TopicExample]


def labels_in(cell: Any) -> list[str]:
    """A cell's labels: a list, also as a table writes one out, or text cut at `;`, `|` and line ends."""
    if isinstance(cell, str) and cell.strip().startswith("[") and len(cell) < 10_000:
        try:
            cell = ast.literal_eval(cell.strip())
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            cell = [cell]
    parts = cell if isinstance(cell, list) else _SEPARATOR.split(cell) if isinstance(cell, str) else [cell]
    spelled = (int(each) if isinstance(each, float) and each.is_integer() else each for each in parts)
    labels = (" ".join(_CONTROL.sub(" ", str(each)).split()) for each in spelled if each is not None)
    return list(dict.fromkeys(label[:MAX_LABEL_CHARACTERS] for label in labels if label))


def with_column(
    listed: Sequence[GivenCategory], field: str, cells: Iterable[tuple[str, Any]], mean_characters: float
) -> list[GivenCategory]:
    """The listed categories, then a column's further ones in alphabetical order, each with its documents.

    `cells` are the documents' ids and values. Labels that differ only in case are one.
    """
    rows = [(id, labels) for id, cell in cells if (labels := labels_in(cell))]
    if not rows:
        raise InputError(f"No document has a value in the column {field!r}. Check `label_field`.")
    sizes = Counter(label.casefold() for _, labels in rows for label in labels)
    if len(sizes) > MAX_TOPICS or (len(sizes) > 50 and 2 * len(sizes) > sizes.total()):
        raise InputError(
            f"The column {field!r} has {len(sizes):,} different values in {len(rows):,} documents, so it "
            "holds no categories. Check `label_field`."
        )
    # Of too many documents, those of the large categories are left out.
    most = min(MAX_EXAMPLES, max(int(MAX_CHARACTERS / max(mean_characters, 1)), len(sizes)))
    keys = np.random.default_rng(0).random(len(rows)) * [
        min(sizes[x.casefold()] for x in own) for _, own in rows
    ]
    spellings: dict[str, str] = {}
    ids: dict[str, list[str]] = {key: [] for key in sizes}
    for label, _ in Counter(label for _, labels in rows for label in labels).most_common():
        spellings.setdefault(label.casefold(), label)
    for id, labels in (rows[k] for k in np.sort(np.argsort(keys)[:most])):
        for key in {label.casefold() for label in labels}:
            ids[key].append(id)
    categories = {each.label.casefold(): each for each in listed}
    for key in sorted(ids, key=lambda key: re.sub(r"\d+", lambda number: number[0].zfill(20), key)):
        own = categories.get(key) or GivenCategory(label=spellings[key])
        categories[key] = own.model_copy(update={"document_ids": [*own.document_ids, *ids[key]]})
    return list(categories.values())


def category_examples(
    categories: Sequence[GivenCategory],
    corpus_id: str,
    documents: Mapping[str, Text],
    parent: AnnotatedModel | None = None,
) -> CategoryExamples:
    """Category k is topic k. With a parent, it is the topic of that name, or a new one after its indexes."""
    usable = set(parent.model.live) - parent.unwanted if parent else set()
    known = {name.casefold(): t for t, name in parent.names.items() if t in usable} if parent else {}
    following, names, examples = len(parent.model.keywords) if parent else 0, {}, []
    for each in categories:
        if (topic := known.get(each.label.casefold())) is None:
            topic, following = following, following + 1
        names[topic] = each.label
        own = [TopicExample(topic, "description", each.description)] if each.description else []
        own += [TopicExample(topic, "text", text) for text in each.texts]
        own += [
            TopicExample(topic, "text", documents[id], corpus_id, id)
            for id in dict.fromkeys(each.document_ids)
        ]
        # A code, such as "17" or "B2", says nothing of a subject.
        if not own or re.search(r"[^\W\d_]{2}", each.label):
            own.insert(0, TopicExample(topic, "name", each.label.replace("_", " ")))
        examples += own
    return CategoryExamples(names, examples)
