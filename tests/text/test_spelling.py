"""Words as people write them. Each probe is read by a default vocabulary of a small corpus that uses it."""

import pytest

from engine.errors import InputError
from engine.text import Vocabulary, VocabularyOptions
from engine.text.languages import korean, stop_lists
from tests.text.listed import encode_list

FILLERS = {
    "en": "the report was on the table and we read it in the morning",
    "de": "der Hund ist nicht in dem Haus und er spielt mit einer Katze",
    "fr": "le chien est dans la maison avec les enfants mais il dort",
    "es": "el perro está en la casa con los niños pero no duerme",
    "it": "il cane è nella casa con i bambini ma non dorme",
    "pt": "o cão está na casa com os meninos mas não dorme",
    "nl": "de hond is in het huis met de kinderen maar hij slaapt",
    "no": "hunden er i huset og den vil ikke sove fordi det er mange som kommer",
    "hr": "pas je u kući i on ne želi spavati jer su svi došli",
    "und": "table report morning",
}


def vocabulary_for(probe, code="en", **options):
    texts = [f"{FILLERS[code]} {probe}. {FILLERS[code]}"] * 5
    return Vocabulary.from_json(encode_list(texts, VocabularyOptions(**options)).vocabulary.to_json())


def read(probe, code="en", trained_on=None, **options):
    vocabulary = vocabulary_for(trained_on or probe, code, **options)
    return [vocabulary.words[word] for word in vocabulary.encode([probe]).words]


def test_names_with_digits_and_signs_are_different_words():
    names = ["5G", "3D", "C++", "C#", "IL-6", "IL-10", "R&D", "2FA"]
    assert read(" ".join(names)) == names
    assert read("covid19 COVID-19", trained_on="COVID-19") == ["COVID-19"] * 2
    assert read("delayed-2 hours mid-1990s 2nd 5pm cat++dog") == ["delayed", "hours", "mid", "cat", "dog"]


def test_acronyms_and_names_keep_their_form_and_are_no_stop_words():
    assert read("AWS sold an LED iPhone to Müller") == ["AWS", "sold", "LED", "iPhone", "Müller"]
    assert read("two ATMs, one ATM") == ["ATM", "ATM"]
    assert read("chez AXA", "fr") == ["AXA"]
    text = "the US asked the WHO, who led us to the LED, in the U.S. too"
    assert read(text, trained_on=f"{text} US ask lead lead") == ["US", "ask", "WHO", "lead", "LED", "US"]


def test_shouted_stop_words_are_no_acronyms():
    assert read("TELL US WHO YOU ARE, it is NOT so", trained_on="the US and the WHO") == []


def test_a_lemma_is_shown_only_if_the_corpus_uses_it():
    assert read("united travelling travelled travel") == ["united", "travel", "travel", "travel"]


@pytest.mark.parametrize("case", [str, str.lower])
def test_a_german_noun_does_not_become_another_word(case):
    nouns = case("Miete Arbeit Wein")
    assert read(nouns, "de", trained_on=f"{nouns} weinen abarbeiten") == nouns.split()
    assert read(nouns, "de", trained_on="Miete Arbeit Wein weinen") == ["Miete", "Arbeit", "Wein"]


def test_a_french_noun_does_not_become_a_verb():
    assert read("prise en charge", "fr", trained_on="prise en charge priser") == ["prise", "charge"]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("fr", "cher avions personne valeur"),
        ("es", "estado trabajo tiempo"),
        ("de", "Gott Macht Recht Zeit"),
        ("it", "governo lavoro casa"),
        ("pt", "estado poder trabalho"),
        ("nl", "recht weg werk"),
    ],
)
def test_stop_lists_hold_only_function_words(code, words):
    assert read(words, code) == words.split()
    assert vocabulary_for(words, code).options.language == code


@pytest.mark.parametrize(
    ("code", "text", "words"),
    [
        ("fr", "j'ai qu'il jusqu'à l'or lorsqu’elle aujourd'hui", ["or"]),
        ("it", "l'oro dell'anno c'è quest'estate", ["oro", "anno", "estate"]),
    ],
)
def test_elisions_are_taken_off(code, text, words):
    assert read(text, code) == words


@pytest.mark.parametrize(
    "pair",
    [
        "ışık Işık",
        "sıcak SICAK",
        "kapı kapı'da",
        "في فِي",
        "البيت البيـــت",
        "أحمد احمد",
        "Straße STRASSE",
        "ёжик ежик",
        "οδός ΟΔΟΣ",
        "שלום שָׁלוֹם",
    ],
)
def test_variants_of_a_word_are_one_word(pair):
    encoded = encode_list([pair], VocabularyOptions(stop_words="none"))
    assert encoded.joined().words.tolist() == [0, 0]


def test_entities_and_hyphens_at_line_ends_are_inside_words():
    text = "caf&eacute; M&uuml;ller don&#39;t govern-\nment &Eacute;cole fish&amp;chips"
    vocabulary = vocabulary_for(text)
    tokens = vocabulary.tokenize([text])
    assert [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)][:5] == [
        *["caf&eacute;", "M&uuml;ller", "don&#39;t", "govern-\nment", "&Eacute;cole"]
    ]
    assert read(text) == ["café", "Müller", "government", "École", "fish", "chips"]


def test_a_handle_is_no_word_unless_asked_for():
    tweet = "RT @united my bag is lost, says u/ann_lee #angry"
    assert read(tweet) == ["bag", "lost", "angry"]
    assert "united" in read(tweet, skip=[])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("In article <12> cat dog pet loan", "cat dog pet loan"),
        ("In article <12@b.c>, ann@b.edu (Ann Lee) cat", "cat"),
        ("\nmy refund from help@shop.example was late and so they wrote:\nsorry", "refund late wrote sorry"),
        ("Subject: cat\nDescription: dog\n  pet\nDate: Monday\n", "cat dog pet"),
        ("config: {name: cat} then restart (twice) or reboot", "config restart twice reboot"),
        ("asp.net from Amazon.com, not shop.example.com", "asp Amazon"),
        ("© 2019 Some Press we study cats", "study cats"),
        ("copyright law of Photoshop© Elements", "copyright law Photoshop elements"),
    ],
)
def test_no_rule_swallows_real_text(text, words):
    vocabulary = encode_list([text, FILLERS["en"]], VocabularyOptions()).vocabulary
    assert [vocabulary.words[word] for word in vocabulary.encode([text]).words] == words.split()


@pytest.mark.parametrize(
    "boilerplate",
    [
        "© 2021 Some Press. All rights reserved.",
        "Copyright © 2021 Some B.V. Published by Other Inc. All rights reserved.",
        "(C) 2020, The Author(s), under exclusive licence to Some Press.",
        "© Verlag GmbH. Alle Rechte vorbehalten.",
        "Sent from my iPhone",
        "\n> M" + "AX>' " * 12 + "\n> M" + "B8F=V" * 12 + "\n",
        "\n-----BEGIN PGP SIGNATURE-----\nVersion: 2.2\n\niQCVAgUB+a/b=\n-----END PGP SIGNATURE-----\n",
    ],
)
def test_boilerplate_is_no_word_unless_asked_for(boilerplate):
    assert read(f"cat. {boilerplate} dog") == ["cat", "dog"]
    assert read(f"cat. {boilerplate} dog", skip=[]) != ["cat", "dog"]


def test_a_negated_word_is_told_from_the_plain_one():
    trained_on = "it is not working, it is not working. working great, it doesn't work"
    assert read("not working", trained_on=trained_on) == ["not working"]
    assert read("has not been working", trained_on=trained_on) == ["not working"]
    assert read("working great. No, working! not great", trained_on=trained_on) == ["work", "great"] * 2
    assert read("pas cher, cher", "fr") == ["pas cher", "cher"]


def test_chinese_is_cut_into_whole_words():
    assert read("图书馆，博物馆，互联网", "und") == ["图书馆", "博物馆", "互联网"]
    assert read("我们的国家在图书馆里", "und") == ["国家", "图书馆"]


def test_korean_particles_are_taken_off(require):
    require(korean.is_installed(), "the korean extra")
    assert read("학교에서 학교는 학교가 그리고 고양이 먹었다", "und") == [
        "학교",
        "학교",
        "학교",
        "고양이",
        "먹다",
    ]


def test_without_the_korean_extra_the_model_says_so(monkeypatch, require):
    require(korean.is_installed(), "the korean extra")
    trained_with_it = vocabulary_for("학교에서 학교는", "und")
    monkeypatch.setattr(korean, "is_installed", lambda: False)
    korean._tagger.cache_clear()
    assert "`korean` extra" in encode_list(["학교에서 학교는"], VocabularyOptions()).warnings[0]
    with pytest.raises(InputError, match="`korean` extra"):
        trained_with_it.encode(["학교가"])


def test_extra_stop_words_are_read_as_text_is():
    text = "Hip-hop and Chelsea, two Prime Ministers, a prime cut, a hip minister, the government"
    extra = ["hip-hop", '"chelsea"', "prime minister", "goverment"]
    assert read(text, extra_stop_words=extra) == ["prime", "cut", "hip", "minister", "government"]
    [warning] = encode_list([text], VocabularyOptions(extra_stop_words=extra)).warnings
    assert warning.endswith("unknown, being absent from the corpus: 'goverment'.")


@pytest.mark.parametrize(("code", "forms"), [("no", "bil bilen bilene"), ("hr", "knjiga knjige knjigu")])
def test_languages_that_the_lemma_tables_name_otherwise_have_lemmas(code, forms):
    assert read(forms, code, language=code) == forms.split()[:1] * 3


@pytest.mark.parametrize("code", sorted(path.name[:2] for path in stop_lists.OWN_LISTS.iterdir()))
def test_each_own_stop_list_tells_its_language(code):
    assert stop_lists.detect(dict.fromkeys(sorted(stop_lists.stop_words(code)), 1))[0] == code


def test_unknown_words_are_counted_and_stop_words_are_not():
    encoded = encode_list(
        ["the cat and a zebra @ann 42", "cat yak yak", ["cat", "gnu"]], VocabularyOptions(min_df=2)
    )
    assert encoded.joined().unknown.tolist() == [1, 2, 1]
    assert encoded.vocabulary.encode(["of cats", "a new unicorn, www.x.org"]).unknown.tolist() == [0, 2]
