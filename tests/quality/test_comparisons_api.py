import pytest


@pytest.fixture(scope="module")
def comparison(api, planted_corpus_id):
    accepted = api.json(
        "/v1/comparisons", {"corpus_id": planted_corpus_id, "topics": [6, 5], "seeds": [0, 1]}
    )
    return api.json(f"/v1/comparisons/{api.finish(accepted)}")


def test_a_comparison_prefers_the_planted_topic_count(api, comparison):
    five, six = comparison["results"]
    assert (five["topics"], six["topics"]) == (5, 6)
    assert comparison["best"]["perplexity"] == comparison["best"]["npmi"] == 6
    assert (six["stability"], six["flagged_topics"]) == (1, 0)
    assert six["models"][0]["topic_stability"] == [1] * 6
    runs = five["models"] + six["models"]
    assert [run["model_id"] for run in runs] == comparison["model_ids"]
    for run in runs:
        model = api.json(f"/v1/models/{run['model_id']}")
        assert (model["options"]["seed"], model["figures"]["perplexity"]) == (run["seed"], run["perplexity"])


def test_training_with_too_few_topics_gives_one_that_is_flagged_as_mixed(api, comparison):
    topics = api.json(f"/v1/models/{comparison['model_ids'][0]}/quality")["topics"]
    assert [finding["kind"] for topic in topics for finding in topic["findings"]] == ["mixed"]


def test_two_models_are_compared_topic_by_topic(api, comparison):
    five, _, six, _ = comparison["model_ids"]
    pairing = api.json(f"/v1/models/{five}/compare/{six}")
    *kept, merged, alone = pairing["items"]
    assert all(pair["same"] and pair["topic"]["words"][0] == pair["other_topic"]["words"][0] for pair in kept)
    assert alone["topic"] is None
    assert alone["other_topic"]["nearest"] == merged["topic"]["index"]
    assert api.json(f"/v1/models/{six}/compare/{six}")["mean_distance"] < 0.01


@pytest.mark.both_databases
def test_a_comparison_whose_models_all_fail_says_why(api, corpus_id):
    body = {"corpus_id": corpus_id, "topics": [2], "options": {"vocabulary": {"min_df": 500}}}
    accepted = api.json("/v1/comparisons", body)
    assert "min_df" in api.wait(accepted["job_id"])["error"]["detail"]
    assert accepted["id"] in [each["id"] for each in api.json("/v1/comparisons")["items"]]
    assert api.delete(f"/v1/comparisons/{accepted['id']}").status_code == 204


@pytest.mark.parametrize(
    ("body", "cause"),
    [({"topics": list(range(1, 40))}, "at most 60"), ({"topics": [2], "options": {"topics": 3}}, "as lists")],
)
def test_a_bad_comparison_is_refused_with_the_cause(api, corpus_id, body, cause):
    response = api.post("/v1/comparisons", json={"corpus_id": corpus_id, **body})
    assert response.status_code == 422
    assert cause in response.json()["detail"]


@pytest.mark.both_databases
def test_cancelling_a_comparison_cancels_its_trainings(api, corpus_id):
    body = {"corpus_id": corpus_id, "topics": [2, 3], "options": {"passes": 10_000}}
    accepted = api.json("/v1/comparisons", body)
    api.json(f"/v1/jobs/{accepted['job_id']}/cancel", {})
    assert {api.json(f"/v1/models/{id}")["status"] for id in accepted["model_ids"]} == {"cancelled"}
