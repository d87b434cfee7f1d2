from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

PETS, FINANCE = "cat dog pet fur paw ", "loan cash debt rate fund "


def total(token):
    return sum(each["p"] for each in token["topics"])


@pytest.mark.parametrize(("path", "method"), [("tag", "mean"), ("theta", "mean"), ("theta", "geometric")])
def test_documents_with_no_known_word_keep_their_place(model, pets, finance, path, method):
    texts = {"a": "cat dog", "b": "the of", "c": "", 4: "loan cash"}
    documents = [{"id": id, "text": text} for id, text in texts.items()]
    answer = model.json(path, {"documents": documents, "method": method})
    assert answer["model_id"] == model.id
    assert [(each["id"], each["known_tokens"]) for each in answer["results"]] == [
        *zip(texts, [2, 0, 0, 2], strict=True)
    ]
    first, second, third, fourth = (each["theta"] for each in answer["results"])
    assert (np.argmax(first), second, third, np.argmax(fourth)) == (pets, None, None, finance)
    assert sum(first) == pytest.approx(1)


def test_one_word_has_a_tag_and_a_theta(model, pets):
    [result] = model.tag("cat")
    [token] = result["tokens"]
    assert total(token) == pytest.approx(1, abs=1e-6)
    assert token["topics"][0]["topic"] == pets
    assert result["theta"][pets] > 0.9


def test_unknown_words_give_the_same_answer_alone_and_in_a_batch(model):
    [alone] = model.tag("zzz qqq")
    assert alone == model.tag("cat", "zzz qqq", "loan")[1]
    assert (alone["theta"], alone["known_tokens"]) == (None, 0)
    assert [(token["word"], token["topics"]) for token in alone["tokens"]] == [(None, [])] * 2


def test_training_and_tagging_are_repeatable(api, model, train):
    assert np.array_equal(api.phi(train(topics=2).id), api.phi(model.id))
    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(model.tag, ["cat bank loan dog"] * 20))
    assert answers == [answers[0]] * 20


def test_a_document_does_not_see_its_neighbours_in_a_batch(model):
    results = model.tag("bank", "cat dog", "bank", "loan cash", "bank")[::2]
    figures = [each["theta"] + [topic["p"] for topic in each["tokens"][0]["topics"]] for each in results]
    assert np.ptp(figures, axis=0).max() < 1e-6


def test_all_200_topics_of_a_token_sum_to_one(wide):
    [result] = wide.tag("cat", top="all")
    [token] = result["tokens"]
    assert len(result["theta"]) == 200
    assert sorted(each["topic"] for each in token["topics"]) == list(range(200))
    assert (sum(result["theta"]), total(token)) == pytest.approx((1, 1), abs=1e-5)
    p = [each["p"] for each in token["topics"]]
    assert p == sorted(p, reverse=True)
    assert [each["p"] for each in wide.tag("cat")[0]["tokens"][0]["topics"]] == pytest.approx(p[:3], abs=1e-5)


def test_one_word_gets_two_topics_in_one_text(model, pets, finance):
    [result] = model.tag(f"cat dog bank pet fur paw {PETS * 6}{FINANCE * 6}loan bank cash")
    banks = [token["topics"][0]["topic"] for token in result["tokens"] if token["word"] == "bank"]
    assert banks == [pets, finance]


def test_offsets_point_into_the_original(model):
    text = "İ 🐈 CAT,\r\n the  Dog's bank 𝒳 Loan"
    [plain], [wide] = (model.tag(text, offsets=offsets) for offsets in ("code_points", "utf16"))
    assert [token["word"] for token in plain["tokens"]] == [None, "cat", None, "dog", "bank", None, "loan"]
    assert all(text[token["start"] : token["end"]] == token["text"] for token in plain["tokens"])
    units = text.encode("utf-16-le")
    assert all(units[2 * t["start"] : 2 * t["end"]].decode("utf-16-le") == t["text"] for t in wide["tokens"])


def test_given_tokens_are_used_as_they_are(model):
    [result] = model.tag({"tokens": ["Cat", "big dog", "cat"]})
    places = [(token["start"], token["end"], token["word"]) for token in result["tokens"]]
    assert places == [(0, 3, None), (4, 11, None), (12, 15, "cat")]


def test_both_thetas_follow_from_the_tags_and_their_contexts(model):
    text = "cat the bank loan cash zzz dog"
    [mean], [geometric] = (model.tag(text, context=True, method=method) for method in ("mean", "geometric"))
    known = [token for token in mean["tokens"] if token["word"]]
    p = [[each["p"] for each in sorted(token["topics"], key=lambda each: each["topic"])] for token in known]
    assert mean["theta"] == pytest.approx(np.mean(p, 0), abs=1e-5)
    product = np.prod([token["context"] for token in known], 0) ** (1 / len(known))
    assert geometric["theta"] == pytest.approx(product / product.sum(), abs=1e-4)
    assert [token["context"] for token in mean["tokens"] if not token["word"]] == [None, None]


def test_columns_hold_the_known_tokens_of_a_long_batch(model):
    texts = ["", f"the {PETS}zzz {FINANCE}" * 700, "zzz", *["the bank cat"] * 300]
    for rows, columns in zip(
        *(model.tag(*texts, layout=each) for each in ("tokens", "columns")), strict=True
    ):
        known, columns = [token for token in rows["tokens"] if token["word"]], columns["columns"]
        assert all(columns[name] == [token[name] for token in known] for name in ("start", "end", "word"))
        assert columns["topics"] == [[each["topic"] for each in token["topics"]] for token in known]
        assert np.allclose(columns["p"], [[each["p"] for each in t["topics"]] for t in known], atol=1e-6)


def test_no_documents_give_no_results(model):
    assert [model.json(path, {"documents": []})["results"] for path in ("tag", "theta", "segments")] == [
        []
    ] * 3


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"documents": [{"id": "a"}]}, 422, "`text` or `tokens`"),
        ({"documents": ["cat"], "topn": 2}, 422, "topn"),
        ({"documents": ["cat"], "top": 0}, 422, "top"),
        ({"documents": ["cat"] * 10_001}, 422, "10000"),
        ({"documents": [" " * 10_000_001]}, 413, "10,000,000 characters"),
        ({"documents": ["cat " * 100_001], "top": "all"}, 413, "20,000,000"),
    ],
)
def test_a_bad_request_names_its_cause(api, wide, refused, body, status, cause):
    refused(api.post(wide / "tag", json=body), status, cause)


@pytest.mark.parametrize("document", [r'{"id": "\ud800", "text": "cat"}', r'{"tokens": ["\ud800"]}'])
def test_a_lone_surrogate_that_would_come_back_is_refused(api, model, refused, document):
    headers = {"Content-Type": "application/json"}
    refused(api.post(model / "tag", content=f'{{"documents": [{document}]}}', headers=headers), 422)


def test_an_id_beyond_64_bits_is_refused(api, model, refused):
    refused(api.post(model / "tag", json={"documents": [{"id": 10**30, "text": "cat"}]}), 422, "id")


def test_words_alone_tell_a_text_that_fits_no_topic(model, pets):
    own, both, foreign, unknown = model.tag(
        "cat dog", "cat dog loan cash", "cat orbit comet planet", "zzz qqq"
    )
    assert (own["topic"], foreign["topic"], unknown["topic"], unknown["fit"]) == (pets, None, None, 0)
    assert min(own["fit"], both["fit"]) > 0.5 > foreign["fit"] > 0
