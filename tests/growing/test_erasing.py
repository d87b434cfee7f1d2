"""What is left of erased documents."""

import pytest

from tests.growing.conftest import OPTIONS, Desk, ticket, tickets
from tests.harness.backends import until

SECRET, LEARNT = "timbuktuquux", "samarkandquux"
PERSON = f"{SECRET}@example.com"


def secret_ticket(number, text=f"cat dog {SECRET}"):
    return ticket(number, author=PERSON) | {"text": text}


def traces(service, marker=SECRET):
    """Where the marker stands: in a table's cells, in Redis, or in SQLite's files."""
    is_embedded = "database_url" not in service.settings
    if is_embedded:
        return [
            file.name for file in service.folder.glob("contopic.db*") if marker.encode() in file.read_bytes()
        ]
    tables = service.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    marks = {"text": f"%{marker}%", "hex": f"%{marker.encode().hex()}%"}
    found = [
        table
        for table in tables
        if service.sql(f"SELECT 1 FROM {table} AS t WHERE t::text LIKE :text OR t::text LIKE :hex", **marks)
    ]
    redis = service.redis.client
    return found + [
        key for key in redis.keys("contopic:chunk:*") if marker.encode() in (redis.get(key) or b"")
    ]


@pytest.mark.both_databases
def test_a_marker_is_found_nowhere_after_its_erasure(service, api):
    desk = Desk(api, [*tickets(range(60)), secret_ticket(60, "cat dog")])
    sibling = api.finish(api.json(f"{desk.corpus}/readings", {"text_column": "text"}))
    desk.add([secret_ticket(number) for number in range(61, 70)])
    desk.add([secret_ticket(61, f"cat {SECRET} again"), *tickets(range(70, 80))])
    repeated = [{"id": SECRET, "text": text} for text in ("cat", "dog")]
    assert SECRET in str(api.wait(api.json(f"{desk.corpus}/documents", {"documents": repeated})["job_id"]))
    discovery = api.finish(api.json(f"{desk.model}/discoveries", {"corpus_id": desk.corpus_id}))
    assert SECRET in api.get(f"/v1/discoveries/{discovery}").text
    assert traces(service)

    preview = api.json(f"{desk.corpus}/deletions/preview", {"meta": {"author": PERSON}})
    assert (preview["documents"], preview["examples"][0]["id"]) == (10, "t60")
    preview = api.json(f"{desk.corpus}/deletions/preview", {"ids": ["t61", "t61", "nobody"]})
    assert (preview["documents"], preview["not_found"]) == (1, 1)
    result = desk.erase(meta={"author": PERSON})
    assert (result["erased"], result["documents"]) == (10, 70)
    assert sibling in result["warnings"][0]
    assert not api.json(f"/v1/corpora/{sibling}")["upload_kept"]
    api.finish(api.json(f"/v1/corpora/{sibling}/deletions", {"ids": ["t60"]}))
    assert traces(service) == []
    assert api.get(f"{desk.model}/documents/t60").status_code == 404
    assert api.json(f"{desk.model}/quality")["documents"]["total"] == 61


@pytest.mark.both_databases
def test_the_tags_go_and_a_model_forgets_the_words_when_it_is_trained_anew(service, api):
    desk = Desk(
        api, [*tickets(range(60)), *(secret_ticket(number, f"cat {LEARNT}") for number in range(60, 69))]
    )
    api.json(f"{desk.model}/words/{LEARNT}")

    def stored_tags():
        chunks = "SELECT sum(length(data)) FROM chunks JOIN models USING (folder)"
        return service.sql(f"{chunks} WHERE id = :id AND chunks.name LIKE 'tags/%'", id=desk.model_id)[0]

    before, [folder] = (
        stored_tags(),
        service.sql("SELECT folder FROM models WHERE id = :id", id=desk.model_id),
    )
    desk.erase(meta={"author": [PERSON, "nobody"]})
    assert stored_tags() < before
    assert not service.sql("SELECT id FROM folders WHERE id = :id", id=folder)
    assert api.json(f"{desk.model}/words/{LEARNT}")["topics"][0]["example"] is None
    fresh = api.train(desk.corpus_id, **OPTIONS, replaces=desk.model_id)
    api.put(f"/v1/aliases/{desk.alias}", json={"model_id": fresh}).raise_for_status()
    api.delete(desk.model).raise_for_status()
    until(lambda: not traces(service, LEARNT), 15)


def test_a_description_is_in_no_model_file_and_goes_with_its_document(api):
    typical = "cat dog pet fur paw leash, says ann@example.com"
    others = [ticket(number) | {"text": ticket(number)["text"][:12]} for number in range(60)]
    desk = Desk(api, [*others, ticket(60) | {"text": typical}])

    def descriptions():
        return [topic["description"] for topic in api.json(f"{desk.model}/topics")["items"]]

    assert "cat dog pet fur paw leash, says [email]" in descriptions()
    imported = api.post("/v1/models/import", content=api.get(f"{desk.model}/exports/model").content).json()
    assert {topic["description"] for topic in api.json(f"/v1/models/{imported['id']}/topics")["items"]} == {
        None
    }
    desk.erase(ids=["t60"])
    assert all(descriptions())
    assert "says" not in str(descriptions())


def test_an_erasure_hides_at_once_and_ends_after_the_training_that_read_the_documents(api, desk):
    training = api.json("/v1/models", {"corpus_id": desk.corpus_id, **OPTIONS, "passes": 10_000})
    until(lambda: api.json(f"/v1/jobs/{training['job_id']}")["progress"]["stage"] == "training")
    erasure = api.json(f"{desk.corpus}/deletions", {"ids": ["t1"]})
    path = f"/v1/jobs/{erasure['job_id']}"
    waiting = until(lambda: (job := api.json(path))["result"] and job["status"] == "queued" and job)
    assert training["job_id"] in waiting["waiting_for"]
    assert "t1" not in desk.ids() + desk.ids(desk.corpus)
    api.json(f"/v1/jobs/{training['job_id']}/cancel", {})
    assert desk.result(erasure)["erased"] == 1


def test_a_corpus_can_be_emptied_and_filled_again(api, desk):
    assert desk.erase(ids=desk.ids())["documents"] == 0
    paths = (
        "documents",
        "mentions",
        "topics",
        "sizes",
        "trends",
        "alerts",
        "quality",
        "fields",
        "words/cat",
        "topics/0/documents",
        "topics/0/passages",
        "exports/theta",
        "exports/tags",
        "exports/mentions",
        "exports/report",
        "exports/pyldavis",
        "impact?field=rating",
        "shares?field=author",
        "documents?contains=cat",
        "map/documents",
    )
    statuses = {path: api.get(f"{desk.model}/{path}").status_code for path in paths}
    statuses["similar"] = api.post(f"{desk.model}/similar", json={"text": "cat"}).status_code
    assert {path: status for path, status in statuses.items() if status not in (200, 422)} == {}
    training = api.json("/v1/models", {"corpus_id": desk.corpus_id})
    assert "have been erased" in api.wait(training["job_id"])["error"]["detail"]
    desk.add(tickets(range(3)))
    assert desk.ids() == ["t0", "t1", "t2"]


@pytest.mark.parametrize(
    "request_body",
    [
        {},
        {"ids": []},
        {"meta": {}},
        {"ids": ["a"], "meta": {"subject": "a"}},
        {"meta": {"subject": " "}},
        {"meta": {"subject": None}},
        {"meta": {"subjet": "pets"}},
    ],
)
def test_a_request_that_names_no_documents_clearly_is_refused(api, corpus_id, request_body):
    assert api.post(f"/v1/corpora/{corpus_id}/deletions", json=request_body).status_code == 422


@pytest.mark.both_databases
def test_examples_go_from_every_model_that_has_them(service, api):
    desk = Desk(api, tickets(range(60)))
    desk.add([secret_ticket(60), ticket(61)])
    edit = {"op": "assign", "document_ids": ["t60", "t61"], "topic": 0}
    edited = api.finish(api.json(f"{desk.model}/edits", {"edits": [edit]}))
    elsewhere = api.train(api.upload(tickets(range(55, 120))), **OPTIONS, replaces=edited)
    file = api.get(f"/v1/models/{edited}/exports/model").content
    imported = api.post("/v1/models/import", content=file).json()["id"]
    holders = [f"/v1/models/{id}" for id in (edited, elsewhere, imported)]
    assert all(SECRET in api.get(f"{path}/examples").text for path in holders)

    desk.erase(ids=["t60"])
    for path in holders:
        examples = api.get(f"{path}/examples").text
        assert (SECRET in examples, '"t61"' in examples) == (False, True)
    assert traces(service) == []
    assert len(desk.ids(holders[1])) == 65
