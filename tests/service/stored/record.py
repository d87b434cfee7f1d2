"""Keeps a database and a model file of this release, which every later one must open.

python -m tests.service.stored.record VERSION
"""

import gzip
import json
import sys
from pathlib import Path

from tests.harness.service import running

DOCUMENTS = [
    {"id": f"{subject}-{n}", "text": " ".join(words[n:] + words[:n]), "meta": {"subject": subject}}
    for subject, words in [
        ("pets", ["Cats", "dog", "pet", "fur", "paw", "bank"]),
        ("finance", ["Loans", "cash", "debt", "rate", "fund", "bank"]),
    ]
    for n in range(6)
]


def record(folder: Path) -> None:
    """Write the two files, and the answers that they gave."""
    folder.mkdir()
    with running() as service:
        api = service.api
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
        service.copy_sqlite(copy := service.folder / "copy.db")
        (folder / "contopic.db.gz").write_bytes(gzip.compress(copy.read_bytes(), mtime=0))


if __name__ == "__main__":
    record(Path(__file__).parent / sys.argv[1])
