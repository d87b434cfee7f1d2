"""Finding the text, title and id columns."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.readers import seen_hashes
from engine.readers.cells import own_id, own_text

TWO_TEXTS = """pros,cons
the battery lasts for days,the screen is much too dim outside
very light,it gets hot at once
"""


def test_two_possible_texts_are_both_named(read):
    result = read(TWO_TEXTS)
    assert result.read_as.candidates == {"text_column": ["cons", "pros"]}
    assert "'cons'" in result.warnings
    assert "'pros'" in result.warnings


def test_the_text_column_can_be_chosen_or_joined_to_a_title(read):
    assert read(TWO_TEXTS, text_column="PROS").texts[1] == "very light"
    assert read(TWO_TEXTS, title_column="pros").texts[1] == "very light\n\nit gets hot at once"
    with pytest.raises(InputError, match=r"no column 'body'.*of 'pros', 'cons'\."):
        read(TWO_TEXTS, text_column="body")


def test_addresses_and_repeated_labels_are_not_the_text(read):
    rows = [
        f"https://shop.example/a/long/path/{n},Home and Garden Tools,good value {'x' * n}"
        for n in range(1, 20)
    ]
    result = read("\n".join(["link,shelf,said", *rows]))
    assert (result.read_as.text_column, result.read_as.candidates) == ("said", {})


def test_a_table_of_labels_only_is_read_with_a_warning(read):
    assert "Is a column missing?" in read("id,section\n1,money\n2,music\n").warnings


def test_different_ids_with_one_hash_are_no_repeats(read, monkeypatch):
    monkeypatch.setattr(seen_hashes, "hash", lambda text: hash(text) if "text" in text else 0, raising=False)
    assert read("id,text\na,one\nb,two\n,three\n").ids == ["a", "b", "document-3"]
    with pytest.raises(InputError, match="already that of document 2"):
        read("id,text\na,one\n,two\ndocument-2,three\n")


def test_a_repeated_id_is_an_error_unless_ids_are_switched_off(read):
    content = "id,text\nё/1,one\n7,two\nё/1,three\n"
    with pytest.raises(InputError, match=r"'ё/1' in row 4 of a\.csv is already that of document 1"):
        read(content)
    assert read(content, id_column="none").ids == ["1", "2", "3"]


def test_a_column_that_only_ends_in_id_must_be_unique_throughout(read):
    rows = [f"u{n % 1100},r{n},some words" for n in range(1200)]
    assert read("\n".join(["userId,review_id,text", *rows])).read_as.id_column == "review_id"


@pytest.mark.parametrize("ids", [("doc-a", "doc-b"), ("doc1", "doc2"), ("a/1.txt", "b/1.txt")])
def test_a_mallet_table_with_no_header_starts_with_its_ids(read, ids):
    result = read(
        f"{ids[0]}\t1914\tthe war began in summer\n{ids[1]}\t1918\tthe war came to an end\n", "a.txt"
    )
    assert (result.ids, result.texts[0]) == ([*ids], "the war began in summer")


def test_labels_that_repeat_are_no_ids(read):
    assert read("ham\t1\tsee you at noon\nham\t2\twin a prize\n").ids == ["1", "2"]


POSTS = "title,selftext\nMy cat sleeps all day long,\nLoans,The bank said no\n,Only a body\n"


def test_a_title_is_read_with_its_body_where_many_bodies_are_empty(read):
    result = read(POSTS)
    assert result.texts == ["My cat sleeps all day long", "Loans\n\nThe bank said no", "Only a body"]
    assert (result.read_as.title_column, result.warnings) == ("title", "")
    assert read(POSTS, title_column="none").texts[1] == "The bank said no"
    assert read("title,body\nLoans,The bank said no\n").texts == ["The bank said no"]


def test_a_title_and_empty_notes_do_not_displace_the_text(read):
    assert read("job title,notes,Q5\nCook,,the hours are much too long\n").texts == [
        "the hours are much too long"
    ]


def test_empty_bodies_are_counted_over_the_whole_file(read):
    content = "subject,body\n" + "Loans,The bank said no\n" * 1500 + "Only a subject,\n" * 500
    assert read(content).texts[-1] == "Only a subject"


cells = st.text("ab \n", max_size=5)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(cells | st.integers(0, 9) | st.none(), cells), min_size=1, max_size=4))
def test_any_body_comes_back_without_its_title(read, posts):
    content = json.dumps([{"title": title, "text": body} for title, body in posts])
    result = read(content, "a.json", title_column="title")
    read_as = result.read_as.model_dump()
    assert [
        (meta["title"], own_text(read_as, text, meta)) for _, text, _, meta, _ in result.documents
    ] == posts


@pytest.mark.parametrize(
    ("ids", "back"), [([7, 8], [7, 8]), (["007", "8"], ["007", "8"]), (["a", 8], ["a", "8"])]
)
def test_ids_come_back_as_integers_if_all_were(read, ids, back):
    result = read(json.dumps([{"id": id, "text": "some words"} for id in ids]), "a.json")
    assert [own_id(result.read_as.model_dump(), id) for id in result.ids] == back
