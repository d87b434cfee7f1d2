"""Vectors, clauses and sentiment through edits, additions and erasures."""

import csv

from tests.growing.conftest import Desk
from tests.harness.backends import until
from tests.harness.service import ROOT


def test_an_edit_shares_its_parents_vectors_and_outlives_it(embedded):
    with (ROOT / "examples/hotel_reviews.csv").open() as file:
        texts = [max(row.values(), key=len) for row in csv.DictReader(file)]
    reviews = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    api = embedded.api
    desk = Desk(api, reviews[:70], encoder="auto", unit="clause", topics=4)
    child_id = api.finish(api.json(f"{desk.model}/edits", {"edits": [{"op": "merge", "topics": [0, 1]}]}))
    child = f"/v1/models/{child_id}"

    def own_vectors():
        chunks = "SELECT chunks.name FROM chunks JOIN models USING (folder) WHERE id = :id"
        return {"vectors/0", "clauses/0"} & set(embedded.sql(chunks, id=child_id))

    assert not own_vectors()
    api.put(f"/v1/aliases/{desk.alias}", json={"model_id": child_id}).raise_for_status()
    api.delete(desk.model).raise_for_status()
    until(lambda: len(own_vectors()) == 2, 30)

    for first in 70, 75, 80:
        desk.add(reviews[first : first + 5])
    desk.erase(ids=["3", "76"])
    whole = api.upload([each for each in reviews if each["id"] not in ("3", "76")])
    api.finish(api.json(f"{child}/taggings", {"corpus_id": whole}))

    def answers(corpus_id):
        similar = api.json(f"{child}/similar", {"document_id": "82"}, corpus_id=corpus_id)["items"]
        return [hit["id"] for hit in similar], api.json(f"{child}/mentions", corpus_id=corpus_id, limit=1000)[
            "items"
        ]

    assert answers(desk.corpus_id) == answers(whole)
    grandchild = api.finish(api.json(f"{child}/edits", {"edits": [{"op": "merge", "topics": [0, 2]}]}))
    assert desk.ids(f"/v1/models/{grandchild}") == desk.ids(child)
