"""Each regularizer moves the measure that it is meant to move."""

import numpy as np
import pytest
from numpy.testing import assert_allclose


def overlap(model):
    return np.triu(model.phi.T @ model.phi, 1).sum()


def test_smoothing_and_sparsing_move_the_share_of_zeros(trained, plain):
    smooth, sparse = (trained({"name": name, "weight": 0.2}) for name in ("smoothing", "sparsing"))
    assert (smooth.phi == 0).mean() == 0
    assert (sparse.phi == 0).mean() > (plain.phi == 0).mean() + 0.2


def test_a_relative_weight_is_a_share_of_each_topic(trained):
    options = {"passes": 1, "holdout": 0}
    bare, smooth = trained(**options), trained({"name": "smoothing", "weight": 0.5}, **options)
    assert_allclose(smooth.phi, (bare.phi + 0.5 / len(bare.phi)) / 1.5, atol=1e-5)


def test_subsets_and_schedules_choose_where_and_when(trained):
    def smoothed(**options):
        return trained({"name": "smoothing", "weight": 0.5, "topics": [2, 0], **options}, passes=1).phi

    bare = trained(passes=1).phi
    assert (abs(smoothed() - bare).max(0) > 1e-3).tolist() == [True, False, True, False]
    assert_allclose(smoothed(start=2), bare, atol=1e-6)
    assert_allclose(smoothed(weight=2, ramp=4), smoothed(), atol=1e-6)


def test_decorrelation_lowers_the_overlap_of_topics(trained, plain):
    free, limited = (trained({"name": "decorrelation", "weight": 0.2, "limit": each}) for each in (None, 0.3))
    assert max(overlap(free), overlap(limited)) < 0.8 * overlap(plain)
    assert (limited.phi == 0).mean() < (free.phi == 0).mean()


def test_a_background_topic_takes_the_common_words(trained, plain):
    model = trained({"name": "background"}, topics=5)
    assert model.mass("common")[4] > plain.mass("common").max()
    assert model.mass("common")[:4].max() < 0.8 * plain.mass("common").min()


def test_seed_words_decide_what_topics_are_about(trained):
    stems = ["soup", "star", "pet"]
    model = trained({"name": "seed_words", "words": [[f"{stem}3", f"{stem}7"] for stem in stems]})
    assert [model.mass(stem).argmax() for stem in [*stems, "loan"]] == [0, 1, 2, 3]


def test_seeds_are_read_as_text_and_unknown_ones_reported(api, pets_and_finance):
    seeds = {"name": "seed_words", "words": [["Cat", "unicorn", "bank"], ["loan", "bank"]]}
    model = f"/v1/models/{api.train(api.upload(pets_and_finance), topics=2, regularizers=[seeds])}"
    assert "'unicorn'" in "".join(api.json(model)["warnings"])
    words = {each["word"] for each in api.json(f"{model}/topics")["items"][0]["words"]}
    assert words == {"cat", "dog", "pet", "fur", "paw", "bank"}


def test_kept_topics_stay_in_their_places(trained, plain):
    soup, pet = (int(plain.mass(stem).argmax()) for stem in ("soup", "pet"))
    model = trained(
        {"name": "keep", "model_id": plain.id, "source_topics": [soup, pet], "topics": [0, 5]}, topics=6
    )
    assert abs(model.phi[:, [0, 5]] - plain.phi[:, [soup, pet]]).sum(0).max() < 0.15


def test_each_avoided_topic_is_avoided(trained, plain):
    bad = [int(plain.mass(stem).argmax()) for stem in ("soup", "star")]
    model = trained({"name": "avoid", "model_id": plain.id, "source_topics": bad, "weight": 1, "limit": None})
    before, after = ((each.phi.T @ plain.phi[:, bad]).max(0) for each in (plain, model))
    assert (after < 0.7 * before).all()


def test_topic_selection_starves_spare_topics_and_marks_them_dead(api, trained):
    everything, selected = trained(topics=12), trained({"name": "topic_selection"}, topics=12, passes=30)
    assert np.count_nonzero(everything.shares) == 12
    assert 4 <= np.count_nonzero(selected.shares) <= 8
    report = api.json(f"/v1/models/{selected.id}/quality")
    dead = ["dead" in [each["kind"] for each in topic["findings"]] for topic in report["topics"]]
    assert dead == (selected.shares == 0).tolist()


def test_balancing_evens_out_the_sizes_of_topics(trained):
    before, after = (trained(*each, topics=8) for each in ([], [{"name": "balancing", "weight": 1}]))
    assert after.shares.std() < 0.9 * before.shares.std()


def test_semantic_homogeneity_keeps_p_t_and_favours_rare_topics(trained, plain):
    model = trained({"name": "semantic_homogeneity", "weight": 10})
    assert_allclose(model.shares, plain.shares, atol=0.02)
    soup = plain.mass("soup").argmax()
    assert model.mass("soup")[soup] > plain.mass("soup")[soup]


@pytest.mark.parametrize("name", ["sparsing", "decorrelation"])
@pytest.mark.parametrize("relative", [True, False])
def test_a_huge_weight_gives_distributions_or_a_reason(api, themes, name, relative):
    regularizer = {"name": name, "weight": 1e12, "relative": relative}
    accepted = api.json("/v1/models", {"corpus_id": themes, "topics": 4, "regularizers": [regularizer]})
    if error := api.wait(accepted["job_id"])["error"]:
        assert "lower their weights" in error["detail"]
    else:
        assert_allclose(api.phi(accepted["id"]).sum(0), 1, atol=1e-5)


def test_topics_that_a_huge_weight_empties_are_dead(trained):
    model = trained({"name": "sparsing", "weight": 1e12, "topics": [1, 2]})
    assert (model.shares == 0).tolist() == [False, True, True, False]
    assert_allclose(model.phi.sum(0), 1, atol=1e-5)


@pytest.mark.parametrize(
    ("regularizer", "cause"),
    [
        ({"name": "lasso"}, "no regularizer named 'lasso'"),
        ({"name": "sparsing", "topics": [4]}, "raise `topics`"),
        ({"name": "sparsing", "topics": [1, 1]}, "twice"),
        ({"name": "seed_words", "words": [["unicorn"]]}, "'unicorn'"),
        ({"name": "seed_words", "words": [["pet1"]], "topics": [0, 1]}, "one for each"),
        ({"name": "keep", "model_id": "nothing", "source_topics": [0]}, "nothing"),
    ],
)
def test_a_regularizer_that_cannot_work_says_why(failure, regularizer, cause):
    assert cause in failure(regularizers=[regularizer])
