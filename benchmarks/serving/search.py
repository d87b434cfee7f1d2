"""How well `similar` ranks, beside each part of its score alone. θ alone is what release 0.1.0 ranked by.

python -m benchmarks.serving.search CORPUS_FILE...

By label: the share of a document's ten nearest that have its label.
By word: for a query of a word that 10 to 30 documents use, and a common word from one of them,
the share of the first ten that have the first word.
"""

import random
import re
import sys
from collections import Counter
from pathlib import Path
from statistics import mean

from benchmarks.corpora import load
from benchmarks.tables import show
from tests.harness.service import Api, running

DOCUMENTS, QUERIES, CANDIDATES = 3000, 100, 1000
RANKINGS = ("score", "topics", "words", "meaning")


def first_ten(api: Api, model_id: str, body: dict) -> dict[str, list[int]]:
    """By each ranking, the numbers of the best of the answer's documents."""
    items = api.json(f"/v1/models/{model_id}/similar", body | {"limit": CANDIDATES})["items"]
    scores = {int(item["id"]): {"score": item["score"], **item["scores"]} for item in items}
    shuffled = random.Random(0).sample(list(scores), len(scores))
    present = [name for name in RANKINGS if any(name in each for each in scores.values())]
    return {name: sorted(shuffled, key=lambda number: -scores[number][name])[:10] for name in present}


def precisions(found: list[tuple[dict[str, list[int]], set[int]]]) -> dict[str, float]:
    names = [name for name in RANKINGS if any(name in rankings for rankings, _ in found)]
    return {
        name: mean(len(right.intersection(each.get(name, []))) / 10 for each, right in found)
        for name in names
    }


def measure(api: Api, path: Path) -> list[dict]:
    chance = random.Random(0)
    rows = load(path)
    rows = chance.sample(rows, min(DOCUMENTS, len(rows)))
    model_id = api.train(api.upload([{"id": n, "text": row["text"]} for n, row in enumerate(rows)]))
    by_label = [
        (
            first_ten(api, model_id, {"document_id": str(number)}),
            {other for other, row in enumerate(rows) if row["label"] == rows[number]["label"]},
        )
        for number in range(QUERIES)
    ]
    words = [set(re.findall(r"[a-z]{6,}", row["text"].lower())) for row in rows]
    counts, by_word = Counter(word for each in words for word in each), []
    middling = sorted(word for word, count in counts.items() if 10 <= count <= 30)
    for word in chance.sample(middling, min(QUERIES, len(middling))):
        users = [number for number, row in enumerate(rows) if word in row["text"].lower()]
        second = max(sorted(words[chance.choice(users)] or {word}), key=counts.__getitem__)
        by_word.append((first_ten(api, model_id, {"text": f"{word} {second}"}), set(users)))
    return [
        {"Corpus": path.name, "Right by": name} | precisions(found)
        for name, found in (("label", by_label), ("word", by_word))
    ]


if __name__ == "__main__":
    with running() as service:
        show("Precision at 10", [row for path in sys.argv[1:] for row in measure(service.api, Path(path))])
