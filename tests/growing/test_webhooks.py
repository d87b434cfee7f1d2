"""Webhooks, to receivers that the test starts on loopback."""

import base64
import json
import random
import socket
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from pydantic import ValidationError
from standardwebhooks import Webhook

from store.settings import Settings
from tests.growing.conftest import Desk, ticket
from tests.growing.test_alerts import usual_weeks
from tests.harness import backends
from tests.harness.backends import until
from tests.harness.service import running

SECRET = "whsec_" + base64.b64encode(b"a secret of the tests alone").decode()
NEW_WORDS = ["parcel", "courier", "delivery", "package", "tracking", "doorstep"]


class Receiver(ThreadingHTTPServer):
    """Keeps the messages whose signatures hold, by id. While it is `down`, it refuses them."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.down = f"http://127.0.0.1:{self.server_port}/hook", False
        self.taken, self.refused = {}, {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def data(self, type):
        return [message["data"] for message in [*self.taken.values()] if message["type"] == type]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, down = self.rfile.read(int(self.headers["content-length"])), self.server.down
        message = Webhook(SECRET).verify(body, dict(self.headers))
        (self.server.refused if down else self.server.taken)[self.headers["webhook-id"]] = message
        self.send_response(503 if down else 204)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def hooked(request, require):
    """A service whose first receiver takes connections and never answers."""
    require(request.param == "sqlite" or backends.installed(), "Postgres and Redis")
    with closing(socket.create_server(("127.0.0.1", 0))) as dead, Receiver() as receiver:
        urls = f"http://127.0.0.1:{dead.getsockname()[1]}/,{receiver.url}"
        with running(request.param == "postgres", webhook_urls=urls, webhook_secret=SECRET) as service:
            yield service, receiver
        receiver.shutdown()


def test_a_jobs_end_is_told_however_it_ends_and_again_after_a_restart(hooked):
    service, receiver = hooked
    receiver.down = True
    one_id_twice = '{"id": "private", "text": "a"}\n{"id": "private", "text": "b"}\n'
    failed = service.api.post("/v1/corpora", content=one_id_twice).json()
    until(lambda: receiver.refused, 30)
    service.restart()
    receiver.down = False
    corpus_id = service.api.upload(["a cat"])
    waiting = service.api.json("/v1/models", {"corpus_id": corpus_id, "queue": "gpu", "passes": 10_000})
    ending = service.api.json(f"/v1/jobs/{waiting['job_id']}/cancel", {})["status"]
    until(lambda: len(receiver.taken) == 3, 45)
    assert receiver.refused.keys() <= receiver.taken.keys()
    assert receiver.data("job.succeeded")[0]["subject_id"] == corpus_id
    assert waiting["job_id"] in [job["id"] for job in receiver.data(f"job.{ending}")]
    assert {
        "id": failed["job_id"],
        "kind": "read",
        "subject_id": failed["id"],
        "status": "failed",
    } in receiver.data("job.failed")


def test_what_fits_no_topic_is_told_once_with_a_discovery_and_no_text(hooked):
    service, receiver = hooked
    desk = Desk(service.api, usual_weeks(8))
    news = [
        ticket(1000 + number, day=56 + number % 3)
        | {"text": " ".join(random.Random(number).sample(NEW_WORDS, 5))}
        for number in range(40)
    ]
    desk.add(news[:30])
    desk.add(news[30:])
    until(lambda: sum(job["kind"] == "watch" for job in receiver.data("job.succeeded")) == 2, 30)
    [alert] = [each for each in receiver.data("alert.raised") if each["kind"] == "no_topic"]
    assert (alert["aliases"], alert["start"], alert["direction"]) == ([desk.alias], "2024-02-26", "rising")
    assert not any(word in json.dumps(receiver.taken) for word in [*NEW_WORDS, "loan", "cat"])

    discovery = service.api.json(f"/v1/discoveries/{alert['discovery_id']}")
    discovery = service.api.json(f"/v1/discoveries/{service.api.finish(discovery)}")
    assert discovery["documents"] in (30, 40)
    assert set(discovery["themes"][0]["document_ids"]) <= {each["id"] for each in news}
    [asked] = [each for each in service.api.json(f"{desk.model}/alerts")["items"] if each["discovery"]]
    assert asked["discovery"] == {"corpus_id": desk.corpus_id, "date_from": "2024-02-26"}


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"webhook_urls": "https://app.example/hook"}, "needs CONTOPIC_WEBHOOK_SECRET"),
        ({"webhook_urls": "app.example", "webhook_secret": SECRET}, "https://host/path"),
        ({"webhook_secret": "whsec_c2hvcnQ="}, "24 bytes or more"),
    ],
)
def test_settings_that_would_send_nothing_or_sign_badly_are_refused(settings, complaint):
    with pytest.raises(ValidationError, match=complaint):
        Settings(**settings)
