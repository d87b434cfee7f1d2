"""Cutting text into tokens, and tokens into words."""

import json
from itertools import pairwise
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.corpus.arrays import Corpus
from engine.tagging.offsets import stored_tokens
from engine.text import Vocabulary, VocabularyOptions, without_noise
from tests.text.listed import encode_list


def words_of(text, **options):
    encoded = encode_list([text], VocabularyOptions(**options))
    return " ".join(encoded.vocabulary.words[word] for word in encoded.joined().words)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("猫 狗 银行", "猫 狗 银行"),
        ("我喜欢猫", "我 喜欢 猫"),
        ("ドコモのスマホとiPhoneを発表", "ドコモ の スマホ と iPhone を 発表"),
        ("แมวกินปลา", "แมว กิน ปลา"),
        ("𠮷 हिन्दी भाषा 한국어 كتاب", "𠮷 हिन्दी भाषा 한국어 كتاب"),
        ("café Größe ёлка ガイド", "café Größe ёлка ガイド"),
        ("ﬁsh İstanbul ＡＢＣ co\u00adop моло\u0301ко", "fish İstanbul ABC coop молоко"),
        ("'Ann’s' cat❤️dog l'homme O'Brien high-speed", "Ann cat dog homme O'Brien high speed"),
    ],
)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_words_are_found_in_any_script(text, words, form):
    assert words_of(normalize(form, text), stop_words="none", lemmatize=False) == words


def test_default_options_keep_short_words_and_accented_letters():
    assert words_of("猫 狗 银行 我喜欢猫") == "猫 狗 银行 我 喜欢 猫"
    assert words_of(normalize("NFD", "café Größe ёлка")) == words_of("café Größe ёлка") == "café Größe ёлка"


@pytest.mark.parametrize(
    "noise",
    [
        "https://shop.example/toys?kind=ball#top",
        "www.example.dev/toys",
        "example.com/toys",
        "ann.lee+news@mail.example.fr",
        '<a class="big link" href=toys disabled></a><br/>',
        "<script>var toys = 1 < 2;</script><!-- toys -->",
        '({ player: function() { return {skin: "five"}; } });',
        "({ log('toys', 'toys'); // tell all the other toys to stop playing now\n});",
        "&hellip;&copy;",
        "1999 3.14 21st 5%",
        "\nM" + "AX>'" * 15 + "\n",
        "\nOn Monday, Ann <ann@mail.example> wrote:\n",
    ],
)
def test_addresses_markup_and_numbers_are_no_words_unless_asked_for(noise):
    assert words_of(f"cat {noise} mp3") == "cat mp3"
    assert words_of(f"cat {noise} mp3", skip=[]) != "cat mp3"


def test_noise_is_blanked_in_place():
    vocabulary = encode_list(["cat"], VocabularyOptions()).vocabulary
    texts = ["<b>3 cats</b> é www.x.org/a 𠮷", "", "a@b.cd"]
    assert without_noise(texts, vocabulary) == ["   3 cats     é             𠮷", "", "      "]


def test_an_endless_run_of_accents_is_no_word():
    assert words_of("cat a" + "\u0300\u0316" * 500_000) == "cat"


def test_what_only_looks_like_noise_is_kept():
    assert (
        words_of("cats < dogs > mice, fish&chips @ home. Next.Common")
        == "cats dogs mice fish chips home common"
    )


def test_of_a_mail_header_only_the_subject_is_kept():
    mail = "From: ann@mail.example (Ann Lee)\nSubject: Re: kittens\nOrganization: Acme\n Labs\n\nPrice: cheap"
    assert words_of(mail) == "kittens price cheap"
    assert words_of(mail.replace("Organization", "Article-I.D.")) == "kittens price cheap"
    assert words_of("Pros: light\nCons: dim\n") == "pros light cons dim"


@pytest.mark.parametrize(
    ("borders", "passages"),
    [
        ("paragraph", ["cat dog smith pet fur", "paw", "loan 猫 狗"]),
        ("sentence", ["cat dog", "smith pet fur", "paw", "loan 猫", "狗"]),
    ],
)
def test_borders_divide_a_document(borders, passages):
    text = "cat dog. Mr. Smith pet\nfur\r\n\r\npaw!\nThe. loan 猫。狗."
    encoded = encode_list([text], VocabularyOptions(language="en", lemmatize=False), borders)
    words = np.array(encoded.vocabulary.words)[encoded.joined().words]
    assert [" ".join(part) for part in np.split(words, encoded.joined().borders)] == passages


def test_tags_of_the_first_release_keep_their_offsets_where_text_is_now_cut_otherwise():
    """The file holds what 0.1.0 made of these texts."""
    then = json.loads((Path(__file__).parent / "tokens-0.1.0.json").read_text())
    vocabulary = Vocabulary.from_json(json.dumps(then["vocabulary"]))
    assert vocabulary.encode(then["texts"]).words.tolist() != then["words"]
    stored = Corpus(np.array(then["words"], np.int32), np.array(then["offsets"]))
    tokens, rows = stored_tokens(vocabulary, then["texts"], stored)
    assert rows.tolist() == list(range(len(then["words"])))
    known = tokens.words >= 0
    assert (tokens.starts[known].tolist(), tokens.ends[known].tolist()) == (then["starts"], then["ends"])


FRAGMENTS = [
    *"éİ'’.!猫ガ𠮷😀7@\0\ud800\u0301",
    *["cat", "Cats", "the", "кошки", "银行", "ไทย", ".com", "://", "<b>", "<i", ">", "&amp;"],
    *["not ", "US", "THE ", "-", "+", "#", "&eacute;", "&#39;", "l'", "© ", "图书馆", "of the"],
    *[" ", " ", "\n", "\n\n", "Subject: cat\n", "From: a@b.c\n", " wrote:\n", "<script>", "</script>"],
]
strings = st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=25).map("".join)
corpora = st.lists(
    strings | st.lists(st.sampled_from(["cat", "Cat", "a b", "", "the"]), max_size=4), max_size=6
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(corpora, st.sampled_from(["document", "paragraph", "sentence"]), st.booleans())
def test_training_and_serving_read_alike_and_offsets_point_into_the_text(texts, borders, deduplicate):
    texts = ["dog", *texts]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("engine.text.tokens.BATCH_CHARACTERS", 40)
        patch.setattr("engine.text.neighbour_rules.NEGATED_TOKENS", 1)
        options = VocabularyOptions(
            language="en", deduplicate=deduplicate, extra_stop_words=["the cat"], max_words=8
        )
        encoded = encode_list(iter(texts), options, borders)
    vocabulary = Vocabulary.from_json(encoded.vocabulary.to_json())
    tokens = vocabulary.tokenize(texts, borders)
    for corpus in (tokens.corpus, vocabulary.encode(texts, borders)):
        np.testing.assert_equal(vars(corpus), vars(encoded.joined()) | {"repeated": None})
    for text, (first, last) in zip(texts, pairwise(tokens.offsets), strict=True):
        whole = text if isinstance(text, str) else " ".join(text)
        places = [*zip(tokens.starts[first:last], tokens.ends[first:last], strict=True)]
        assert [whole[start:end] for start, end in places] == tokens.forms[first:last]
        assert all(end <= start for (_, end), (start, _) in pairwise(places))
        assert vocabulary.tokenize([text]).words.tolist() == tokens.words[first:last].tolist()


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(st.characters(categories=["Ll", "Lu", "Lo", "Nd", "Zs", "Pd", "So"])))
def test_every_letter_and_digit_is_in_a_token(text):
    tokens = encode_list(["cat"], VocabularyOptions()).vocabulary.tokenize([text])
    assert [*filter(str.isalnum, "".join(tokens.forms))] == [*filter(str.isalnum, text)]
