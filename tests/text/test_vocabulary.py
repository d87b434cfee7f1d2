"""Languages, stop words, lemmas and the filters that choose a model's words."""

import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest
from pydantic import ValidationError

from engine.errors import InputError
from engine.readers.read_options import ReadOptions
from engine.text import Vocabulary, VocabularyOptions
from engine.text.languages import stop_lists
from tests.text.listed import encode_list

ENGLISH = "The computers of the research group were running in a room, and the mice had left it."
RUSSIAN = (
    "Война и мир в России: о книгах этого писателя мы уже говорили, но не о ёлках и не о том, как ёлка росла."
)
INVENTED = ["".join(letters) + "x" for letters in product("bcdfghjklmnpq", repeat=3)]


def vocabulary_of(texts, **options):
    return encode_list(texts, VocabularyOptions(**options)).vocabulary


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", ENGLISH),
        ("ru", RUSSIAN),
        ("de", "Der Hund ist nicht in dem Haus, weil er mit einer Katze auf der Wiese spielt."),
        ("fr", "Le chien est dans la maison avec les enfants, mais il ne dort pas."),
        ("es", "El perro está en la casa con los niños, pero no duerme porque tiene hambre."),
        ("uk", "Вона сказала, що це дуже гарна книга, але її немає вдома, бо він її забрав."),
        ("ja", "猫が好きです。犬はまだ家にいるので、これから散歩をします。"),
        ("zh", "我们的猫在家里，但是他们的狗已经出去了，因为它很饿。"),
        ("th", "แมวของเขาอยู่ที่บ้านและไม่ได้ออกไป"),
        ("und", "cat dog pet fur paw bank"),
    ],
)
def test_the_language_is_detected(code, text):
    assert vocabulary_of([text], lemmatize=False).options.language == code


def test_a_second_language_is_found_wherever_it_stands():
    russian = " ".join(sorted(stop_lists.stop_words("ru"))[:100]) + " кошка"
    vocabulary = vocabulary_of([ENGLISH] * 100 + [russian] * 2, lemmatize=False)
    assert vocabulary.options.language == ["en", "ru"]
    assert [word for word in vocabulary.words if not word.isascii()] == ["кошка"]


def test_defaults_keep_topic_words_as_lemmas():
    assert vocabulary_of([ENGLISH]).keys == ["computer", "research", "group", "run", "room", "mouse", "left"]
    assert vocabulary_of([RUSSIAN]).keys == ["елка", "война", "мир", "россия", "книга", "писатель", "расти"]


def test_faults_of_the_lemma_tables_are_corrected():
    words = vocabulary_of(["playing opera mines крем блок людей"], language=["en", "ru"]).keys
    assert words == ["play", "opera", "mine", "крем", "блок", "человек"]


def test_names_are_not_reduced_to_common_words():
    vocabulary = vocabulary_of([" ".join(INVENTED) + " Sox Americans socks" * 3], language="en")
    assert {"sox", "american", "sock"} <= set(vocabulary.keys)
    assert Vocabulary.from_json(vocabulary.to_json()).index("SOX") == vocabulary.words.index("Sox")


def test_stop_words_can_be_replaced_extended_or_dropped():
    text = ["The cats of a Town"]
    assert vocabulary_of(text, stop_words="none", lemmatize=False).words == ["the", "cats", "of", "a", "Town"]
    assert vocabulary_of(text, stop_words=["TOWN", "of"]).keys == ["the", "cat", "a"]
    assert vocabulary_of([*text, "the cat"], extra_stop_words=["Cats"]).keys == ["town"]


def test_tokens_are_used_as_they_are():
    vocabulary = vocabulary_of(
        [["The", "cats", "42", "New York", "cats"], ["of", "x", "long" * 65]], extra_stop_words=["x"]
    )
    assert vocabulary.words == ["cats", "The", "42", "New York", "of"]
    assert [vocabulary.index(word) for word in ("The", "CATS", "unicorn")] == [1, 0, None]


def test_filters_keep_words_by_their_documents_and_frequency():
    texts = ["cat cat cat dog bank", "dog pet bank", "pet pet fur bank", "bank"]
    assert vocabulary_of(texts).words == ["bank", "cat", "pet", "dog", "fur"]
    assert vocabulary_of(texts, min_df=2, max_df_share=0.5).words == ["pet", "dog"]
    encoded = encode_list(texts, VocabularyOptions(max_words=2))
    assert encoded.vocabulary.words == ["bank", "cat"]
    assert "max_words" in encoded.warnings[0]


def test_default_filters_apply_only_to_a_large_vocabulary():
    large = [f"bank only{n} " + " ".join(INVENTED[n * 10 : n * 10 + 20]) for n in range(120)]
    vocabulary = vocabulary_of(large)
    assert (vocabulary.options.min_df, vocabulary.index("bank"), vocabulary.index("only7")) == (2, None, None)
    small = vocabulary_of(["cat dog pet fur paw bank", "loan cash debt rate fund bank"] * 500)
    assert small.words[0] == "bank"


def test_filters_that_leave_nothing_are_named_with_their_counts():
    with pytest.raises(InputError, match=r"of the 4 in 3 documents: min_df=5 removes 4 .* is in 2\."):
        vocabulary_of(["cat dog", "cat pet", "loan"], min_df=5)
    with pytest.raises(InputError, match="no words besides stop words"):
        vocabulary_of(["the of", "", "42"])


def test_copies_are_left_out_of_training_only():
    first, reply = "cat dog\nAcme Corporation", "> cat dog\nloan\nAcme Corporation"
    encoded = encode_list([first, reply, first, ["fur"], ["fur"]], VocabularyOptions(deduplicate=True))
    assert encoded.joined().without_repeats().lengths.tolist() == [4, 5, 0, 1, 0]
    assert encoded.joined().lengths.tolist() == [4, 5, 4, 1, 1]


def test_a_base_keeps_its_ids_and_its_way_of_reading():
    base = vocabulary_of(["the cat and the dog"] * 2, extra_stop_words=["fur"], min_df=2)
    encoded = encode_list(["loans fur dogs cash cash"], VocabularyOptions(), base=base)
    assert encoded.vocabulary.keys == ["cat", "dog", "cash", "loan"]
    assert encoded.joined().words.tolist() == [3, 1, 2, 2]


def test_a_stored_vocabulary_does_not_depend_on_todays_stop_lists(monkeypatch):
    stored = vocabulary_of([ENGLISH]).to_json()
    monkeypatch.setattr(stop_lists, "stop_words", lambda _: {"room"})
    assert Vocabulary.from_json(stored).index("rooms") == 4
    with pytest.raises(InputError, match="version"):
        Vocabulary.from_json(stored.replace('"version":3', '"version":4'))


def test_an_unknown_language_is_refused():
    with pytest.raises(ValidationError, match="use auto, und or one of af"):
        VocabularyOptions(language="english")


def test_importing_loads_nothing_heavy():
    code = "import sys, engine.text; print(*{'jax', 'pyarrow', 'simplemma', 'icu4py'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_the_manual_names_every_option():
    manual = "".join(
        (Path(__file__).parents[2] / "docs" / page).read_text() for page in ("input.md", "words.md")
    )
    options = [*VocabularyOptions.model_fields, *ReadOptions.model_fields]
    assert [option for option in options if f"| `{option}` |" not in manual] == []
