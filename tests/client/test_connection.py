"""Errors and retries, through a proxy that spoils the real service's answers."""

import pickle
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from contopic_client import Client, JobError, ServiceError, UnreachableError
from contopic_client.connection import _is_this_machine

from tests.harness.backends import free_port

TEXTS = ["cat dog pet", "loan cash debt"]


@pytest.fixture
def proxy(embedded):
    """Forwards every request. Its `faults` are done to the next answers: "drop", "cut", or a status."""

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            answer = embedded.api.request(self.command, self.path, content=body, headers=dict(self.headers))
            server.answers.append(answer)
            if (fault := server.faults.pop(0) if server.faults else None) == "drop":
                return
            self.send_response(fault if isinstance(fault, int) else answer.status_code)
            self.send_header("Content-Type", answer.headers.get("content-type", ""))
            self.send_header("Content-Length", len(answer.content) + (fault == "cut"))
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(answer.content)

        do_GET = do_POST = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.faults, server.answers, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_an_upload_whose_answers_are_lost_is_repeated_and_makes_one_corpus(proxy):
    proxy.faults += ["drop", 503, 429]
    with Client(proxy.url) as client:
        corpus = client.upload(TEXTS)
    assert [answer.json()["id"] for answer in proxy.answers[:4]] == [corpus.id] * 4
    assert corpus.info["documents"] == 2


def test_retries_end_and_a_refusal_is_not_repeated(proxy):
    proxy.faults += [502] * 3
    with Client(proxy.url, retries=2) as client:
        with pytest.raises(UnreachableError, match="502 Bad Gateway"):
            client.models()
        with pytest.raises(ServiceError, match="absent") as caught:
            client.model("absent")
    assert len(proxy.answers) == 4
    assert caught.value.problem == proxy.answers[-1].json()
    assert pickle.loads(pickle.dumps(caught.value)).status == 404


def test_a_download_that_breaks_leaves_the_earlier_file(proxy, model, tmp_path):
    (file := tmp_path / "theta.csv").write_text("earlier")
    with Client(proxy.url) as client:
        same = client.model(model.id)
        proxy.faults.append("cut")
        with pytest.raises(UnreachableError, match="broke"):
            same.export("theta", file)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_failed_job_raises_its_problem(client):
    with pytest.raises(JobError, match="no column 'body'") as caught:
        client.upload([{"text": text} for text in TEXTS], text_column="body")
    assert "text" in caught.value.problem["candidates"]["text_column"]
    assert client.request("GET", f"/v1/jobs/{caught.value.problem['job_id']}")["status"] == "failed"


@pytest.mark.parametrize("name", ["", "..", "a/../../jobs", "a?b"])
def test_a_name_stays_a_name_in_the_path(client, name):
    with pytest.raises(ServiceError) as caught:
        client.model(name)
    assert caught.value.status == 404


def test_an_absent_service_is_named_at_once_and_without_its_password(monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: pytest.fail("It waited."))
    port = free_port()
    with Client(f"http://ann:secret@127.0.0.1:{port}") as client, pytest.raises(UnreachableError) as caught:
        client.models()
    assert f"No service answers at http://127.0.0.1:{port} " in str(caught.value)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_service_on_this_machine_is_reached_past_the_environments_proxy(embedded, proxy, monkeypatch, host):
    for name in "http_proxy", "all_proxy":
        monkeypatch.setenv(name, proxy.url)
    monkeypatch.setenv("no_proxy", "")
    with Client(f"http://{host}:{embedded.port}") as client:
        assert "items" in client.request("GET", "/v1/jobs")
    assert proxy.answers == []


def test_every_name_of_this_machine_is_known_and_no_other():
    local = ["127.0.1.1", "::1", "::ffff:127.0.0.1", "0.0.0.0", "::", "localhost.", "api.localhost"]
    remote = ["192.0.2.1", "127.0.0.1.example.com", "localhost.example.com", "notlocalhost"]
    assert list(filter(_is_this_machine, local + remote)) == local
