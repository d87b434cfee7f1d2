import pytest

from engine.quality.options import BUILT_IN


@pytest.fixture(scope="module")
def report(api, planted_model_id):
    return api.json(f"/v1/models/{planted_model_id}/quality")


def test_the_report_finds_sound_topics_and_names_the_noise(api, report, planted_model_id):
    model = api.json(f"/v1/models/{planted_model_id}")
    assert report["perplexity"] == model["figures"]["perplexity"] < report["baseline_perplexity"] / 2
    assert (report["flagged_topics"], report["warnings"]) == (0, [])
    assert [topic["index"] for topic in report["topics"]] == list(range(6))
    for topic in report["topics"]:
        assert None not in topic.values()
    worst, noise = set(report["documents"]["worst"]), {f"d{n}" for n in range(400, 410)}
    assert len(worst & noise) >= 9
    assert len(worst - noise) <= 4


def test_tracking_ends_at_the_reports_figures(api, report, planted_model_id):
    job_id = api.json(f"/v1/models/{planted_model_id}")["job_id"]
    passes = [each for each in api.json(f"/v1/jobs/{job_id}/events")["items"] if each["stage"] == "training"]
    names = ["perplexity", "phi_sparsity", "topic_variance", "coherence", "npmi"]
    assert all(each[name] is not None for each in passes for name in names)
    expected = [report[name.replace("topic_variance", "jaccard_distance")] for name in names]
    assert [passes[-1][name] for name in names] == pytest.approx(expected, rel=1e-5)


def test_a_tiny_corpus_gets_a_report_with_the_reason_for_no_perplexity(api, model_id):
    report = api.json(f"/v1/models/{model_id}/quality")
    assert (report["perplexity"], report["flagged_topics"]) == (None, 0)
    assert "too small" in report["why_no_perplexity"]
    assert [topic["common_words"] for topic in report["topics"]] == [["bank"], ["bank"]]


def test_perplexity_ignores_repeated_documents_and_counts_unknown_words_apart(api, evaluate, model_id):
    texts = ["cat dog bank fur paw", "loan cash cash bank debt rate pet", "dog pet"]
    corpora = [texts, [text for text in texts for _ in range(2)], [f"{text} zzz zzz" for text in texts]]
    forms = [{"name": "perplexity", "form": form} for form in ("halves", "context")]
    results = [evaluate(model_id, *forms, corpus_id=api.upload(corpus))["results"] for corpus in corpora]
    for plain, doubled, padded in zip(*results, strict=True):
        assert [doubled["perplexity"], padded["perplexity"]] == pytest.approx([plain["perplexity"]] * 2)
        assert [each["unknown_tokens"] for each in (plain, doubled, padded)] == [0, 0, 6]
        assert doubled["scored_tokens"] == 2 * plain["scored_tokens"] == 2 * padded["scored_tokens"]


@pytest.mark.both_databases
def test_documents_that_the_model_was_trained_on_are_scored_apart(api, evaluate, model_id, pets_and_finance):
    own = evaluate(model_id, {"name": "perplexity"})["results"][0]
    assert (own["perplexity"], own["seen_documents"]) == (None, 40)
    assert own["in_sample_perplexity"] > 1
    assert "holdout" in own["why_no_perplexity"]
    overlapping = api.upload([pets_and_finance[0]["text"].upper(), "cat loan dog cash"])
    evaluation = evaluate(model_id, {"name": "perplexity"}, corpus_id=overlapping)
    seen, unseen = (
        row["results"][0] for row in api.json(f"/v1/evaluations/{evaluation['id']}/documents")["items"]
    )
    assert evaluation["results"][0]["perplexity"] == pytest.approx(unseen["perplexity"])
    assert seen["perplexity"] is None is unseen["in_sample_perplexity"]


def test_every_measure_runs_on_another_corpus(api, evaluate, planted, planted_model_id):
    corpus_id = planted.upload(api, [[], *[words[:12] for words in planted.documents(1001, seed=1)]])
    chains = {"name": "chains", "fragments": [[["a0", "a1", "unicorn"], ["b0", "b3"]]]}
    measures = [chains if name == "chains" else {"name": name} for name in BUILT_IN]
    evaluation = evaluate(planted_model_id, *measures, corpus_id=corpus_id)
    results = {result["measure"]["name"]: result for result in evaluation["results"]}
    assert list(results) == BUILT_IN
    assert all(len(result["topics"]) == 6 for name, result in results.items() if name != "degeneracy")
    assert (results["chains"]["unknown_words"], results["chains"]["separation"]) == (["unicorn"], 1)
    assert results["chains"]["consistency"] > 0.9
    assert results["coherence"]["npmi"] > 0.1
    assert results["findings"]["documents"]["judged"] == 1001
    path = f"/v1/evaluations/{evaluation['id']}/documents"
    first = api.json(path, limit=999)
    last = api.json(path, after=first["next"])
    assert [row["id"] for row in first["items"] + last["items"]] == [f"d{n}" for n in range(1002)]
    assert last["next"] is None
    rows = {
        row["id"]: row["results"][BUILT_IN.index("independence")] for row in first["items"] + last["items"]
    }
    for topic in results["independence"]["topics"]:
        own = [row["s_td"] for row in rows.values() if row["topic"] == topic["index"]]
        assert rows[topic["best_documents"][0]]["s_td"] == min(own)
    assert {value for result in first["items"][0]["results"] for value in result.values()} == {None}


def test_a_corpus_with_no_known_word_gives_nulls_and_the_reason(api, evaluate, model_id):
    measures = [{"name": name} for name in BUILT_IN if name != "chains"]
    results = evaluate(model_id, *measures, corpus_id=api.upload(["zzz qqq"]))["results"]
    assert (results[0]["perplexity"], results[1]["npmi"], results[0]["unknown_tokens"]) == (None, None, 2)
    assert "vocabulary" in results[0]["why_no_perplexity"]
    assert results[-1]["flagged_topics"] == 0


@pytest.mark.both_databases
def test_an_imported_model_has_no_report_but_can_be_evaluated(api, evaluate, model_id, corpus_id):
    file = api.get(f"/v1/models/{model_id}/exports/model").content
    imported = api.post("/v1/models/import", content=file).json()["id"]
    assert "evaluations" in api.get(f"/v1/models/{imported}/quality").json()["detail"]
    assert "corpus_id" in api.post(f"/v1/models/{imported}/evaluations", json={}).json()["detail"]
    assert evaluate(imported, {"name": "kernel"})["results"][0]["kernel_size"] == 6
    evaluation = evaluate(imported, {"name": "perplexity"}, corpus_id=corpus_id)
    assert evaluation["results"][0]["seen_documents"] is None
    assert api.delete(f"/v1/evaluations/{evaluation['id']}").status_code == 204
    assert len(api.json(f"/v1/models/{imported}/evaluations")["items"]) == 1


@pytest.mark.parametrize(
    ("measure", "cause"),
    [
        ({"name": "beauty"}, "kernel"),
        ({"name": "kernel", "colour": 1}, "colour"),
        ({"name": "weighted_coherence", "relevance": "tags"}, "intra_text_coherence"),
        ({"name": "weighted_coherence", "relevance": "top", "frequencies": "documents"}, "frequencies"),
        ({"name": "perplexity", "holdout": 0.1}, "own corpus"),
    ],
)
def test_a_bad_measure_is_refused_with_the_cause(api, model_id, planted_corpus_id, measure, cause):
    body = {"corpus_id": planted_corpus_id, "measures": [measure]}
    response = api.post(f"/v1/models/{model_id}/evaluations", json=body)
    assert response.status_code == 422
    assert cause in response.json()["detail"]
