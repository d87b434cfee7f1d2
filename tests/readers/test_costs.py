"""Small files that ask for a great deal are refused at little cost."""

import json
import sys
import zipfile
import zlib

import openpyxl
import pyarrow as pa
import pytest

from engine.errors import InputError
from engine.readers.formats import delimited
from tests.readers.samples import as_parquet, pdf_of, saved, word, zipped

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a process's memory")


def lines(records):
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize("first", [0, 1500])
@pytest.mark.parametrize("nest", [lambda key: key, lambda key: {"meta": key}], ids=["columns", "meta"])
def test_records_with_a_key_of_their_own_count_against_the_columns(read, first, nest):
    records = [{"text": "a"}] * first + [{"text": "a"} | nest({f"k{n}": 1}) for n in range(2001)]
    with pytest.raises(InputError, match="2,000 columns"):
        read(lines(records), "a.jsonl")


def test_a_long_name_is_not_repeated_for_each_nested_column(read):
    with pytest.raises(InputError, match="name of a nested column"):
        read(lines([{"text": "a", "k" * 20_000: {"x": 1}}]), "a.jsonl")


def test_one_json_value_of_countless_others_is_refused(read):
    with pytest.raises(InputError, match="bytes of memory for an upload of this size is exceeded by line 1"):
        read('[{"text": "a", "x": [' + "[]," * 100_000 + "[]]}]", "a.json", {"opening_bytes": 10**6})


def test_quoted_line_breaks_do_not_make_a_row_without_end(read, monkeypatch):
    monkeypatch.setattr(delimited, "ROW_CHARACTERS", 1000)
    assert len(read("id,text\n" + "".join(f'{n},"a\nb"\n' for n in range(500))).texts) == 500
    with pytest.raises(InputError, match="limit of 1,000 characters"):
        read("id,text\n" + '"a\n",' * 500)


def test_a_zip_that_understates_a_size_is_still_unpacked_within_the_limit(read):
    content = bytearray(zipped({"a.txt": bytes(10**6)}, zipfile.ZIP_BZIP2))
    size = content.index(b"PK\1\2") + 24
    content[size : size + 4] = (10).to_bytes(4, "little")
    with pytest.raises(InputError, match="bytes when unpacked"):
        read(bytes(content), "a.zip", {"unpacked_bytes": 1000})


def test_metadata_and_its_names_count_as_unpacked_bytes(read):
    with pytest.raises(InputError, match="bytes when unpacked"):
        read(f"text,{'n' * 100}\n" + "a b,\n" * 100, limits={"unpacked_bytes": 5000}, header_row=1)


@pytest.mark.parametrize(
    ("docword", "message"),
    [("1\n1\n1\n1 1 9000000\n", "characters in a document"), ("19000000\n1\n1\n1 1 1\n", "when unpacked")],
)
def test_uci_counts_are_checked_before_they_are_written_out(read, docword, message):
    with pytest.raises(InputError, match=f"{message} is exceeded by (line 4 of )?docword"):
        read({"docword": docword, "vocab": "w" * 1000})


@pytest.mark.parametrize(("rows", "length"), [(3_000_000, 1), (1000, 100_000)])
def test_parquet_is_measured_before_it_is_read(read, rows, length):
    column = pa.DictionaryArray.from_arrays(pa.repeat(0, rows), ["a " * length])
    content = as_parquet(pa.table({"text": column}), compression="zstd")
    with pytest.raises(InputError, match=r"bytes when unpacked is exceeded by a\.parquet"):
        read(content, "a.parquet")


@on_linux
@pytest.mark.parametrize("stray", ["Z1048576", "XFD1048576"])
def test_a_stray_cell_in_a_workbook_is_refused_with_its_remedy(read, stray):
    book = openpyxl.Workbook()
    book.active["A1"], book.active[stray] = "text", "x"
    with pytest.raises(InputError, match=r"a\.xlsx can't be opened .* delete stray cells"):
        read(saved(book), "a.xlsx")


@on_linux
@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.pdf", lambda: pdf_of([zlib.compress(b"BT /F 9 Tf (a) Tj ET " * 500_000, 1)])),
        ("a.docx", lambda: word("<w:p/>" * 1_500_000)),
    ],
)
def test_pdf_and_word_files_are_opened_within_the_limit_on_memory(read, name, make):
    with pytest.raises(InputError, match="can't be opened within the limit of 64 MiB"):
        read(make(), name, {"opening_bytes": 64 << 20})


def test_a_pdf_is_opened_within_the_limit_on_time(read):
    content = pdf_of([zlib.compress(b"q Q " * 1_000_000, 1)], repeat=5000)
    with pytest.raises(InputError, match=r"seconds for opening an upload of this size is exceeded by a\.pdf"):
        read(content, "a.pdf", {"opening_seconds": 1})
