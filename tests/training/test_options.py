"""Presets, contexts, batches and continued models."""

import numpy as np
import pytest


def test_a_preset_fills_in_only_what_is_left_out(api, themes):
    model = api.json(f"/v1/models/{api.train(themes, preset='thesis', passes=2, context={'window': 4})}")
    options, context = model["options"], model["options"]["context"]
    assert (context["window"], context["gamma"], context["include_self"]) == (4, 0.6, True)
    assert (options["regularizers"], options["start"], model["figures"]["perplexity"]) == ([], "random", None)
    assert "holdout" in model["figures"]["why_no_perplexity"]


@pytest.mark.parametrize(("borders", "mark"), [("sentence", ". "), ("paragraph", ".\n\n")])
def test_tagging_stops_at_the_models_borders(api, pets_and_finance, borders, mark):
    model_id = api.train(api.upload(pets_and_finance), topics=2, context={"borders": borders})
    texts = ["Bank", f"Cat dog fur{mark}Bank", "Cat dog fur bank"]
    results = api.json(f"/v1/models/{model_id}/tag", {"documents": [{"text": text} for text in texts]})
    alone, parted, joined = (result["tokens"][-1]["topics"][0]["p"] for result in results["results"])
    assert parted == pytest.approx(alone, abs=1e-6)
    assert joined > alone + 0.3


def test_online_training_finds_the_same_topics(trained, plain):
    online = trained(batches={"size": 2000})
    assert abs(online.phi - plain.phi).sum(0).max() < 0.1


def test_a_continued_model_keeps_its_topics_and_learns_new_words(api, trained, plain, write):
    newer = [{"tokens": [*each["tokens"], "starnew", "starnew"]} for each in write({"star": 1}, 50, seed=1)]
    model = trained(corpus=api.upload(newer), continue_from=plain.id)
    assert model.words.tolist() == [*plain.words, "starnew"]
    assert model.mass("starnew").argmax() == plain.mass("star").argmax()
    assert abs(model.phi[:-1] - plain.phi).sum(0).max() < 0.15
    assert np.array_equal(api.phi(plain.id), plain.phi)


@pytest.mark.parametrize("through_a_comparison", [False, True])
def test_a_continued_model_changes_only_what_is_asked(api, themes, through_a_comparison):
    base = api.train(themes, preset="thesis", passes=2, topics=4)
    asked = {"continue_from": base, "passes": 2, "context": {"window": 12}}
    if through_a_comparison:
        accepted = api.json(
            "/v1/comparisons", {"corpus_id": themes, "topics": [4], "seeds": [0], "options": asked}
        )
        api.finish(accepted)
    continued = accepted["model_ids"][0] if through_a_comparison else api.train(themes, **asked)
    before, after = (api.json(f"/v1/models/{each}")["options"] for each in (base, continued))
    assert after == before | {"continue_from": base, "context": before["context"] | {"window": 12}}


def test_a_corpus_without_word_order_is_tagged_by_whole_documents(api, plain, tmp_path):
    lines = ["a pet0:50 common1 loan0:50", "b pet0:50 loan0:50 common1"]
    (file := tmp_path / "bags.vw").write_text("\n".join(line.replace(" ", " |text ", 1) for line in lines))
    query, path = {"corpus_id": api.upload(file)}, f"/v1/models/{plain.id}"
    api.finish(api.json(f"{path}/taggings", query))
    for recomputed in False, True:
        first, second = (api.json(f"{path}/documents/{id}", context=recomputed, **query) for id in "ab")
        assert first["tokens"][50]["topics"][0] == pytest.approx(second["tokens"][100]["topics"][0], abs=1e-4)


@pytest.mark.parametrize("count", [4, 25])
def test_with_no_topics_the_count_comes_from_the_corpus(api, count):
    random = np.random.default_rng(0)
    documents = [
        {"tokens": [f"w{n % count}x{word}" for word in random.integers(40, size=20)]} for n in range(1000)
    ]
    chosen = api.json(f"/v1/models/{api.train(api.upload(documents), passes=1)}")["options"]["topics"]
    assert 0.8 * count <= chosen <= count
