"""Exports of PubMed, RIS and Web of Science. The records are model-written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError

PUBMED = """
PMID- 101
OWN - NLM
DP  - 2021 Mar 15
TI  - Sleep in
      cats
AB  - Cats sleep
      a lot.
AU  - Ames A
AU  - Bell B

PMID- 102
DP  - 2020 Nov-Dec
TI  - Loans
AB  - Rates rose.
"""
RIS = """Provider: a library

TY  - JOUR
ID  - 101
T1  - Sleep in cats
AU  - Ames A
AU  - Bell B
PY  - 2021
DA  - 2021/03/15/
AB  - Cats sleep
a lot.
N2  - Cats sleep a lot.
ER  -

TY  - JOUR
ID  - 102
TI  - Loans
Y1  - 2020/11//
N2  - Rates rose.
ER  -
"""
WEB_OF_SCIENCE = """\ufeffFN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Ames A
   Bell B
TI Sleep in
   cats
AB Cats sleep a lot.
PD MAR 15
PY 2021
UT 101
DA 2024-05-01
ER

PT J
TI Loans
AB Rates rose.
PD NOV-DEC
PY 2020
UT 102
ER

EF"""
TEXTS = ["Sleep in cats\n\nCats sleep a lot.", "Loans\n\nRates rose."]


@pytest.mark.parametrize("name", ["a.txt", "a.ris", ""])
@pytest.mark.parametrize("export", [PUBMED, RIS, RIS.replace("\n", "\r\n"), WEB_OF_SCIENCE], ids=range(4))
def test_a_record_is_a_document_with_title_abstract_and_date(read, export, name):
    result = read(export, name)
    assert (result.ids, result.texts, result.days) == (["101", "102"], TEXTS, ["2021-03-15", "2020-11-01"])
    assert (result.metas[0]["authors"], result.warnings) == (["Ames A", "Bell B"], "")


def test_ris_that_has_been_through_a_word_processor_keeps_its_fields(read):
    assert read(RIS.replace("  - ", "\xa0\xa0–\xa0"), "").texts == TEXTS


def test_an_export_in_several_files_is_one_corpus_even_if_a_record_repeats(read):
    result = read({"savedrecs.txt": WEB_OF_SCIENCE, "savedrecs (1).txt": WEB_OF_SCIENCE})
    assert (result.ids, result.texts) == (["1", "2", "3", "4"], TEXTS * 2)


def test_the_title_or_the_abstract_can_be_read_alone(read):
    assert read(PUBMED, "", text_column="title").texts == ["Sleep in cats", "Loans"]
    assert read(PUBMED, "", title_column="none").texts == ["Cats sleep a lot.", "Rates rose."]


def test_a_record_that_is_cut_short_is_kept_and_reported(read):
    result = read(RIS.removesuffix("ER  -\n"), "")
    assert (result.texts, "line 15 of the upload has no end" in result.warnings) == (TEXTS, True)


def test_another_file_is_refused(read):
    with pytest.raises(
        InputError, match="does not start with a PubMed, RIS, BibTeX or Web of Science record"
    ):
        read("some text", "a.ris")


lines = st.text("aTYER-: é", min_size=1, max_size=12).map(str.strip).filter(bool)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.lists(lines, min_size=1, max_size=3), min_size=1, max_size=3))
def test_any_abstract_comes_back(read, abstracts):
    content = "".join("TY  - JOUR\nAB  - " + "\n      ".join(lines) + "\nER  - \n" for lines in abstracts)
    assert read(content, "").texts == [" ".join(lines) for lines in abstracts]
