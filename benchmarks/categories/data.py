"""A labelled corpus as a user with categories has it: texts to train on, a few answers, and unseen texts."""

import random
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpora import load

TRAINING, UNSEEN = 10_000, 1500
# `patients` has a long tail of labels, and two that say that a comment has none.
COMMONEST = {"patients": 15}
NO_LABELS = "Not assigned", "Labelling not possible"


class Split(NamedTuple):
    """Each row has `labels`: the indexes of its categories. An unseen one has at least one."""

    categories: list[str]
    training: list[dict]
    unseen: list[dict]

    def examples(self, count: int, seed: int) -> list[int]:
        """The positions of so many training rows for each category."""
        chance = random.Random(seed)
        own = (
            [k for k, row in enumerate(self.training) if c in row["labels"]]
            for c in range(len(self.categories))
        )
        return sorted({position for each in own for position in chance.sample(each, count)})

    def accuracy(self, topics: list[int | None]) -> float:
        """Any of a text's categories is right, and no topic is wrong."""
        return sum(t in row["labels"] for t, row in zip(topics, self.unseen, strict=True)) / len(topics)


def split_of(folder: Path, name: str) -> Split:
    """Of the corpus's distinct texts."""
    rows = list({row["text"]: row for row in load(folder / f"{name}.jsonl.gz")}.values())
    random.Random(1).shuffle(rows)
    given = [row.get("labels") or [row.get("label")] for row in rows]
    counts = Counter(label for own in given for label in own if label not in (None, *NO_LABELS))
    categories = [label for label, _ in counts.most_common(COMMONEST.get(name))]
    rows = [
        {"text": row["text"], "labels": [categories.index(label) for label in own if label in categories]}
        for row, own in zip(rows, given, strict=True)
    ]
    return Split(categories, rows[UNSEEN:][:TRAINING], [row for row in rows[:UNSEEN] if row["labels"]])
