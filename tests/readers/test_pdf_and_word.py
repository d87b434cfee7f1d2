"""PDF and Word files, alone or in an archive."""

import pytest

from engine.errors import InputError
from tests.readers.samples import pdf, word, zipped

PDF = pdf("The café is open\nall day", "Cats purr")
WORD = word(
    "<w:p><w:r><w:t>Dogs</w:t><w:br/><w:t>ba</w:t></w:r><w:ins><w:r><w:t>rk</w:t></w:r></w:ins>"
    "<w:del><w:r><w:delText>gone</w:delText></w:r></w:del></w:p>"
    "<w:tbl><w:tr><w:tc><w:p><w:r><w:t>Кошки</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"
)
PDF_TEXT, WORD_TEXT = "The café is open\nall day\n\nCats purr", "Dogs\nbark\n\nКошки"
TABLE = "id,text\n1,a row of a table\n"


@pytest.mark.parametrize(
    ("content", "name", "text"),
    [(PDF, "a.pdf", PDF_TEXT), (PDF, "", PDF_TEXT), (WORD, "a.DOCX", WORD_TEXT), (WORD, "", WORD_TEXT)],
    ids=range(4),
)
def test_a_file_is_one_document(read, content, name, text):
    assert read(content, name).texts == [text]


def test_an_archive_may_mix_them_with_text_and_names_those_with_none(read):
    files = {"a/1.pdf": PDF, "a/2.docx": WORD, "b/3.txt": "Owls hoot", "b/scan.pdf": pdf(""), "c.docx": "PK"}
    result = read(zipped(files), "a.zip")
    assert (result.ids, result.texts) == ([*files], [PDF_TEXT, WORD_TEXT, "Owls hoot", "", ""])
    assert result.metas[0] == {"folder": "a"}
    assert "b/scan.pdf: no text was found, as in a scan" in result.warnings
    assert "c.docx: it is damaged or locked" in result.warnings


@pytest.mark.parametrize(("content", "cause"), [(pdf(""), "scan"), (b"%PDF-1.7", "damaged")], ids=range(2))
def test_an_upload_with_no_text_at_all_is_refused_by_name(read, content, cause):
    with pytest.raises(InputError, match=rf"Nothing was read from a\.pdf: .*{cause}"):
        read(content, "a.pdf")


def test_a_table_is_read_rather_than_its_manuals_but_not_rather_than_many_papers(read):
    files = {"data.csv": TABLE, "codebook.pdf": PDF, "paper.docx": WORD}
    assert read(files).texts == ["a row of a table"]
    assert read(files).read_as.candidates == {"format": ["csv", "text"]}
    assert read(files, format="text").texts == [PDF_TEXT, WORD_TEXT]
    assert read({"index.csv": TABLE} | {f"{n}.pdf": PDF for n in range(6)}).texts == [PDF_TEXT] * 6


def test_archives_may_hold_files_of_one_name(read):
    result = read({"a.zip": zipped({"report.pdf": PDF}), "b.zip": zipped({"report.pdf": pdf("Owls")})})
    assert (result.ids, result.texts) == (["a.zip/report.pdf", "b.zip/report.pdf"], [PDF_TEXT, "Owls"])


@pytest.mark.parametrize("fault", [(b"4 0 R>>", b"9 0 R>>"), (b"3 0 obj", b"9 0 obj")])
def test_a_damaged_page_is_named_and_the_others_are_read(read, fault):
    result = read(PDF.replace(*fault), "a.pdf")
    assert result.texts == ["Cats purr"]
    assert "No text was read from page 1 of a.pdf" in result.warnings


def test_a_word_file_gives_what_word_shows_once(read):
    box = "<w:txbxContent><w:p><w:r><w:t>Box</w:t></w:r></w:p></w:txbxContent>"
    body = (
        "<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:moveFrom><w:r><w:t>A long</w:t></w:r></w:moveFrom>"
        "<w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>"
        "<w:moveTo><w:r><w:t>A long</w:t></w:r></w:moveTo>"
        '<w:r><w:rPr><w:vanish w:val="0"/></w:rPr><w:noBreakHyphen/><w:t>term plan</w:t></w:r>'
        f"<w:r><m:AlternateContent><m:Choice>{box}</m:Choice>"
        f"<m:Fallback>{box}</m:Fallback></m:AlternateContent></w:r></w:p>"
    )
    strict = "http://purl.oclc.org/ooxml"
    kind, main = f"{strict}/officeDocument/relationships/officeDocument", f"{strict}/wordprocessingml/main"
    link = f'<Relationship Type="{kind}" Target="/word/document2.xml"/>'
    parts = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": f"<Relationships>{link}</Relationships>",
        "word/document2.xml": f'<w:document xmlns:w="{main}" xmlns:m="m">{body}</w:document>',
    }
    assert read(zipped(parts), "").texts == ["A long-term plan\n\nBox"]
