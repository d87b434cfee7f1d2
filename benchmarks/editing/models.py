"""What the benchmarks ask of the service."""

from pathlib import Path

from benchmarks.corpora import load
from tests.harness.service import Api


def labelled(folder: Path, name: str) -> list[dict]:
    """The corpus's distinct texts, each with its label."""
    rows = {row["text"]: row for row in load(folder / f"{name}.jsonl.gz") if row.get("label") is not None}
    return list(rows.values())


def upload(api: Api, rows: list[dict]) -> str:
    """A document's id is its position."""
    return api.upload([{"id": str(position), "text": row["text"]} for position, row in enumerate(rows)])


def document_topics(api: Api, model_id: str) -> list[int | None]:
    """The topic of each document of the model's corpus."""
    topics, query = [], {"limit": 1000}
    while True:
        page = api.json(f"/v1/models/{model_id}/documents", **query)
        topics += [document["topic"] for document in page["items"]]
        if page["next"] is None:
            return topics
        query["after"] = page["next"]


def topics_of_texts(api: Api, model_id: str, texts: list[str]) -> list[int | None]:
    """The topic that the model gives each text."""
    batches = (texts[first : first + 250] for first in range(0, len(texts), 250))
    answers = (api.json(f"/v1/models/{model_id}/theta", {"documents": batch}) for batch in batches)
    return [result["topic"] for answer in answers for result in answer["results"]]
