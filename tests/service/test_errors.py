"""Every error is a problem that names its cause."""

import pytest

JSON = {"Content-Type": "application/json"}


def detail(response, status):
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert response.json()["status"] == status
    return response.json()["detail"]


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
    given = api.get("/v1/jobs", headers={"X-Request-Id": "not an id"}).headers["x-request-id"]
    assert given.isalnum()
    api.json("/health")
    assert f'"request_id": "{given}"' in service.log.read_text()
