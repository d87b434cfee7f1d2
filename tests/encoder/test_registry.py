"""Finding encoders in folders, in the storage and at a stand-in for the hub on loopback."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest

from engine.encoder import hub as downloads
from engine.encoder.encoder import Encoder, EncoderId
from engine.encoder.encoder_files import BERT_FILES, WEIGHTS, EncoderFiles
from engine.encoder.registry import DEFAULTS_BY_BYTE_DIGEST, EncoderRegistry
from engine.encoder.sources import ENGLISH, MEAN_POOLED_COMMITS, open_source
from engine.errors import InputError
from tests.encoder.tiny_encoders import KINDS, files_of, write

NAME, FIRST, SECOND = "someone/tiny", "1" * 40, "2" * 40
PATIENCE = 1


class Storage:
    """Encoders in a dict, by digest, each with its name and files."""

    def __init__(self):
        self.encoders = {}

    def stored_digests(self, name=None):
        return [digest for digest, (own, _) in reversed(self.encoders.items()) if name in (None, own)]

    def open_encoder(self, digest):
        return self.encoders[digest][1].get if digest in self.encoders else None

    def keep_encoder(self, name, digest, files):
        self.encoders.setdefault(digest, (name, dict(files)))

    def keep_as_0_2_0_did(self, name, files):
        """The id that its models then recorded."""
        id = EncoderId(name, EncoderFiles(name, files.get).byte_digest())
        self.keep_encoder(name, id.digest, {path: files[path] for path in BERT_FILES})
        return id


class HubHandler(BaseHTTPRequestHandler):
    """Like the hub, it redirects a request for weights."""

    def do_GET(self):
        hub, (_, _, rest) = self.server, self.path.partition("/resolve/")
        revision, path = rest.split("/", 1)
        commit = hub.main if revision == "main" else revision
        content = hub.commits.get(commit, {}).get(path)
        hub.asked.append(path)
        if content is None:
            return self.send_error(404)
        if path == WEIGHTS and not self.path.startswith("/cdn"):
            return self.start(302, {"Location": f"/cdn{self.path}", "Content-Length": 0})
        first = int(self.headers.get("Range", "bytes=0-")[6:-1])

        def start():
            headers = {"X-Repo-Commit": commit, "Content-Length": len(content) - first}
            self.start(206 if first else 200, headers)

        if path == WEIGHTS and hub.send_weights:
            return hub.send_weights(start, self.wfile.write, content[first:])
        start()
        return self.wfile.write(content if self.command == "GET" else b"")

    do_HEAD = do_GET

    def start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.commits, server.main = {FIRST: files_of(**KINDS["dense"])}, FIRST
        server.asked, server.send_weights, server.closing = [], None, threading.Event()
        url, constants = f"http://127.0.0.1:{server.server_port}", huggingface_hub.constants
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.delenv("HF_HUB_DOWNLOAD_TIMEOUT", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.closing.set()
        server.shutdown()


def registry(*allowed, storage=None):
    return EncoderRegistry(storage or Storage(), lambda: [*map(str, allowed)])


def test_an_encoder_is_downloaded_once_and_stored_with_its_commit(hub):
    storage = Storage()
    id = registry(NAME, storage=storage).named("tiny").id
    assert (id.name, id.commit) == (NAME, FIRST)
    hub.asked.clear()
    stored = registry(NAME, storage=storage).named(NAME)
    assert (stored.id, stored.size, hub.asked) == (id, 5, [])
    assert registry(NAME).named(NAME).id == id
    assert WEIGHTS not in hub.asked
    # The hub's own client finds the files too.
    assert huggingface_hub.hf_hub_download(NAME, WEIGHTS, local_files_only=True)


def test_an_encoder_is_refused_before_its_weights_are_fetched_or_anything_is_stored(hub):
    hub.commits[FIRST], storage = files_of(layers=["LSTM"]), Storage()
    with pytest.raises(InputError, match="LSTM"):
        registry(NAME, storage=storage).named(NAME)
    assert (WEIGHTS in hub.asked, storage.encoders) == (False, {})


@pytest.mark.parametrize("sent", [None, 0, 100], ids=["no answer", "only headers", "midway"])
def test_stalled_weights_are_given_up_after_one_wait(hub, monkeypatch, sent):
    def stall(start, send, content):
        tries.append(sent)
        if sent is not None:
            start()
            send(content[:sent])
        hub.closing.wait()

    hub.send_weights, tries = stall, []
    monkeypatch.setattr(downloads, "PATIENCE_SECONDS", PATIENCE)
    with pytest.raises(InputError, match=r"model hub \(ReadTimeout"):
        registry(NAME).named(NAME)
    assert len(tries) == 1
    hub.send_weights = None
    assert registry(NAME).named(NAME).size == 5


def test_a_download_that_is_slow_and_breaks_off_still_succeeds(hub, monkeypatch):
    def trickle(start, send, content):
        start()
        for first in range(0, min(len(content), 6000), 500):
            time.sleep(PATIENCE / 10)
            send(content[first : first + 500])

    hub.send_weights = trickle
    monkeypatch.setattr(downloads, "PATIENCE_SECONDS", PATIENCE)
    assert len(hub.commits[FIRST][WEIGHTS]) > 6000
    assert open_source(NAME).byte_digest() == EncoderFiles(NAME, hub.commits[FIRST].get).byte_digest()


@pytest.mark.parametrize("upstream", [files_of(seed=1), {"config.json": b"{}"}], ids=["retrained", "broken"])
def test_a_model_finds_its_commit_after_a_change_upstream(hub, upstream):
    id = Encoder(EncoderFiles(NAME, hub.commits[FIRST].get, FIRST)).id
    hub.commits[SECOND], hub.main, storage = upstream, SECOND, Storage()
    assert registry(NAME, storage=storage).identified(id).id == id
    assert (storage.stored_digests(), storage.stored_digests(NAME)) == ([id.digest], [])


def test_a_model_does_without_its_commit_if_the_latest_computes_the_same(hub):
    id = Encoder(EncoderFiles(NAME, files_of().get, SECOND)).id
    hub.commits[FIRST] = files_of(tensorflow_names=True)
    assert registry(NAME).identified(id).id == id


@pytest.mark.parametrize("commit", [None, FIRST, SECOND, "../../other/resolve/main"])
def test_another_encoder_of_the_same_name_is_refused_and_not_stored(hub, commit):
    id, storage = Encoder(EncoderFiles(NAME, files_of(seed=1).get, commit)).id, Storage()
    with pytest.raises(InputError, match=f"needs the encoder {NAME}"):
        registry(NAME, storage=storage).identified(id)
    assert storage.encoders == {}


def test_a_copy_in_another_folder_keeps_its_own_name(tmp_path):
    both = registry(*(write(tmp_path / name, files_of()) for name in ("one", "other")))
    one, other = both.named("one").id, both.named("other").id
    assert (one.name, other.name, one.digest) == ("one", "other", other.digest)


def test_what_0_2_0_stored_pools_as_it_did_and_a_new_model_gets_the_whole_pipeline(hub):
    storage = Storage()
    then = storage.keep_as_0_2_0_did(NAME, hub.commits[FIRST])
    old = registry(storage=storage).identified(then)
    assert old.id.digest == Encoder(EncoderFiles(NAME, files_of().get)).id.digest
    # Its edited and continued models record the new kind of digest.
    assert registry(storage=storage).identified(old.id).id == old.id
    assert hub.asked == []
    assert registry(NAME, storage=storage).named(NAME).size == 5
    # Its model files still find their encoder in another installation.
    assert registry(NAME).identified(then).id.digest == old.id.digest


def test_a_default_encoder_that_0_2_0_stored_needs_no_hub(hub):
    storage = Storage()
    storage.keep_as_0_2_0_did(ENGLISH, files_of())
    assert (registry(ENGLISH, storage=storage).named(ENGLISH).size, hub.asked) == (8, [])


def test_the_default_encoder_has_the_digests_that_model_files_record():
    files = open_source(ENGLISH, MEAN_POOLED_COMMITS[ENGLISH])
    assert DEFAULTS_BY_BYTE_DIGEST[files.byte_digest()] == Encoder(files).id
    # Its further files change nothing.
    files.bert_only = False
    assert DEFAULTS_BY_BYTE_DIGEST[files.byte_digest()] == Encoder(files).id
    assert "modules.json" in files.used
