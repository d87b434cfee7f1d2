"""The ways to an edit that the journey does not take: the tree, a finding's button, and a split."""

from playwright.sync_api import expect

from tests.front.browsing import card, new_model, open_id, press, view

SUBJECTS = ["cat dog puppy kitten", "loan cash debt tax", "moon orbit comet planet", "soup oven bread onion"]


def test_the_tree_merges_themes_and_a_finding_or_a_button_splits_them(page, visit, keyed):
    def topics_with_a_subject():
        answer = keyed.api.json(f"/v1/models/{open_id(page)}/theta", {"documents": SUBJECTS})
        return len({result["topic"] for result in answer["results"]} - {None})

    corpus_id = keyed.api.upload([f"{subject} {subject}" for subject in SUBJECTS] * 20)
    visit(f"models/{keyed.api.train(corpus_id, topics=4, encoder='none')}/topics?layout=tree&themes=3")
    with new_model(page, "merged"):
        page.get_by_role("button", name="Merge the theme").click()
    expect(page.locator(".theme .leaf")).to_have_count(3)
    assert topics_with_a_subject() == 3

    view(page, "Check")
    expect(page.locator(".findings li")).to_contain_text(["mixes two subjects"])
    with new_model(page, "split"):
        press(page, "Split it")
    expect(page.get_by_role("heading", name="No topic has a warning")).to_be_visible()
    assert topics_with_a_subject() == 4

    view(page, "Explore")
    press(page, "Tree")
    page.get_by_role("slider", name="Themes").fill("1")
    with new_model(page, "merged"):
        press(page, "Merge into 1 theme")
    expect(page.locator(".theme .leaf")).to_have_count(1)

    press(page, "Cards")
    card(page, "Just merged").get_by_role("checkbox").check()
    with new_model(page, "split"):
        press(page, "Split in two")
    expect(page.get_by_role("article")).to_have_count(2)
    assert topics_with_a_subject() == 2
