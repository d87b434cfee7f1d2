"""The commands that correct a model, in one story under an alias."""

import re

from tests.harness.service import SAMPLE

GYM = ["gym treadmill weights", "sauna gym towels", "weights sauna treadmill", "gym towels weights sauna"]


def test_corrections_follow_an_alias_through_edits_undo_and_a_retraining(contopic, keyed, tmp_path):
    api, alias = keyed.api, ("-m", "corrected")
    first = api.train(api.upload(SAMPLE), topics=6, encoder="none", name="Our topics")
    api.put("/v1/aliases/corrected", json={"model_id": first}).raise_for_status()

    def current(resource=""):
        return api.json(f"/v1/models/corrected{resource}")

    def topic_of(text):
        return api.json("/v1/models/corrected/theta", {"documents": [text]})["results"][0]["topic"]

    loans, rivers, owls = map(topic_of, ["loan interest mortgage", "river water stream", "owl fox vole"])
    assert "[red]Loans" in contopic("rename", "[red]Loans", "--topic", loans, *alias)[0]
    assert "[red]Loans" in contopic("tree", "--themes", 2, *alias)[0]

    output, messages = contopic("merge", rivers, owls, *alias)
    merged = current()
    assert [line.split()[0] for line in output.splitlines()[1:]] == [str(rivers)]
    assert f"Changes from {first}:\n- {merged['changes'][0]['text']}" in messages
    assert re.search(f"{merged['id']} .* corrected +edited from {first}", contopic("models")[0])
    assert f"contopic split {rivers} --into 2 -m corrected" in contopic("findings", *alias)[0]
    contopic("undo", *alias)
    assert current()["id"] == first
    assert "undo --delete" in contopic("undo", "-m", merged["id"], status=1)[1]

    rows = (f'gym-{a}-{b},2024-01-01,gym,"{GYM[a]}, {GYM[b]}"\n' for a in range(4) for b in range(4))
    (tmp_path / "later.csv").write_text(SAMPLE.read_text() + "".join(rows))
    assert re.search(r"^ +0 +16 .*sauna", contopic("discover", "later.csv", *alias)[0], re.MULTILINE)
    contopic("remove", owls, *alias)
    contopic("adopt", 0, "--label", "Fitness", *alias)
    assert (
        contopic("steer", "--stop-words", "towels, customer", *alias)[0] == "Stop words: towels, customer\n"
    )

    adopted = current()["id"]
    output, messages = contopic("train", "later.csv", "--alias", "corrected")
    labels = [topic["label"] for topic in current("/topics")["items"]]
    assert f"Changes from {adopted}:" in messages
    assert (topic_of("loan interest mortgage"), labels[loans]) == (loans, "[red]Loans")
    assert labels[topic_of(GYM[0])] == "Fitness"
    assert "towels" not in output
    assert current()["name"] == "Our topics"


def test_columns_are_printed_and_corrected(contopic, keyed):
    rows = "".join(f"a cat sat here,{score},101\n" for score in (1, 2, 3, 4, 5, 0))
    corpus = (
        "--corpus",
        keyed.api.finish(keyed.api.post("/v1/corpora", content=f"text,score,x\n{rows}").json()),
    )
    output, messages = contopic("columns", *corpus)
    assert re.search(r"score +rating +a scale from 0 to 5 *\n *x +number", output)
    assert "0 in 'score' counts as the lowest rating" in messages
    output, messages = contopic("columns", "score=rating", "--missing", "0", *corpus)
    assert ("a scale from 1 to 5, 0 for no answer" in output, messages) == (True, "")


def test_erasing_needs_a_named_corpus_and_takes_a_choice_of_values(contopic, keyed):
    corpus = "--corpus", keyed.api.upload(SAMPLE)
    _, messages = contopic("erase", "--meta", "section=money", "--meta", "section=music", *corpus)
    assert "Documents erased: 44." in messages
    assert "Name the corpus" in contopic("erase", "model-written-002", status=1)[1]


def test_categories_are_trained_checked_and_corrected(contopic, keyed, tmp_path):
    alias = "-m", "categories"
    options = "--label-field", "section", "--no-others", "--encoder", "none", "--alias", "categories"
    topics, told = contopic("train", SAMPLE, *options)
    assert "football" in topics
    assert "cross-validated on 132 examples" in told
    assert "football" in contopic("accuracy", *alias)[0]

    first = keyed.api.json("/v1/models/categories/documents", limit=1)["items"][0]
    answer = f"{first['id']}={(first['topic'] + 1) % 6}"
    assert first["id"] in contopic("assign", answer, "--preview", *alias)[0]
    assert "1 document moved" in contopic("assign", answer, *alias)[1]
    assert "such as ticket-17=3" in contopic("assign", "3", *alias, status=1)[1]
    assert "It holds 132 example texts" in contopic("export", "model", str(tmp_path / "m"), *alias)[1]
