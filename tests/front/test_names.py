"""Names by a language model, from a mock server that the test starts on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from pydantic import ValidationError
from typer.testing import CliRunner

from cli.main import main
from engine.analysis.naming import TopicBrief, write_name
from store.settings import Settings
from tests.front.browsing import card, press
from tests.growing.conftest import SUBJECTS, Desk, ticket, tickets
from tests.growing.test_erasing import PERSON, SECRET
from tests.harness.service import running

MARKUP = "<img src=x onerror=alert(1)>"


def by_subject(request):
    """Names a group after the subjects of its words, and quotes all its lines in the summary."""
    question = request["messages"][-1]["content"]
    subjects = [name for name, words in SUBJECTS.items() if {*words} & {*question.split()}]
    return {"name": " and ".join(subjects).title(), "summary": f"{MARKUP} {question.partition('Texts:')[2]}"}


class MockServer(ThreadingHTTPServer):
    """`reply` gives the content for a request, or a status."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.reply, self.requests = f"http://127.0.0.1:{self.server_port}/v1", by_subject, []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        is_known = self.path == "/v1/chat/completions" and self.headers["authorization"] == "Bearer mock-key"
        reply = self.server.reply(request) if is_known else 404
        self.send_response(reply if isinstance(reply, int) else 200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": json.dumps(reply)}}]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def naming():
    with MockServer() as mock:
        with running(naming_url=mock.url, naming_model="mock", naming_key="mock-key") as service:
            yield service, mock
        mock.shutdown()


@pytest.fixture
def mock(naming):
    _, mock = naming
    mock.reply, mock.requests = by_subject, []
    return mock


@pytest.fixture
def desk(naming):
    typical = ticket(60) | {"text": f"cat dog pet fur paw leash {SECRET} {PERSON}"}
    return Desk(naming[0].api, [*tickets(range(60)), typical])


def name(desk):
    return desk.api.wait(desk.api.json(f"{desk.model}/names", {})["job_id"])


def labels(desk, model=None):
    return [topic["label"] for topic in desk.api.json(f"{model or desk.model}/topics")["items"]]


def test_naming_is_off_unless_the_operator_sets_a_server(api, model_id):
    assert api.json(f"/v1/models/{model_id}/names")["writer"] is None
    refusal = api.post(f"/v1/models/{model_id}/names", json={})
    assert refusal.status_code == 409
    assert "CONTOPIC_NAMING_URL" in refusal.json()["detail"]
    with pytest.raises(ValidationError, match="needs CONTOPIC_NAMING_MODEL"):
        Settings(naming_url="http://127.0.0.1/v1")


def test_topics_and_themes_get_names_and_a_users_name_stays(naming, desk, mock):
    api, ours = desk.api, labels(desk)
    sport = api.json(f"{desk.model}/theta", {"documents": ["goal match"]})["results"][0]["topic"]
    api.patch(f"{desk.model}/topics/{sport}", json={"label": "Mine"}).raise_for_status()
    command = ["names", "--url", naming[0].url, "-m", desk.alias]
    printed = CliRunner().invoke(main, [*command, "--write"]).output
    assert "Names written: 4." in printed
    assert sorted(labels(desk)) == ["Mine", "Money", "Pets"]
    [theme] = [each for each in api.json(f"{desk.model}/hierarchy")["themes"] if each["children"]]
    assert " And " in theme["label"]
    assert theme["summary"].startswith(MARKUP)
    report = api.get(f"{desk.model}/exports/report").text
    assert "&lt;img" in report
    assert "<img" not in report
    sent = json.dumps(mock.requests)
    assert "[email]" in sent
    assert PERSON not in sent
    assert "author-" not in sent

    pets = labels(desk).index("Pets")
    child = api.finish(api.json(f"{desk.model}/edits", {"edits": [{"op": "split", "topic": pets}]}))
    assert {"Mine", "Money", "Pets"} & {*labels(desk, f"/v1/models/{child}")} == {"Mine", "Money"}
    assert CliRunner().invoke(main, [*command, "--forget"]).exit_code == 0
    assert labels(desk) == [*ours[:sport], "Mine", *ours[sport + 1 :]]


def test_the_dashboards_button_writes_names_that_stay_text(naming, desk, mock, page):
    page.goto(f"{naming[0].url}/#/models/{desk.model_id}/topics")
    mock.reply = lambda _: 404
    press(page, "Write names")
    expect(page.get_by_role("alert")).to_contain_text("status 404")
    mock.reply = by_subject
    press(page, "Write names")
    expect(card(page, "Money")).to_contain_text(MARKUP)
    press(page, "Forget written names")
    expect(page.get_by_role("main")).not_to_contain_text(MARKUP)


def test_a_failure_leaves_the_labels_and_a_name_is_given_once(desk, mock):
    ours = labels(desk)
    mock.reply = lambda request: by_subject(request) if len(mock.requests) < 2 else 401
    assert "CONTOPIC_NAMING_KEY" in name(desk)["error"]["detail"]
    mock.reply = lambda _: "I cannot help with that."
    assert "usable name" in name(desk)["error"]["detail"]
    assert labels(desk) == ours

    mock.reply = lambda request: 400 if "response_format" in request else {"name": "Things", "summary": ""}
    assert name(desk)["result"] == {"written": 1, "unusable": 3}
    assert set(labels(desk)) - set(ours) == {"Things"}
    assert labels(desk).count("Things") == 1


def test_what_was_written_from_a_document_is_erased_with_it(desk, mock):
    name(desk)
    assert SECRET in desk.api.get(f"{desk.model}/names").text
    desk.erase(ids=["t60"])
    assert {"Money", "Sport", "Pets"} & set(labels(desk)) == {"Money", "Sport"}
    assert SECRET not in desk.api.get(f"{desk.model}/names").text


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (
            'Let me see {a}.\n```json\n{"name": "**Wifi**.", "summary": "Slow\n\\u202e\\ud800 wifi"}```',
            ("Wifi", "Slow wifi"),
        ),
        ('{"name": "Wifi", "summary": "Ask ann@example.com"}', ("Wifi", "Ask [email]")),
        ('{"name": "the WI-FI", "summary": "Taken"}', None),
        (json.dumps({"name": "long " * 20, "summary": ""}), None),
        ('{"name": ["Wifi"], "summary": 3}', None),
        ('{"name": "Wifi", "summ', None),
    ],
)
def test_a_reply_becomes_one_line_of_text_or_nothing(reply, expected):
    assert write_name(lambda *_: reply, TopicBrief(["wifi"], []), ["The wifi"]) == expected
