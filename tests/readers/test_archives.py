"""Archives, compression, and the limits on them."""

import bz2
import gzip
import io
import lzma
import struct
import tarfile
import zipfile
import zlib

import pytest

from engine.errors import InputError
from tests.readers.samples import zipped

CSV = b"id,text\n1,cats purr\n2,dogs bark\n"
ARTICLES = {
    "news/pets/1.txt": b"Cats purr.\nDogs bark.",
    "news/банк/2": "Ставка по кредиту выросла".encode("cp1251"),
}


def tarred(files):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        link = tarfile.TarInfo("link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, __file__
        archive.addfile(link)
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda content: zipped({"a.csv": content, "README.md": b"About", "__MACOSX/._a.csv": b"\0\5"}),
        lambda content: zipped({"inner.zip": zipped({"a.csv.gz": gzip.compress(content)})}),
        lambda content: tarred({"a.csv": content}),
        lambda content: zipped({"a.csv": content}, zipfile.ZIP_BZIP2),
    ],
)
def test_a_packed_table_reads_like_the_table(read, pack):
    assert read(pack(CSV), "upload").documents == read(CSV).documents


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_text_files_are_a_document_each_with_the_folder_as_metadata(read, pack):
    result = read(pack(ARTICLES | {"news/logo.png": b"\x89PNG\r\n\x1a\n\0\0", "news/.DS_Store": b"\0"}), "a")
    assert (result.ids, result.texts) == (
        [*ARTICLES],
        ["Cats purr.\nDogs bark.", "Ставка по кредиту выросла"],
    )
    assert result.metas == [{"folder": "pets"}, {"folder": "банк"}]
    assert ": 'news/logo.png'." in result.warnings


@pytest.mark.parametrize("encoding", ["utf-8", "cp866"])
def test_names_in_a_zip_that_does_not_state_their_encoding(read, encoding):
    name = "новости спорта/матч.txt".encode(encoding)
    content = zipped({"x" * len(name): b"one", "y.txt": b"two"}).replace(b"x" * len(name), name)
    assert {"folder": "новости спорта"} in read(content, "a.zip").metas


def test_a_name_in_the_unicode_field_of_a_zip_is_used(read):
    member = zipfile.ZipInfo("____.txt")
    field = struct.pack("<BL", 1, zlib.crc32(b"____.txt")) + "матч.txt".encode()
    member.extra = struct.pack("<HH", 0x7075, len(field)) + field
    assert read(zipped({member: b"one", "y.txt": b"two"}), "a.zip").ids == ["y.txt", "матч.txt"]


def test_deflate64_is_refused_by_name(read):
    content = bytearray(zipped({"a.csv": CSV}))
    content[8] = content[content.index(b"PK\1\2") + 10] = 9
    with pytest.raises(InputError, match=r"a\.csv is packed with Deflate64"):
        read(bytes(content), "a.zip")


def test_json_files_of_one_object_are_a_document_each(read):
    files = {f"{name}.json": f'{{"by": "Ann", "said": "{name} are fine pets"}}' for name in ("cats", "dogs")}
    assert read(zipped(files), "a.zip").texts == ["cats are fine pets", "dogs are fine pets"]


def test_several_tables_are_read_in_turn(read):
    result = read(zipped({"b.jsonl": b'{"id": 3, "text": "owls hoot"}', "a.csv": CSV}), "a.zip")
    assert (result.ids, [meta["file"] for meta in result.metas]) == (
        ["1", "2", "3"],
        ["a.csv", "a.csv", "b.jsonl"],
    )
    with pytest.raises(InputError, match=r"b\.csv has no column 'text'"):
        read(zipped({"a.csv": CSV, "b.csv": b"id,stars\n3,5\n"}), "a.zip")


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(CSV)[:-9],
        gzip.compress(CSV)[:10] + b"\xff" * 40,
        gzip.compress(CSV)[:-8] + bytes(8),
        zipped(ARTICLES)[:-30],
        bz2.compress(CSV)[:20] + CSV,
    ],
    ids=range(5),
)
def test_a_damaged_archive_is_an_error(read, content):
    with pytest.raises(InputError, match="damaged or cut short"):
        read(content, "upload")


@pytest.mark.parametrize(
    ("content", "limits", "message"),
    [
        (bz2.compress(b"a" * 10**6) * 40, {}, "bytes when unpacked"),
        (zipped({"a.txt": b"a" * 2000}), {"unpacked_bytes": 1000}, "1,000 bytes when unpacked"),
        (b"d1 a:400\nd2 a:400\n", {"unpacked_bytes": 1000}, "1,000 bytes when unpacked"),
        (zipped(ARTICLES), {"archive_members": 1}, "1 files in archives"),
        (tarred(ARTICLES), {"archive_members": 1}, "1 files in archives"),
        (gzip.compress(gzip.compress(CSV)), {"archive_depth": 1}, "1 layers"),
        (
            zipped(ARTICLES),
            {"document_characters": 22},
            "22 characters in a document is exceeded by news/банк/2",
        ),
        (b"short\n" + b"long " * 10, {"document_characters": 20}, "exceeded by line 2"),
        (CSV, {"documents": 1}, "1 documents"),
        (CSV, {"columns": 1}, "1 columns"),
        (b"a\n\n\n\nb", {"blank_rows": 2}, "2 blank rows"),
        (b"id,text\n" + b"x" * 501 + b",a", {}, "500 characters in an id"),
    ],
    ids=range(12),
)
def test_each_limit_is_named_when_it_is_passed(read, content, limits, message):
    with pytest.raises(InputError, match=message):
        read(content, "upload", limits)
