"""Models with the real English encoder, through HTTP."""

import io
import shutil
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
from contopic_client import Client

from engine.encoder.encoder_files import BERT_FILES
from engine.encoder.sources import ENGLISH
from tests.harness.backends import refusing_port
from tests.harness.service import Service

SUBJECTS = ["theft", "delivery", "login", "food"]


@pytest.fixture(scope="module")
def api(embedded):
    return embedded.api


@pytest.fixture(scope="module")
def corpus_id(api, tickets):
    return api.upload(tickets)


@pytest.fixture(scope="module")
def model(api, corpus_id):
    return api.train(corpus_id, topics=4)


@pytest.fixture(scope="module")
def topic_of(api, model):
    return {subject: api.json(f"/v1/models/{model}/documents/{subject}-0")["topic"] for subject in SUBJECTS}


def tag(api, model, *texts):
    return api.json(f"/v1/models/{model}/tag", {"documents": texts, "top": 1})["results"]


def numbers(result):
    return [
        result["fit"],
        *result["theta"],
        *(each["p"] for token in result["tokens"] for each in token["topics"]),
    ]


def test_short_texts_get_the_encoder_and_a_verdict_by_default(api, model, topic_of):
    shown = api.json(f"/v1/models/{model}")
    assert shown["encoder"]["name"] == shown["options"]["encoder"] == ENGLISH
    assert "language" in shown["encoder"]["reason"]
    documents = api.json(f"/v1/models/{model}/documents", limit=1000)["items"]
    assert np.mean([each["topic"] == topic_of[each["id"].split("-")[0]] for each in documents]) > 0.95
    assert api.json(f"/v1/models/{model}/quality")["verdict"]["level"] == "good"


def test_unseen_words_and_typos_count(api, model, topic_of):
    purse, typos, hungry = tag(api, model, "Someone nicked my purse", "my crad was stollen", "Bland noodles")
    assert [each["known_tokens"] for each in (purse, typos, hungry)] == [0, 0, 0]
    assert (np.argmax(purse["theta"]), typos["topic"]) == (topic_of["theft"], topic_of["theft"])
    assert np.argmax(hungry["theta"]) == topic_of["food"]


def test_a_text_on_another_subject_has_no_topic(api, model):
    own, foreign, *empty = tag(
        api, model, "My parcel is late", "The moon orbits a wrong planet", "the of", ""
    )
    assert own["fit"] > 0.5 > foreign["fit"] > 0
    assert (foreign["topic"], foreign["known_tokens"]) == (None, 1)
    assert [(each["theta"], each["fit"], each["topic"]) for each in empty] == [(None, 0, None)] * 2


def test_one_sentence_about_three_things_gets_three_topics(api, model, topic_of):
    [result] = tag(api, model, "My card was stolen, the parcel did not arrive and I forgot my password")
    found = {token["text"]: token["topics"][0]["topic"] for token in result["tokens"] if token["topics"]}
    assert [found[word] for word in ("card", "parcel", "password")] == [
        topic_of[each] for each in SUBJECTS[:3]
    ]


def test_a_text_on_several_of_the_subjects_fits(api, model):
    [result] = tag(
        api,
        model,
        "My card was stolen.\nThe parcel did not arrive.\nThe pizza was burnt.\nI forgot my password.",
    )
    assert result["fit"] > 0.8
    assert max(result["theta"]) < 0.45


def test_an_answer_does_not_depend_on_its_batch_and_agrees_with_what_was_stored(api, model, tickets):
    text = tickets[0]["text"] + " The soup was late."
    [alone], batch = tag(api, model, text), tag(api, model, *(each["text"] for each in tickets), text)
    assert numbers(batch[-1]) == pytest.approx(numbers(alone), abs=1e-5)
    for query in {"top": 1}, {"top": 1, "context": True}:
        stored = api.json(f"/v1/models/{model}/documents/theft-0", **query)
        assert numbers(stored) == pytest.approx(numbers(batch[0]), abs=2e-5)


def test_segments_follow_meaning(api, model, topic_of):
    text = "A thief took my card on the bus. The soup at dinner was cold."
    [result] = api.json(f"/v1/models/{model}/segments", {"documents": [text]})["results"]
    assert [(each["start"], each["topic"]) for each in result["segments"]] == [
        (0, topic_of["theft"]),
        (33, topic_of["food"]),
    ]


def test_seeds_kept_topics_and_a_background_work_with_it(api, model, corpus_id, topic_of):
    regularizers = [
        {"name": "seed_words", "words": [["soup", "pizza"]], "topics": [3]},
        {"name": "keep", "model_id": model, "source_topics": [topic_of["login"]], "topics": [0]},
        {"name": "background"},
    ]
    guided = api.train(corpus_id, topics=5, regularizers=regularizers)
    assert [each["topic"] for each in tag(api, guided, "A pizza was cold", "I forgot my password")] == [3, 0]
    assert api.json(f"/v1/models/{guided}/topics/4")["share"] > 0


def test_a_continued_model_keeps_its_encoder_and_topics(api, model, topic_of, tickets):
    newer = api.upload([each["text"].replace("soup", "sushi") for each in tickets])
    continued = api.train(newer, continue_from=model)
    sushi, steak, card = tag(api, continued, "Stale sushi", "The steak was raw", "My card was stolen")
    assert api.json(f"/v1/models/{continued}")["encoder"]["name"] == ENGLISH
    assert (sushi["known_tokens"], steak["topic"], card["topic"]) == (2, topic_of["food"], topic_of["theft"])


def test_evaluations_read_with_it_and_know_seen_texts_by_their_text(api, model, tickets):
    texts = [tickets[0]["text"], "And " + tickets[0]["text"], "The moon orbits a wrong planet"]
    body = {"corpus_id": api.upload(texts), "measures": [{"name": "perplexity"}, {"name": "findings"}]}
    evaluation = api.finish(api.json(f"/v1/models/{model}/evaluations", body))
    perplexity, findings = api.json(f"/v1/evaluations/{evaluation}")["results"]
    assert (perplexity["seen_documents"], findings["documents"]["fit_no_topic"]) == (1, 1)


def test_too_few_and_too_many_topics_are_found_out(api, corpus_id):
    few, many = (api.json(f"/v1/models/{api.train(corpus_id, topics=count)}/quality") for count in (2, 40))
    mixed = [finding for topic in few["topics"] for finding in topic["findings"]]
    assert {finding["edit"]["op"] for finding in mixed} == {"split"}
    assert all(all(finding["groups"]) for finding in mixed)
    assert "Split" in few["verdict"]["next_step"] in few["warnings"][0]
    assert "duplicate" in {finding["kind"] for topic in many["topics"] for finding in topic["findings"]}


def test_a_request_can_name_only_an_allowed_encoder(api, corpus_id):
    for name in "someone/else", "/etc", "../all-MiniLM-L6-v2":
        response = api.post("/v1/models", json={"corpus_id": corpus_id, "encoder": name})
        assert (response.status_code, "CONTOPIC_ENCODERS" in response.json()["detail"]) == (422, True)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("centre_sums", lambda sums: sums[:, 1:]),
        ("centre_mean", lambda mean: mean * np.nan),
        ("centre_owners", lambda owners: owners + 4),
    ],
)
def test_damaged_centres_are_refused(api, model, name, change):
    arrays = dict(np.load(io.BytesIO(api.get(f"/v1/models/{model}/exports/model").content)))
    np.savez(file := io.BytesIO(), **arrays | {name: change(arrays[name])})
    assert "centre" in api.post("/v1/models/import", content=file.getvalue()).json()["detail"]


def test_with_no_hub_auto_does_without_and_a_stored_encoder_still_answers(api, model, tickets, tmp_path):
    file, folder = api.get(f"/v1/models/{model}/exports/model").content, tmp_path / "all-MiniLM-L6-v2"
    with Service(tmp_path) as service:
        service.variables = {
            "HF_HOME": str(tmp_path / "hub"),
            "HF_ENDPOINT": f"http://127.0.0.1:{refusing_port()}",
        }
        offline = service.start().api
        corpus_id = offline.upload(tickets)
        shown = offline.json(f"/v1/models/{offline.train(corpus_id, topics=4)}")
        assert shown["encoder"]["name"] == "none"
        assert "model hub" in shown["warnings"][0]
        named = offline.json("/v1/models", {"corpus_id": corpus_id, "encoder": ENGLISH})
        assert "model hub" in offline.wait(named["job_id"])["error"]["detail"]
        assert (
            f"needs the encoder {ENGLISH}" in offline.post("/v1/models/import", content=file).json()["detail"]
        )
        descendant = offline.train(corpus_id, topics=4, replaces=shown["id"])
        assert "model hub" in offline.json(f"/v1/models/{descendant}")["encoder"]["reason"]
        descendant = offline.train(corpus_id, continue_from=descendant)
        merge = {"edits": [{"op": "merge", "topics": [0, 1]}]}
        descendant = offline.finish(offline.json(f"/v1/models/{descendant}/edits", merge))
        exported = offline.get(f"/v1/models/{descendant}/exports/model").content

        folder.mkdir()
        for name in BERT_FILES:
            (folder / name).symlink_to(Path(huggingface_hub.try_to_load_from_cache(ENGLISH, name)).resolve())
        service.settings["encoders"] = folder
        service.restart()
        imported = [offline.post("/v1/models/import", content=file).json()["id"] for _ in range(2)]
        assert service.sql("SELECT count(*) FROM encoders") == [1]
        # The outage is not inherited, through `replaces`, `continue_from`, an edit or a file.
        descendant = offline.post("/v1/models/import", content=exported).json()["id"]
        recovered = offline.json(f"/v1/models/{offline.train(corpus_id, topics=4, replaces=descendant)}")
        assert recovered["encoder"]["name"] == ENGLISH

        shutil.rmtree(folder)
        service.restart()
        [there], [here] = (
            tag(offline, imported[0], "Someone nicked my purse"),
            tag(api, model, "Someone nicked my purse"),
        )
        assert numbers(there) == pytest.approx(numbers(here), abs=1e-6)


def test_a_request_for_words_alone_is_inherited(api, corpus_id):
    first = api.train(corpus_id, topics=4, encoder="none")
    edited = api.finish(api.json(f"/v1/models/{first}/edits", {"edits": [{"op": "merge", "topics": [0, 1]}]}))
    later = api.json(f"/v1/models/{api.train(corpus_id, topics=4, replaces=edited)}")
    assert (later["encoder"]["name"], "asked for none" in later["encoder"]["reason"]) == ("none", True)


@pytest.mark.parametrize("path", ["tag", "theta", "segments", "similar"])
@pytest.mark.parametrize(
    ("text", "limit"),
    [("a" * 1_000_001, "1,000,000 characters"), ("图书馆" * 33_000, "100,000 word pieces")],
    ids=["characters", "pieces"],
)
def test_a_request_too_long_for_the_encoder_is_refused(api, model, path, text, limit):
    response = api.post(
        f"/v1/models/{model}/{path}", json={"text": text} if path == "similar" else {"documents": [text]}
    )
    assert (response.status_code, limit in response.json()["detail"]) == (413, True)


def test_the_limit_is_on_a_whole_request_and_the_client_divides_what_is_over_it(api, model):
    """The encoder reads a repeated clause once, which keeps this quick."""
    texts = ["图书馆图书馆图书馆。" * 100] * 100
    assert api.post(f"/v1/models/{model}/theta", json={"documents": texts}).status_code == 413
    results = Client(str(api.base_url)).model(model).results("theta", ({"text": text} for text in texts))
    assert [result["text"] for result in results] == texts


def test_noise_is_no_work_for_the_encoder(api, model, topic_of):
    [result] = tag(api, model, "My card was stolen. " + "https://a.example/1/2/3/4/5/6/7/8/9 " * 6000)
    assert result["topic"] == topic_of["theft"]
