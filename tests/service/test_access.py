"""Keys, foreign web pages and limits."""

import json
import socket
from contextlib import ExitStack

import httpx
import pytest
from pydantic import ValidationError

from store.settings import Settings
from tests.conftest import KEYS
from tests.harness.backends import until
from tests.harness.service import Service

READ, WRITE = ({"Authorization": f"Bearer {KEYS[kind]}"} for kind in ("read_keys", "write_keys"))


@pytest.fixture(scope="module")
def model(customised, pets_and_finance):
    api = customised.api
    return api.json(f"/v1/models/{api.train(api.upload(pets_and_finance), topics=2)}")


@pytest.fixture
def stranger(customised):
    with httpx.Client(base_url=customised.url, timeout=120, trust_env=False, verify=False) as client:
        yield client


def test_every_operation_but_the_probes_needs_a_key(stranger):
    paths = stranger.get("/openapi.json").json()["paths"]
    for headers in (
        {},
        {"Authorization": "Bearer write"},
        {"Authorization": f"Basic {KEYS['write_keys']}"},
    ):
        answers = {
            (method, path): stranger.request(method, path, headers=headers).status_code
            for path in paths
            for method in paths[path]
        }
        open_operations = {operation for operation, status in answers.items() if status != 401}
        assert open_operations == {("get", "/health"), ("get", "/ready")}


def test_a_read_key_reads_and_tags_but_changes_nothing(stranger, model):
    path, text = f"/v1/models/{model['id']}", {"documents": [{"text": "cat"}]}
    assert stranger.get(path, headers=READ).status_code == 200
    assert stranger.post(f"{path}/tag", json=text, headers=READ).status_code == 200
    assert stranger.get("/v1/access", headers=READ).json() == {"may_write": False}
    assert stranger.delete(path, headers=READ).status_code == 403
    assert stranger.post("/v1/corpora", json=text, headers=READ).status_code == 403
    assert stranger.post(f"/v1/jobs/{model['job_id']}/cancel", headers=READ).status_code == 403


def test_the_key_is_checked_before_the_body_is_sent(customised):
    head = "POST /v1/corpora HTTP/1.1\r\nHost: localhost\r\nContent-Type: multipart/form-data; boundary=b\r\n"
    with socket.create_connection(("127.0.0.1", customised.port), timeout=30) as connection:
        connection.sendall(f"{head}Content-Length: 100000\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 401")


@pytest.mark.parametrize("setting", ["write_keys", "read_keys"])
def test_a_key_that_could_be_guessed_is_refused_and_not_shown(setting):
    with pytest.raises(ValidationError, match="16 characters") as refusal:
        Settings(**{setting: "a-key-that-is-long-enough,opensesame"})
    assert "sesame" not in str(refusal.value)


def test_stalled_uploads_hold_up_nobody(customised):
    head = f"POST /v1/corpora HTTP/1.1\r\nHost: localhost\r\nAuthorization: {WRITE['Authorization']}\r\n"
    with ExitStack() as stalled:
        for _ in range(100):
            connection = stalled.enter_context(socket.create_connection(("127.0.0.1", customised.port)))
            connection.sendall(f"{head}Content-Length: 1000\r\nExpect: 100-continue\r\n\r\nca".encode())
            connection.settimeout(30)
            assert connection.recv(100).startswith(b"HTTP/1.1 100")
        assert customised.api.upload(["cat dog"])


def test_without_keys_the_service_stays_on_loopback(tmp_path):
    with Service(tmp_path) as service:
        assert service.spawn("serve", "--host", "0.0.0.0", "--port", str(service.port)).wait(60) == 1
        assert "CONTOPIC_WRITE_KEYS" in service.log.read_text()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:80", "Origin": "http://localhost:80"}, 200),
        ({"Host": "[::1]:80"}, 200),
        ({"Host": "localhost.page.example"}, 403),
        ({"Host": "page.example", "Origin": "http://page.example"}, 403),
        ({"Origin": "http://localhost:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_without_keys_foreign_pages_are_refused(embedded, headers, status):
    response = embedded.api.get("/v1/jobs", headers=headers)
    assert response.status_code == status
    assert "access-control-allow-origin" not in response.headers


def test_cors_answers_only_the_configured_page(customised, stranger):
    page = customised.settings["cors_origins"]
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    for origin, allowed in [(page, page), ("https://other.example", None)]:
        response = stranger.options("/v1/models", headers=asking | {"Origin": origin})
        assert response.headers.get("access-control-allow-origin") == allowed


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(
    ("path", "limit"), [("/v1/models", "100,000"), ("/v1/corpora?filename=a.txt", "200,000")]
)
def test_a_large_body_is_refused_with_the_limit(customised, path, limit, chunked):
    body = b" " * 200_001
    response = customised.api.post(path, content=iter([body]) if chunked else body)
    assert response.status_code == 413
    assert limit in response.json()["detail"]


def test_a_model_too_large_for_memory_is_refused_before_it_starts(customised, model):
    job = customised.api.wait(
        customised.api.json("/v1/models", {"corpus_id": model["corpus_id"], "topics": 2000})["job_id"]
    )
    assert "CONTOPIC_MAX_JOB_BYTES" in job["error"]["detail"]
    assert customised.api.json(f"/v1/jobs/{job['id']}/events")["items"] == []


def test_a_corpus_too_large_for_memory_is_refused_however_few_its_words(customised, tmp_path):
    (file := tmp_path / "texts.csv").write_text("text\n" + "cat dog\n" * 17_000)
    request = {"corpus_id": customised.api.upload(file), "topics": 2, "encoder": "none"}
    detail = customised.api.wait(customised.api.json("/v1/models", request)["job_id"])["error"]["detail"]
    assert "CONTOPIC_MAX_JOB_BYTES" in detail
    assert "17,000 documents" in detail


def test_a_full_queue_refuses_more(customised, model):
    api, request = customised.api, {"corpus_id": model["corpus_id"], "topics": 2, "passes": 10_000}
    first = api.json("/v1/models", request)
    until(lambda: api.json(f"/v1/jobs/{first['job_id']}")["started_at"])
    waiting = [api.json("/v1/models", request) for _ in range(2)]
    refusal = api.post("/v1/models", json=request)
    for accepted in [*waiting, first]:
        api.json(f"/v1/jobs/{accepted['job_id']}/cancel", {})
    assert (refusal.status_code, refusal.headers["retry-after"]) == (429, "10")
    assert "CONTOPIC_MAX_QUEUED_JOBS" in refusal.json()["detail"]


def test_logs_are_json_and_hold_no_keys_or_text(customised, model):
    api, path = customised.api, f"/v1/models/{model['id']}"
    api.get(f"{path}/documents/confidential", params={"after": "confidential"})
    assert "confidential" not in api.post(f"{path}/tag", json={"documents": "confidential"}).text
    api.wait(api.post("/v1/corpora?filename=a.jsonl", content='{"text": confidential').json()["job_id"])
    log = customised.log.read_text()
    assert all("event" in json.loads(line) for line in log.splitlines())
    assert not any(secret in log for secret in ("confidential", *KEYS.values()))
