"""Corpora through HTTP, on both databases."""

import gzip
import json
from urllib.parse import quote

import pytest

from engine.text.build.survey import WHOLE_CHARACTERS
from tests.harness.backends import until
from tests.readers.samples import workbook

CSV = "Review;Date;Stars\nA fine café, really;31.01.2024;5\n;01.02.2024;3\n"
UCI = [
    ("file", ("docword.txt.gz", gzip.compress(b"2\n2\n2\n1 1 2\n2 2 1\n"))),
    ("file", ("vocab.txt", b"cat\nloan\n")),
]

pytestmark = pytest.mark.both_databases


def post(api, **request):
    response = api.post("/v1/corpora", **request)
    assert response.status_code == 202, response.text
    api.wait(response.json()["job_id"])
    return api.json(f"/v1/corpora/{response.json()['id']}")


def documents(api, corpus_id):
    return api.json(f"/v1/corpora/{corpus_id}/documents")["items"]


@pytest.mark.parametrize(
    "request_",
    [{"content": CSV, "params": {"filename": "Отзывы.csv"}}, {"files": {"file": ("Отзывы.csv", CSV)}}],
    ids=["body", "multipart"],
)
def test_a_file_is_read_with_no_option_and_says_how(api, request_):
    corpus = post(api, **request_)
    assert (corpus["status"], corpus["name"], corpus["documents"]) == ("succeeded", "Отзывы.csv", 2)
    chosen = {"format": "csv", "delimiter": ";", "text_column": "Review", "date_column": "Date"}
    assert chosen.items() <= corpus["read_as"].items()
    assert "row 3" in corpus["warnings"][0]
    meta = {"Date": "31.01.2024", "Stars": "5"}
    first = {
        "id": "1",
        "text": "A fine café, really",
        "tokens": None,
        "meta": meta,
        "date": "2024-01-31T00:00:00Z",
    }
    assert documents(api, corpus["id"])[0] == first


def test_choices_are_overridden_in_the_query_or_the_form(api):
    corpus = post(api, files={"file": CSV}, data={"id_column": "Stars"}, params={"date_column": "none"})
    assert [(item["id"], item["date"]) for item in documents(api, corpus["id"])] == [("5", None), ("3", None)]


def test_ids_come_back_unchanged_and_can_be_fetched(api):
    ids = ["007", "7", "ё/1", "𠮷" * 500]
    corpus_id = api.upload([{"id": id, "text": f"cat {n}"} for n, id in enumerate(ids)])
    assert [item["id"] for item in documents(api, corpus_id)] == ids
    for n, id in enumerate(ids):
        assert api.json(f"/v1/corpora/{corpus_id}/documents/{quote(id, safe='')}")["text"] == f"cat {n}"
    assert api.get(f"/v1/corpora/{corpus_id}/documents/07").status_code == 404


def test_a_late_fault_is_named_and_leaves_nothing_stored(service, api):
    rows = [{"id": f"half-{n % 6000}", "text": f"cat {n}"} for n in range(6001)]
    corpus = post(api, json={"documents": rows})
    assert (corpus["status"], corpus["documents"], corpus["error"]["status"]) == ("failed", None, 422)
    assert "'half-0'" in corpus["error"]["detail"]
    assert api.get(f"/v1/corpora/{corpus['id']}/documents").status_code == 409
    api.delete(f"/v1/corpora/{api.upload(['any delete collects leftovers at once'])}")
    assert until(lambda: not service.sql("SELECT id FROM documents WHERE id LIKE 'half-%'"), 30)


def test_a_large_json_body_is_an_upload_too_and_pages_in_order(api):
    rows = [{"text": "word " * 200, "meta": {"n": n}} for n in range(1500)]
    path = f"/v1/corpora/{api.upload(rows)}/documents"
    first = api.json(path, limit=1000)
    last = api.json(path, limit=1000, after=first["next"])
    assert [item["meta"]["n"] for item in first["items"] + last["items"]] == [*range(1500)]
    assert last["next"] is None


def test_what_postgres_refuses_is_stored_all_the_same(api):
    row = {"id": "a\0", "text": "b\0\ud800\\N\t", "x\0\ud800": float("nan"), "y": ["\\", "\ud800"]}
    corpus = post(api, content=json.dumps(row), params={"filename": "a.jsonl"})
    (stored,) = documents(api, corpus["id"])
    assert (stored["id"], stored["text"]) == ("a\ufffd", "b\ufffd\ufffd\\N\t")
    assert stored["meta"] == {"x\ufffd\ufffd": None, "y": ["\\", "\ufffd"]}


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"json": {"documents": [{"text": "a"}], "name": "x"}}, "body.name"),
        ({"json": {"documents": [{"id": "a"}]}}, "either `text` or `tokens`"),
        ({"json": {"documents": []}}, "at least 1"),
        ({"content": b""}, "empty"),
        ({"content": CSV, "params": {"text": "Review"}}, "no query parameter 'text'"),
        ({"content": CSV, "params": {"encoding": "zlib"}}, "text encoding"),
        ({"files": {"file": CSV}, "data": {"header_row": "x"}}, "header_row"),
        ({"files": {"file": (None, CSV)}}, "no file"),
    ],
)
def test_a_bad_request_is_refused_at_once(api, request_, cause):
    response = api.post("/v1/corpora", **request_)
    assert response.status_code == 422
    assert cause in response.json()["detail"]


def test_a_retried_upload_creates_nothing_twice(api):
    first, again = (post(api, files={"file": CSV}, headers={"Idempotency-Key": "upload-1"}) for _ in range(2))
    assert first["id"] == again["id"]


def test_a_bag_of_words_trains_with_whole_document_context_and_is_in_use_meanwhile(api):
    corpus = post(api, files=UCI)
    assert [item["tokens"] for item in documents(api, corpus["id"])] == [["cat", "cat"], ["loan"]]
    model = api.json(f"/v1/models/{api.train(corpus['id'], topics=2)}")
    assert "order" in " ".join(model["warnings"])
    assert api.delete(f"/v1/corpora/{corpus['id']}").status_code == 409
    api.delete(f"/v1/models/{model['id']}")
    assert corpus in api.json("/v1/corpora")["items"]
    assert api.delete(f"/v1/corpora/{corpus['id']}").status_code == 204
    assert api.get(f"/v1/corpora/{corpus['id']}").status_code == 404


def test_a_filter_that_leaves_no_word_fails_the_job_with_the_counts(api):
    request = {"corpus_id": api.upload(["cat dog", "cat", "loan"]), "vocabulary": {"min_df": 5}}
    job = api.wait(api.json("/v1/models", request)["job_id"])
    assert "3 documents: min_df=5 removes 3" in job["error"]["detail"]


def read_again(api, corpus, **options):
    accepted = api.json(f"/v1/corpora/{corpus['id']}/readings", options)
    api.wait(accepted["job_id"])
    return api.json(f"/v1/corpora/{accepted['id']}")


def test_a_corpus_is_read_again_with_other_options_and_the_first_is_unharmed(api):
    first = post(api, files={"file": ("a.csv", CSV)}, params={"date_column": "none"})
    before = documents(api, first["id"])
    second = read_again(api, first, text_column="Stars")
    assert (first["options"], second["options"]) == ({"date_column": "none"}, {"text_column": "Stars"})
    assert (second["name"], second["upload_kept"], second["read_as"]["date_column"]) == (
        "a.csv",
        True,
        "Date",
    )
    assert [item["text"] for item in documents(api, second["id"])] == ["5", "3"]
    assert (api.json(f"/v1/corpora/{first['id']}"), documents(api, first["id"])) == (first, before)
    assert api.post(f"/v1/corpora/{first['id']}/readings", json={"text": "Stars"}).status_code == 422
    assert api.post("/v1/corpora/none%00/readings", json={}).status_code == 404


def test_a_failed_reading_names_the_option_and_can_be_put_right(api):
    content = workbook(Old=[["text"], ["cats purr"]], New=[["text"], ["dogs bark"]])
    failed = post(api, files={"file": ("a.xlsx", content)}, params={"sheet": "2025"})
    assert failed["error"]["cause"] == "a.xlsx has no sheet '2025'."
    assert failed["error"]["candidates"] == {"sheet": ["Old", "New"]}
    assert documents(api, read_again(api, failed, sheet="New")["id"])[0]["text"] == "dogs bark"


def test_an_upload_goes_with_the_last_corpus_that_was_read_from_it(service, api):
    first = post(api, files={"file": ("a.csv", CSV)})
    second = read_again(api, first)
    upload, folder = (
        service.sql(f"SELECT {column} FROM corpora WHERE id = :id", id=first["id"])[0]
        for column in ("upload", "folder")
    )

    def is_stored(id):
        return service.sql("SELECT 1 FROM folders WHERE id = :id", id=id)

    api.delete(f"/v1/corpora/{first['id']}")
    assert until(lambda: not is_stored(folder), 30)
    third = read_again(api, second)
    assert third["documents"] == 2
    for corpus in (second, third):
        api.delete(f"/v1/corpora/{corpus['id']}")
    assert until(lambda: not is_stored(upload), 30)


def test_a_corpus_with_no_upload_as_those_of_the_first_release_asks_for_the_file(service, api):
    corpus_id = api.upload(["cat dog"])
    service.sql("UPDATE corpora SET upload = NULL WHERE id = :id", id=corpus_id)
    assert not api.json(f"/v1/corpora/{corpus_id}")["upload_kept"]
    response = api.post(f"/v1/corpora/{corpus_id}/readings", json={})
    assert (response.status_code, "Upload it again" in response.json()["detail"]) == (409, True)


def test_a_corpus_too_large_to_be_its_own_survey_is_counted_whole(api, tmp_path):
    texts = ["the cat and a dog", "a loan of the bank"] * 500
    texts[501] = "the mice in my iPhone"
    file = tmp_path / "padded.jsonl.gz"
    padded = (json.dumps({"text": text.ljust(WHOLE_CHARACTERS // len(texts))}) for text in texts)
    file.write_bytes(gzip.compress("\n".join(padded).encode(), 1))
    model = f"/v1/models/{api.train(api.upload(file), topics=2, passes=1, encoder='none')}"
    assert api.json(model)["figures"]["tokens"] == 2000
    assert api.json(f"{model}/words/IPHONE")["word"] == "iPhone"
