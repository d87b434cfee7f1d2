"""JSON, Parquet, plain text and bags of words."""

import json
from datetime import datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.readers.formats import json_stream
from tests.readers.samples import as_parquet

RECORDS = [{"id": "a", "text": "The café is open", "n": 1}, {"id": "b", "text": "Dogs bark", "n": 25.5}]
DOCWORD, VOCAB = "4\n3\n3\n1 1 2\n1 3 1\n3 2 1\n", "cat\ndog\nfur\nspare\n"


def lines(records):
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize("name", ["a.json", ""])
@pytest.mark.parametrize(
    "content",
    [
        lines(RECORDS),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2, ensure_ascii=False).encode("utf-16"),
        json.dumps({"documents": RECORDS}),
        json.dumps({"tags": ["x"], "reviews": RECORDS, "page": 1}, indent=1),
        "".join(json.dumps(record, indent=1) for record in RECORDS),
        json.dumps({key: [record[key] for record in RECORDS] for key in RECORDS[0]}),
        json.dumps({key: {n: record[key] for n, record in enumerate(RECORDS)} for key in RECORDS[0]}),
        json.dumps({record["id"]: {"text": record["text"], "n": record["n"]} for record in RECORDS}),
        json.dumps({"columns": [*RECORDS[0]], "data": [[*record.values()] for record in RECORDS]}),
        as_parquet(pa.Table.from_pylist(RECORDS)),
    ],
    ids=range(11),
)
def test_records_come_in_any_wrapping(read, content, name):
    result = read(content, name)
    assert [{"id": id, "text": text, **meta} for id, text, _, meta, _ in result.documents] == RECORDS


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ({"a.txt": "cats purr", "b.txt": "dogs bark"}, ["cats purr", "dogs bark"]),
        ({"texts": ["cats purr", "dogs"]}, ["cats purr", "dogs"]),
        ({"title": "On cats", "body": "cats purr", "tags": ["pet care"]}, ["cats purr"]),
        ({"tokens": ["New York", "cat"]}, ["New York cat"]),
    ],
)
def test_a_lone_object_is_one_document_unless_it_holds_several(read, content, texts):
    assert read(json.dumps(content), "a.json").texts == texts


strings = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=20)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**15), 10**15) | st.floats(-1e9, 1e9) | strings,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(strings, inner, max_size=3),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(strings, values), min_size=1, max_size=5), st.integers(1, 40), st.booleans())
def test_any_documents_come_back_wherever_the_buffer_ends(read, pairs, block, as_lines):
    documents = [{"text": text, "meta": {"value": value}} for text, value in pairs]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_stream, "BLOCK", block)
        result = read(lines(documents) if as_lines else json.dumps({"documents": documents}), "")
    assert [*zip(result.texts, (meta["value"] for meta in result.metas), strict=True)] == pairs


def test_later_lines_are_read_as_leniently_as_the_first_and_keep_their_numbers(read):
    odd = [
        '{"text": "a\nb", "n": NaN}',
        '{"text": "\\ud83d", "n": 1e999}',
        "",
        f'{{"text": "c", "n": {10**20}}}',
    ]
    content = "\n".join(
        ['{"text": "x", "n": 1}'] * 2 + odd + ['{"text": "d", "n": 2} {"text": "e", "n": 3}\n']
    )
    result = read(content, "a.jsonl")
    assert result.texts == ["x", "x", "a\nb", "\ufffd", "c", "d", "e"]
    assert [meta["n"] for meta in result.metas] == [1, 1, None, None, str(10**20), 2, 3]
    with pytest.raises(InputError, match="line 10 of"):
        read(content + '{"text": "f"}\n{"text": oops}\n', "a.jsonl")


def test_a_key_that_first_comes_late_is_kept(read):
    result = read(lines([*[{"text": "a b"}] * 2000, {"text": "c", "late": 1}]), "a.jsonl")
    assert result.metas[-1] == {"late": 1}


def test_nested_fields_are_columns(read):
    result = read(lines([{"review": {"body": "very good indeed", "stars": 5}}]), "a.jsonl")
    assert (result.read_as.text_column, result.metas) == ("review.body", [{"review.stars": 5}])


def test_what_postgres_refuses_is_replaced_and_reported(read):
    result = read('{"text": "a\\u0000b\\ud83d", "score": NaN, "big": 100000000000000000000}', "a.jsonl")
    assert (result.texts, result.metas) == (["a\ufffdb\ufffd"], [{"score": None, "big": str(10**20)}])
    assert "U+FFFD" in result.warnings


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "a"}\n\n{"text": "b",}\n', "line 3 of a.json is not valid JSON"),
        ('[{"text": "a"},\n{"text": "b"}', "line 2 of a.json is not valid JSON"),
        ('[{"text": "a"}, 7]', "element 2 of a.json is 7"),
        ('[{"text": [1, 2]}]', "neither a string nor a list of strings"),
        ('[{"text": "a", "x": ' + "[" * 40 + "]" * 40 + "}]", "32 levels of nesting"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=["comma", "cut", "number", "numbers", "deep", "endless"],
)
def test_bad_json_is_an_error_that_says_where(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content, "a.json")


def test_parquet_types_become_json(read):
    when = pa.array([1706695200_000000001], pa.timestamp("ns"))
    result = read(as_parquet(pa.table({"text": ["a b"], "when": when, "price": [Decimal("1.50")]})))
    assert result.documents[0][3:] == (
        {"when": "2024-01-31T10:00:00", "price": "1.50"},
        datetime(2024, 1, 31, 10),
    )


def test_parquet_nanoseconds_are_read_at_any_depth(read):
    moment = pa.timestamp("ns")
    columns = {
        "text": ["a b"],
        "took": pa.array([1_500_000_001], pa.duration("ns")),
        "clock": pa.array([1], pa.time64("ns")),
        "edits": pa.array([[{"at": 1}]], pa.list_(pa.struct([("at", moment)]))),
        "seen": pa.array([[("ann", 1)]], pa.map_(pa.string(), moment)),
    }
    start = "1970-01-01T00:00:00"
    assert read(as_parquet(pa.table(columns))).metas == [
        {"took": "0:00:01.500000", "clock": "00:00:00", "edits": [{"at": start}], "seen": [["ann", start]]}
    ]


def test_plain_text_is_a_document_a_line_or_on_request_one_document(read):
    content = "Cats sleep, mostly\r\n\r\nDogs bark, often\r\n"
    assert (
        read(content, "").texts == read(content, "a.txt").texts == ["Cats sleep, mostly", "Dogs bark, often"]
    )
    assert "passed over (1, the first in line 2 of a.txt)" in read(content, "a.txt").warnings
    assert read(content, "a.txt", format="text").texts == ["Cats sleep, mostly\n\nDogs bark, often\n"]


def test_prose_with_a_colon_before_a_number_is_not_vowpal_wabbit(read):
    texts = ["Ge1:1 In the beginning", "Ge1:2 And the server on port:80 was down"]
    assert read("\n".join(texts), "a.txt").texts == texts


def test_vowpal_wabbit_keeps_its_last_line_skips_blanks_and_returns_at_a_lone_bar(read):
    result = read("d1 cat:2 |author ann | dog\n\nd2 |text loan cash:1", "a.txt")
    assert [(document.id, document.tokens, document.meta) for document in result.documents] == [
        ("d1", ["cat", "cat", "dog"], {"author": "ann"}),
        ("d2", ["loan", "cash"], {}),
    ]
    assert not result.read_as.word_order


def test_vowpal_wabbit_without_counts_keeps_its_order_and_any_modality_can_be_the_text(read):
    result = read("d1 |lemmas b a b |author ann\n", "a.txt")
    assert (result.texts, result.read_as.word_order) == (["b a b"], True)
    assert read("d1 a b |author ann\n", "a.vw", text_column="author").texts == ["ann"]


def test_a_vowpal_wabbit_modality_is_a_value_or_a_list_of_several(read):
    result = read(
        "d1 |lemmas cat |author ann |year 1914\nd2 |lemmas dog cat fur paw |author ann bob\n", "a.vw"
    )
    assert [document.tokens for document in result.documents] == [["cat"], ["dog", "cat", "fur", "paw"]]
    assert result.metas == [{"author": "ann", "year": "1914"}, {"author": ["ann", "bob"]}]
    assert result.days == ["1914-01-01", None]


def test_uci_keeps_documents_that_have_no_entry(read):
    result = read({"vocab.txt": VOCAB, "docword.txt": DOCWORD})
    assert (result.ids, result.texts) == (["1", "2", "3", "4"], ["cat cat fur", "", "dog", ""])
    assert not result.read_as.word_order


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.txt": "d1 cat:1\n\nd2 dog:-2"}, "line 3 of a.txt is -2"),
        ({"a.txt": "d1 cat:1e12"}, "characters in a document is exceeded by line 1"),
        ({"docword.txt": DOCWORD}, "exactly its two files"),
        ({"d": DOCWORD.replace("3 2 1", "3 9 1"), "v": VOCAB}, "line 6 of d"),
        ({"d": DOCWORD.replace("3 2 1\n", ""), "v": VOCAB}, "fewer than its header says"),
        ({"d": DOCWORD + "1 2 1\n", "v": VOCAB}, "out of order in line 7"),
        ({"a.parquet": b"PAR1 and then nothing"}, "can't be read as Parquet"),
        ({"a.png": b"\x89PNG\r\n\x1a\n" + bytes(range(256))}, "neither text nor"),
        ({"a.doc": b"\xd0\xcf\x11\xe0"}, "Save it as PDF, docx or plain text"),
    ],
)
def test_other_bad_files_are_errors_that_name_the_cause(read, files, message):
    with pytest.raises(InputError, match=message):
        read(files)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [
                *b'text id , ; | : " \\ { } [ ] 1 - a \xff \0 PAR1 PK\3\4 \x1f\x8b'.split(),
                b" ",
                b"\n",
                b"\r",
                b"\t",
            ]
        )
    ),
    st.sampled_from(["", "a.csv", "a.json", "a.jsonl", "a.txt", "a.vw", "a.xlsx", "a.ris"]),
)
def test_any_bytes_give_documents_or_a_clear_error(read, pieces, name):
    try:
        ids = read(b"".join(pieces), name).ids
    except InputError:
        return
    assert len(set(ids)) == len(ids) > 0
