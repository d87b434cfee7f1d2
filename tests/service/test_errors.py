"""Every error is a problem that names its cause."""

import json

import pytest
from fastapi.routing import iter_route_contexts
from hypothesis import given, settings
from hypothesis import strategies as st

from app.http.body_limits import count_structures
from app.main import create_api
from engine.user_input import UserInput

JSON = {"Content-Type": "application/json"}


def detail(response, status):
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert response.json()["status"] == status
    return response.json()["detail"]


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"corpus_id": "x", "topicz": 3}', 422, "topicz"),
        (b'{"corpus_id": "x", "holdout": NaN}', 422, "holdout"),
        (b'{"corpus_id": "x", "topics": 1000000000}', 422, "2000"),
        (b'{"corpus_id": "x", "context": {"window": 1000000000}}', 422, "1024"),
        (b'{"corpus_id": "x", "batches": {"size": 1000000000000}}', 422, "less than or equal"),
        (b'{"corpus_id": "\\ud800"}', 422, "corpus_id"),
        (b'{"corpus_id": "x", "\\ud800": 1}', 422, "body"),
        (b'{"corpus_id": "\\u0000"}', 422, "corpus_id"),
        (b'{"corpus_id": ', 422, "JSON"),
        (b"\xff\xfe\x00\x80\xd8", 400, "UTF-8"),
        (b"[" * 100_000, 400, "JSON"),
        (b'{"corpus_id": "x"}', 404, "no corpus 'x'"),
    ],
    ids=range(12),
)
def test_a_bad_body(api, body, status, cause):
    assert cause in detail(api.post("/v1/models", content=body, headers=JSON), status)


def test_json_sent_as_a_form_gets_the_remedy(api):
    response = api.post(
        "/v1/models", content="{}", headers={"Content-Type": "application/x-www-form-urlencoded"}
    )
    assert "Content-Type: application/json" in detail(response, 422)


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("method", "path", "status", "cause"),
    [
        ("GET", "/v1/nothing", 404, "/docs"),
        ("PUT", "/v1/models", 405, "Allow"),
        ("GET", "/v1/models/a%00b", 404, "no model"),
        ("GET", "/v1/jobs/a%00b/events", 404, "no job"),
        ("GET", "/v1/jobs?limit=1001", 422, "1000"),
        ("GET", "/v1/jobs?after=%00", 422, "after"),
    ],
)
def test_a_bad_address(api, method, path, status, cause):
    assert cause in detail(api.request(method, path), status)


def test_an_answer_and_its_log_line_share_an_id(service, api):
    assert api.get("/v1/jobs", headers={"X-Request-Id": "mine-1"}).headers["x-request-id"] == "mine-1"
    made_up = api.get("/v1/jobs", headers={"X-Request-Id": "not an id"}).headers["x-request-id"]
    assert made_up.isalnum()
    api.json("/health")
    assert f'"request_id": "{made_up}"' in service.log.read_text()


def unknown_keys(count):
    return dict.fromkeys(map(str, range(count)), 1)


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/x/tag", {"documents": [{"tokens": [1] * 1_000_000}]}, "documents.0.tokens.0"),
        ("/x/theta", {"documents": [{"tokens": [1] * 100}] * 10_000}, "documents.0.tokens.0"),
        ("/x/tag", {"documents": [unknown_keys(100_000)]}, "10,000 keys"),
        ("/x/segments", {"documents": [{"text": "cat", "meta": {"a": [[]] * 1_000_000}}]}, "1,000,000"),
        ("", {"corpus_id": "x", "context": unknown_keys(100_000)}, "10,000 keys"),
        (
            "",
            {"corpus_id": "x", "regularizers": [{"name": "seed_words", "words": [[1] * 999] * 999}]},
            "words.0.0",
        ),
    ],
    ids=range(6),
)
def test_a_body_of_countless_faults_is_refused_at_the_first(embedded, path, body, cause):
    faults = detail(embedded.api.post(f"/v1/models{path}", json=body), 422).split("; ")
    assert len(faults) == 1
    assert cause in faults[0]


def test_every_body_is_a_model_that_stops_at_its_first_faults():
    routes = iter_route_contexts(create_api().routes)
    bodies = [
        route.body_field.field_info.annotation for route in routes if getattr(route, "body_field", None)
    ]
    assert bodies
    assert [body for body in bodies if not issubclass(body, UserInput)] == []


def structures(value):
    parts = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if parts is None else 1 + isinstance(value, dict) * len(parts) + sum(map(structures, parts))


TRICKY = st.text('{[:"\\é', max_size=6)


@settings(derandomize=True, deadline=None)
@given(
    st.recursive(
        TRICKY | st.integers(), lambda part: st.lists(part) | st.dictionaries(TRICKY, part), max_leaves=8
    )
)
def test_marks_inside_strings_are_not_counted_as_structures(value):
    assert count_structures(json.dumps(value, ensure_ascii=False).encode()) == structures(value)
