"""A model's life, from the request to its deletion."""

import numpy as np
import pytest

from tests.harness.backends import until


@pytest.mark.both_databases
def test_a_model_shows_its_resolved_options_and_figures(api, model_id, corpus_id):
    model = api.json(f"/v1/models/{model_id}")
    assert (model["status"], model["corpus_id"], model["error"]) == ("succeeded", corpus_id, None)
    assert model["options"]["topics"] == 2
    assert model["options"]["vocabulary"]["min_df"] >= 1
    assert model["stop_reason"] == "phi_converged"
    assert [model["figures"][name] for name in ("documents", "tokens", "words")] == [40, 240, 11]
    assert model["figures"]["perplexity"] is None
    assert "too small" in model["figures"]["why_no_perplexity"]


def test_one_seed_gives_one_model(api, model_id, corpus_id):
    assert np.array_equal(api.phi(api.train(corpus_id, topics=2)), api.phi(model_id))


def test_resolved_options_train_the_same_model_again(api, model_id, corpus_id):
    options = api.json(f"/v1/models/{model_id}")["options"]
    assert np.array_equal(api.phi(api.train(corpus_id, **options)), api.phi(model_id))


def test_more_topics_than_documents_give_a_finite_model_and_a_warning(api):
    model_id = api.train(api.upload(["cat dog pet", "loan cash debt"]), topics=200)
    assert np.allclose(api.phi(model_id).sum(0), 1)
    assert "too many" in " ".join(api.json(f"/v1/models/{model_id}")["warnings"])


@pytest.mark.both_databases
def test_a_filter_that_leaves_no_word_is_named_with_the_counts(api):
    request = {"corpus_id": api.upload(["cat dog", "dog pet", "loan cash"]), "vocabulary": {"min_df": 5}}
    accepted = api.json("/v1/models", request)
    error = api.wait(accepted["job_id"])["error"]
    assert error["status"] == 422
    assert all(part in error["detail"] for part in ("min_df", "5", "3"))
    refusal = api.get(f"/v1/models/{accepted['id']}/topics")
    assert refusal.status_code == 409
    assert error["detail"] in refusal.json()["detail"]


@pytest.mark.both_databases
def test_training_waits_for_its_corpus(api, busy, pets_and_finance):
    corpus = api.json("/v1/corpora", {"documents": pets_and_finance})
    model = api.json("/v1/models", {"corpus_id": corpus["id"], "topics": 2})
    assert api.delete(f"/v1/corpora/{corpus['id']}").status_code == 409
    api.json(f"/v1/jobs/{busy['job_id']}/cancel", {})
    assert api.phi(api.finish(model)).shape == (11, 2)


@pytest.mark.both_databases
def test_training_fails_with_the_reason_why_its_corpus_did(api, busy):
    corpus = api.post("/v1/corpora?filename=a.jsonl", content=b'{"text": "cat"}\n{"text": \n').json()
    model = api.json("/v1/models", {"corpus_id": corpus["id"]})
    api.json(f"/v1/jobs/{busy['job_id']}/cancel", {})
    reason = api.wait(corpus["job_id"])["error"]["detail"]
    assert reason in api.wait(model["job_id"])["error"]["detail"]
    assert reason in api.post("/v1/models", json={"corpus_id": corpus["id"]}).json()["detail"]


@pytest.mark.both_databases
def test_a_model_in_use_is_not_deleted(api, busy, corpus_id):
    earlier = api.json("/v1/models", {"corpus_id": corpus_id, "topics": 2})
    later = api.json("/v1/models", {"corpus_id": corpus_id, "continue_from": earlier["id"]})
    assert busy["job_id"] in api.delete(f"/v1/models/{busy['id']}").json()["detail"]
    api.json(f"/v1/jobs/{earlier['job_id']}/cancel", {})
    refusal = api.delete(f"/v1/models/{earlier['id']}")
    assert refusal.status_code == 409
    assert later["job_id"] in refusal.json()["detail"]


@pytest.mark.both_databases
def test_a_deleted_model_leaves_nothing_behind(service, api, corpus_id):
    model_id = api.train(corpus_id, topics=2)
    [folder] = service.sql("SELECT folder FROM models WHERE id = :id", id=model_id)
    api.json(f"/v1/models/{model_id}/topics")
    assert service.sql("SELECT 1 FROM chunks WHERE folder = :id", id=folder)
    assert api.delete(f"/v1/models/{model_id}").status_code == 204
    for path in ("", "/topics", "/phi", "/documents", "/quality"):
        assert api.get(f"/v1/models/{model_id}{path}").status_code == 404
    until(lambda: not service.sql("SELECT 1 FROM chunks WHERE folder = :id", id=folder), 30)


@pytest.mark.both_databases
@pytest.mark.parametrize("path", ["/v1/models", "/v1/jobs"])
def test_pages_hold_everything_once_and_the_newest_first(api, corpus_id, model_id, path):
    newest = api.json("/v1/models", {"corpus_id": corpus_id, "topics": 2, "passes": 1})
    everything = [item["id"] for item in api.json(path, limit=1000)["items"]]
    ids, page = [], None
    while page is None or page["next"]:
        page = api.json(path, limit=len(everything) // 3 + 1, **({"after": page["next"]} if page else {}))
        ids += [item["id"] for item in page["items"]]
    assert len(page["items"]) < len(ids)
    assert ids == everything
    assert ids[0] in (newest["id"], newest["job_id"])


@pytest.mark.both_databases
def test_an_old_job_is_forgotten_only_with_its_model(service, api, corpus_id):
    kept, deleted = (api.json(f"/v1/models/{api.train(corpus_id, topics=2, passes=1)}") for _ in range(2))
    service.sql("UPDATE jobs SET finished_at = 1 WHERE id IN (:a, :b)", a=kept["job_id"], b=deleted["job_id"])
    api.delete(f"/v1/models/{deleted['id']}")
    until(lambda: api.get(f"/v1/jobs/{deleted['job_id']}").status_code == 404, 30)
    assert api.json(f"/v1/jobs/{kept['job_id']}")["status"] == "succeeded"
