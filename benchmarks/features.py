"""Each step of an analyst's work through the Python client, on a tenth of `apps` and on all of it.

python -m benchmarks.features CORPORA_FOLDER

A step that only reads is timed twice: the first time, the service may have to load or work out something.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from contopic_client import Client

from benchmarks.corpora import load
from benchmarks.tables import seconds, show
from tests.harness.service import running

ADDED, ANSWERS = 100, 20


def steps(client: Client, rows: list[dict], folder: Path) -> Iterator[tuple[str, float, float | None]]:
    """Each step's name, its seconds, and those of a second time."""
    models = []
    yield "Upload and train", seconds(lambda: models.append(client.train(rows[:-ADDED]))), None
    [model] = models
    model.set_alias(f"apps-{len(rows)}")
    answers = dict.fromkeys([row["id"] for row in rows if len(row["text"]) > 60][:ANSWERS], 0)
    reading: dict[str, Callable[[], object]] = {
        "Topics with their descriptions": model.topics,
        "Complaints and praise, by cost": lambda: model.sentiment("rating"),
        "A topic's complaints": lambda: model.get("documents", mentions=0, sentiment="negative", limit=20),
        "Alerts": lambda: model.alerts("day"),
        "The rating over time": lambda: model.get("means", field="rating"),
        "Search": lambda: model.search("cannot delete my account"),
        "Doubtful documents": model.doubts,
        "The report": lambda: model.report(folder / "report.html"),
        "The workbook": lambda: model.export("theta", folder / "documents.xlsx"),
        "All mentions": model.mentions,
        "Preview a merge": lambda: model.preview({"op": "merge", "topics": [0, 1]}),
    }
    for name, step in reading.items():
        yield name, seconds(step), seconds(step)
    changing: dict[str, Callable[[], object]] = {
        f"Assign {ANSWERS} documents": lambda: model.assign(answers),
        f"Add {ADDED} documents": lambda: model.corpus.add(rows[-ADDED:]),
        "Erase one": lambda: model.corpus.erase(rows[0]["id"]),
    }
    for name, step in changing.items():
        yield name, seconds(step), None


def main(corpora: Path) -> None:
    rows, table = load(corpora / "apps.jsonl.gz"), {}
    with running() as service:
        for chosen in rows[::10], rows:
            for name, first, again in steps(Client(service.url), chosen, service.folder):
                row = table.setdefault(name, {"Step": name})
                row |= {f"{len(chosen):,} reviews": first, f"{len(chosen):,}, again": again}
    show("Seconds", table.values())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
