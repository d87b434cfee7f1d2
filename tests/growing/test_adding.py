"""A corpus that was added to answers as one upload of the same documents does."""

import numpy as np
import pytest

from tests.growing.conftest import OPTIONS, Desk, ticket, tickets

ANSWERS = [
    "documents?limit=1000", "documents?meta=author%3Dauthor-3&date_from=2024-01-10&contains=cat",
    "documents/t61", "documents/t5?top=all", "mentions?limit=1000", "sizes", "sentiment", "trends",
    "shares?field=author", "impact?field=rating", "fields", "alerts", "topics/0/documents",
    "topics/1/passages", "words/cat", "words/loan",
]  # fmt: skip


def rounded(answer):
    if isinstance(answer, dict):
        return {name: rounded(value) for name, value in answer.items() if name not in ("cursor", "next")}
    if isinstance(answer, list):
        return [*map(rounded, answer)]
    return pytest.approx(answer, abs=1e-4) if isinstance(answer, float) else answer


def assert_same_answers(desk, documents):
    api = desk.api
    whole = api.upload(documents)
    api.finish(api.json(f"{desk.model}/taggings", {"corpus_id": whole}))

    def both(path, body=None):
        url = f"{desk.model}/{path}{'&' if '?' in path else '?'}corpus_id="
        return [
            api.request("POST" if body else "GET", url + id, json=body).raise_for_status()
            for id in (desk.corpus_id, whole)
        ]

    for grown, at_once in [*map(both, ANSWERS), both("similar", {"text": "cat loan"})]:
        answer, expected = grown.json(), rounded(at_once.json())
        assert {name: answer[name] for name in expected} == expected, grown.url
    for export in "exports/theta?format=csv", "exports/tags?format=csv", "exports/mentions?format=csv":
        grown, at_once = ([line.split(",")[:3] for line in each.text.splitlines()] for each in both(export))
        assert grown == at_once
    for name in "documents", "characters":
        assert api.json(desk.corpus)[name] == api.json(f"/v1/corpora/{whole}")[name]
    assert desk.every(f"{desk.corpus}/documents", limit=7) == desk.every(f"/v1/corpora/{whole}/documents")
    return whole


@pytest.mark.both_databases
def test_batches_replacements_and_erasures_give_the_answers_of_one_upload(service, desk):
    documents = {each["id"]: each for each in tickets(range(60))}
    for first in range(60, 96, 4):
        changed = ticket(first - 50, "pets", author="somebody")
        result = desk.add([*tickets(range(first - 2, first + 4)), changed])
        assert (result["added"], result["replaced"], result["unchanged"]) == (4, 1, 2)
        del documents[changed["id"]]
        documents |= {each["id"]: each for each in [*tickets(range(first, first + 4)), changed]}
        if first == 76:
            assert desk.erase(ids=["t0", "t62", "t77", "nobody"])["not_found"] == 1
            del documents["t0"], documents["t62"], documents["t77"]
    assert desk.erase(meta={"author": "AUTHOR-2"})["erased"] > 5
    documents = [each for each in documents.values() if each["meta"]["author"] != "author-2"]
    desk.add([ticket(200)])
    whole = assert_same_answers(desk, [*documents, ticket(200)])
    api = desk.api
    assert np.array_equal(*(api.phi(api.train(id, **OPTIONS)) for id in (desk.corpus_id, whole)))
    [folders] = service.sql(
        "SELECT count(*) FROM folders WHERE owner_id = :id AND retired_at IS NULL", id=desk.corpus_id
    )
    assert folders <= 4


@pytest.mark.both_databases
def test_a_model_with_an_alias_tags_at_once_and_another_when_it_is_used(api, desk):
    other = f"/v1/models/{api.train(desk.corpus_id, **OPTIONS, seed=1)}"
    desk.add(tickets(range(60, 70)))

    def latest_job():
        return api.json("/v1/jobs", limit=1)["items"][0]["kind"]

    assert (api.json(f"{desk.model}/sizes")["documents"], latest_job()) == (70, "add")
    assert (api.json(f"{other}/similar", {"document_id": "t69"})["items"] != [], latest_job()) == (
        True,
        "catch_up",
    )
    assert desk.ids(other) == desk.ids()


def test_a_cursor_gives_what_has_come_since_whatever_was_removed(api, desk):
    first = api.json(f"{desk.model}/documents", limit=30)
    mentions = api.json(f"{desk.model}/mentions", limit=30)
    desk.erase(ids=["t3", "t29", "t30"])
    rest = api.json(f"{desk.model}/documents", after=first["next"])
    assert [item["id"] for item in rest["items"]] == [f"t{number}" for number in range(31, 60)]
    assert api.json(f"{desk.model}/mentions", after=mentions["next"])["items"][0]["document_id"] == "t31"
    desk.add([ticket(59), ticket(60), ticket(4, author="another")])
    news = api.json(f"{desk.model}/documents", after=rest["cursor"])
    assert [item["id"] for item in news["items"]] == ["t60", "t4"]
    again = api.json(f"{desk.model}/documents", after=news["cursor"])
    assert (again["items"], again["cursor"]) == ([], news["cursor"])


def test_a_batch_with_a_fault_adds_nothing(api, desk):
    accepted = api.json(
        f"{desk.corpus}/documents",
        {"documents": [ticket(60), ticket(1, "pets"), ticket(60) | {"text": "cat"}]},
    )
    assert "already that of document 1" in api.wait(accepted["job_id"])["error"]["detail"]
    assert api.json(desk.corpus)["upload_kept"]
    assert desk.add([ticket(60), ticket(1)]) == {
        "added": 1,
        "replaced": 0,
        "unchanged": 1,
        "documents": 61,
        "warnings": [],
    }
    assert api.post(f"{desk.corpus}/readings", json={}).status_code == 409
    assert api.post("/v1/corpora/corpus_0/documents", json={"documents": ["a"]}).status_code == 404


class Table:
    def __init__(self, api, content, **query):
        self.api = api
        self.path = f"/v1/corpora/{api.finish(api.post('/v1/corpora', params=query, content=content).json())}"

    def add(self, content, **query):
        job = self.api.wait(
            self.api.post(f"{self.path}/documents", params=query, content=content).json()["job_id"]
        )
        return job["result"] or job["error"]["detail"]

    @property
    def documents(self):
        return self.api.json(f"{self.path}/documents")["items"]


def test_a_file_is_read_with_the_settled_choices(api):
    header = "review_id;created;Отзыв;note;rating\n"
    rows = "".join(
        f"r{day};{day}/01/2024;очень хорошая доставка и быстрый курьер;-;{1 + day % 5}\n"
        for day in range(10, 30)
    )
    table = Table(api, (header + rows).encode("cp1251"))
    later = "r1;01/02/2024;да;a much longer note than the text is;9\n"
    [warning] = table.add((header + later).encode("cp1251"))["warnings"]
    assert "'rating' that are off its scale" in warning
    last = table.documents[-1]
    assert (last["id"], last["text"], last["date"]) == ("r1", "да", "2024-02-01T00:00:00Z")
    assert table.add(header + later)["unchanged"] == 1
    assert (
        "same 'review_id' and another text" in table.add(header + later.replace("да", "нет"))["warnings"][-1]
    )
    assert "no column 'review_id'" in table.add("created;Отзыв\n01/02/2024;нет\n")
    assert "no column 'Отзыв'" in table.add("review_id;body\nr2;нет\n")
    assert (
        table.add(
            '{"documents": [{"id": "j", "text": "так", "meta": {"created": "02/03/2024", "shop": 7}}]}'
        )["added"]
        == 1
    )
    assert table.documents[-1]["date"] == "2024-03-02T00:00:00Z"
    assert api.json(table.path)["read_as"]["column_types"]["shop"]["kind"] == "category"


def test_documents_without_ids_never_replace_others(api):
    table = Table(api, "the first line\nthe second line\n")
    assert table.add("one,two\nthree,four\n")["added"] == 2
    assert table.add('[{"id": "x", "text": "named"}, {"text": "unnamed"}]')["added"] == 2
    assert table.add('[{"id": "x", "text": "named"}, {"text": "another"}]')["added"] == 1
    assert table.add('[{"id": null, "text": "a third"}, {"id": "x", "text": "named"}]')["added"] == 1
    ids = [document["id"] for document in table.documents]
    assert ids == ["1", "2", "3", "4", "x", "document-5", "document-7", "document-8"]
    assert table.documents[2]["text"] == "one,two"
    assert "bag of words" in table.add("d1 cat:2 dog:3\nd2 cat:4\n", format="vw")


def test_what_goes_by_documents_follows_them_through_changes(api):
    desk = Desk(api, tickets(range(61)))
    evaluated = api.finish(api.json(f"{desk.model}/evaluations", {}))
    desk.erase(ids=["t0", "t1"])
    desk.add([ticket(61)])
    edit = {
        "op": "add",
        "document_ids": [each["id"] for each in tickets(range(2, 61)) if "cat" in each["text"]],
    }
    child = api.finish(api.json(f"{desk.model}/edits", {"edits": [edit]}))
    assert desk.ids(f"/v1/models/{child}") == desk.ids()
    later = api.finish(api.json(f"{desk.model}/evaluations", {}))
    listed = [
        [item["id"] for item in desk.every(f"/v1/evaluations/{id}/documents")] for id in (evaluated, later)
    ]
    assert (len(listed[0]), listed[1]) == (61, desk.ids())
