"""Keeps a database and model files of this release, which every later one must open.

python -m tests.service.stored.record VERSION
"""

import gzip
import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from tests.harness.service import ROOT, Api, running

DOCUMENTS = [
    {"id": f"{subject}-{n}", "text": " ".join(words[n:] + words[:n]), "meta": {"subject": subject}}
    for subject, words in [
        ("pets", ["Cats", "dog", "pet", "fur", "paw", "bank"]),
        ("finance", ["Loans", "cash", "debt", "rate", "fund", "bank"]),
    ]
    for n in range(6)
]
NEW_TEXTS = ["The wifi kept dropping, but the breakfast was lovely.", "Volcanoes erupt when magma rises."]


def record(folder: Path) -> None:
    """Write the files, and the answers that they gave."""
    folder.mkdir()
    with running() as service:
        record_words_alone(service.api, folder)
        record_encoder_and_edits(service.api, folder)
        service.copy_sqlite(copy := service.folder / "copy.db")
        drop_encoders(copy)
        (folder / "contopic.db.gz").write_bytes(gzip.compress(copy.read_bytes(), mtime=0))


def record_words_alone(api: Api, folder: Path) -> None:
    model = f"/v1/models/{api.train(api.upload(DOCUMENTS), topics=2, name='stored')}"
    api.patch(f"{model}/topics/0", json={"label": "renamed"}).raise_for_status()
    api.put("/v1/aliases/stored", json={"model_id": api.json(model)["id"]}).raise_for_status()
    answers = {
        "document": api.json(f"{model}/documents/pets-1"),
        "quality": api.json(f"{model}/quality"),
        "topics": api.json(f"{model}/topics"),
    }
    (folder / "answers.json").write_text(json.dumps(answers) + "\n")
    (folder / "model.contopic").write_bytes(api.get(f"{model}/exports/model").raise_for_status().content)


def record_encoder_and_edits(api: Api, folder: Path) -> None:
    """A model of the example reviews, and a child with a merged, a removed and a split topic."""
    trained = api.train(api.upload(ROOT / "examples" / "hotel_reviews.csv"), topics=6)
    api.patch(f"/v1/models/{trained}/topics/0", json={"label": "named", "mark": "good"}).raise_for_status()
    edits = [{"op": "merge", "topics": [0, 1]}, {"op": "remove", "topic": 2}, {"op": "split", "topic": 3}]
    edited = api.finish(api.json(f"/v1/models/{trained}/edits", {"edits": edits}))
    for alias, model_id in {"encoder": trained, "edited": edited}.items():
        api.put(f"/v1/aliases/{alias}", json={"model_id": model_id}).raise_for_status()
        model = f"/v1/models/{alias}"
        answers = {
            "model": api.json(model),
            "topics": api.json(f"{model}/topics"),
            "documents": api.json(f"{model}/documents", limit=20),
            "texts": NEW_TEXTS,
            "tagged": api.json(f"{model}/tag", {"documents": NEW_TEXTS}),
        }
        file = api.get(f"{model}/exports/model").raise_for_status().content
        (folder / f"{alias}.json").write_text(json.dumps(answers) + "\n")
        (folder / f"{alias}.contopic").write_bytes(file)


def drop_encoders(database: Path) -> None:
    """An encoder's files take 90 MB. Without them, the service fetches the same ones from the hub."""
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(
            "DELETE FROM chunks WHERE folder IN (SELECT folder FROM encoders); DELETE FROM encoders; VACUUM"
        )


if __name__ == "__main__":
    record(Path(__file__).parent / sys.argv[1])
