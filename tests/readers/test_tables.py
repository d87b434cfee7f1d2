"""CSV files and workbooks as people save them."""

import csv
import io
from datetime import date

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from tests.readers.samples import saved, workbook

ROWS = [
    ["id", "stars", "review"],
    ["007", "5", "The café was great, and the staff were kind."],
    ["8", "1", 'She said "never again"; then she left\nfor good'],
    ["9", "3", ""],
    ["10", "4", "A naïve plan | but it worked"],
]
TEXTS = [row[2] for row in ROWS[1:]]


def written(rows=ROWS, **dialect):
    file = io.StringIO()
    csv.writer(file, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return file.getvalue()


SAVED = {
    "clean": written(),
    "semicolons": written(delimiter=";"),
    "tabs": written(delimiter="\t"),
    "pipes": written(delimiter="|"),
    "declared delimiter": "sep=:\n" + written(delimiter=":"),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "backslashes": written(doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "spaces after commas": written(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "CRLF": written().replace("\n", "\r\n"),
    "CR": written().replace("\n", "\r"),
    "no final line break": written().rstrip(),
    "BOM": written().encode("utf-8-sig"),
    "UTF-16": written(delimiter="\t").encode("utf-16"),
    "Windows-1252": written().encode("cp1252"),
    "capitals": written([["ID", "Stars", " REVIEW "], *ROWS[1:]]),
    "blank rows": written([[], ROWS[0], [], *ROWS[1:3], ["", "", ""], *ROWS[3:], [], []]),
    "title": written([["Reviews, 2024"], [], *ROWS]),
    "padded title": written([["Reviews", "", ""], ["Exported", "2024-05-01", ""], *ROWS], delimiter=";"),
    "header twice": written([*ROWS[:3], ROWS[0], *ROWS[3:]]),
    "unnamed empty columns": written([[*row, "", ""] for row in ROWS]),
    "xlsx": workbook(Sheet=ROWS),
    "xlsx with a title": workbook(Sheet=[[], ["Reviews"], [], *([None, *row] for row in ROWS), [""], [" "]]),
}


@pytest.mark.parametrize("name", ["a.csv", "a.txt", ""])
@pytest.mark.parametrize("way", SAVED)
def test_a_table_gives_the_same_documents_however_it_is_saved(read, way, name):
    result = read(SAVED[way], name)
    assert (result.ids, result.texts) == (["007", "8", "9", "10"], TEXTS)
    assert [[*filter(None, meta.values())] for meta in result.metas] == [["5"], ["1"], ["3"], ["4"]]


@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r", "cp866"])
def test_russian_encodings_are_found_and_reported(read, encoding):
    texts = ["Очень хороший товар, рекомендую всем", "Доставка была долгой, но пришло целым"]
    result = read(
        written([["Автор", "Впечатление", "Оценка"], *(["Иван", text, 5] for text in texts)]).encode(encoding)
    )
    assert (result.texts, result.read_as.text_column) == (texts, "Впечатление")
    assert result.read_as.encoding in result.warnings


def test_the_encoding_is_judged_on_the_whole_file(read):
    assert read("text\n" + "plain words\n" * 30_000 + "un café").texts[-1] == "un café"


cells = st.text(st.characters(exclude_categories=["Cs", "Cc"], include_characters='\n\t,;|"'), max_size=30)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=8), st.sampled_from(",;\t|"))
def test_any_cells_come_back_as_written(read, rows, delimiter):
    table = [["id", "text", "note"], *([f"d{n}", *row] for n, row in enumerate(rows))]
    result = read(written(table, delimiter=delimiter))
    assert [*zip(result.texts, (meta["note"] for meta in result.metas), strict=True)] == rows


def test_a_long_cell_with_a_line_break_is_read_whole(read):
    text = "word " * 20_000 + "\n" + "more " * 20_000
    assert read(written([["id", "text"], [1, text], [2, "short"]])).texts == [text, "short"]


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('text\nfirst one\n"second, quoted"\n""\nlast\n', ["first one", "second, quoted", "", "last"]),
        ("review\nnice, but slow\nbad, very bad\n", ["nice, but slow", "bad, very bad"]),
        ("Survey export\n\ntext\nfirst one\nsecond one\n", ["first one", "second one"]),
        ("# From the shop\ntext\nfirst one\nsecond one\n", ["first one", "second one"]),
        ("the first has no header\nnor has the second\n", ["the first has no header", "nor has the second"]),
        (
            "ham,see you at noon\nspam,win a prize\nham,ok then\n",
            ["see you at noon", "win a prize", "ok then"],
        ),
        ("1,see you at noon\n2,win a prize\n", ["see you at noon", "win a prize"]),
        ("v1,v2\nham,see you at noon\nspam,win a prize now\n", ["see you at noon", "win a prize now"]),
        (
            "Who,,Rated\nName,Said,Stars\nAnn,it is very good,5\nBob,it is bad,1\n",
            ["it is very good", "it is bad"],
        ),
        ('id\ttext\n1\t"Great" is the word\n2\ta 5" screen\n', ['"Great" is the word', 'a 5" screen']),
        ("kind,text\n\ncomment,thanks\npost,a longer one\n", ["thanks", "a longer one"]),
    ],
)
def test_no_row_is_taken_for_a_header_nor_a_header_for_a_row(read, content, texts):
    assert read(content).texts == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\n1,fine\n2,one, two\n3,fine\n", "Row 3 of a.csv has 3 cells"),
        ("id,text\n1,one, two\n2,one, two\n", "Row 2 of a.csv has 3 cells"),
        ("id,text,stars\n1,fine,5\n2,cut\n3,fine,4\n", "Row 3 of a.csv has 2 cells"),
        ('id,text\n1,fine\n2,"never closed\n3,fine\n', "Row 3 of a.csv has a misplaced or unclosed quote"),
        ('id,text\n1,"open\n2,"fine"\n', "Row 2 of a.csv has a misplaced or unclosed quote"),
        ("id,text\n", "no documents"),
        ("id,stars\n1,5\n2,4\n", "None of the columns"),
    ],
)
def test_a_malformed_table_is_an_error_that_says_where(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_doubtful_header_is_quoted_in_a_warning(read):
    assert "'cat dog' in a.csv was taken for a header" in read("cat dog\nloan cash debt rate fund\n").warnings


def test_each_choice_can_be_overridden(read):
    result = read(
        'Notes\nx:y\n1:"é\n'.encode("mac_roman"),
        "a",
        delimiter=":",
        quoting="none",
        header_row=2,
        encoding="mac_roman",
    )
    assert (result.texts, result.metas) == (['"é'], [{"x": "1"}])
    assert read("text\nmore text\n", header_row=0).texts == ["text", "more text"]


def test_the_sheet_with_most_text_is_read_and_the_others_are_named(read):
    data = [["id", "when", "text"], [1, date(2024, 1, 31), "a review of some length"]]
    content = workbook(Cover=[["Report"]], Data=data, Empty=[])
    result = read(content, "a.xlsx")
    assert (result.ids, result.days) == (["1"], ["2024-01-31"])
    assert result.read_as.candidates == {"sheet": ["Cover", "Data"]}
    assert read(content, sheet="Cover").texts == ["Report"]
    with pytest.raises(InputError, match="no sheet 'Other'"):
        read(content, sheet="Other")


def test_rows_of_a_sheet_are_numbered_as_the_spreadsheet_shows_them(read):
    assert read(SAVED["xlsx with a title"]).read_as.header_row == 4


def test_japanese_in_iso_2022_is_found(read):
    texts = ["猫はソファで寝ています", "銀行は金利を上げました"]
    assert read(written([["id", "text"], *enumerate(texts)]).encode("iso2022_jp")).texts == texts


@pytest.mark.parametrize("later", ["plain words", 'it ends in 5"'])
@pytest.mark.parametrize("late", ['"Great" is the word', '"Never closed'])
def test_a_late_quote_in_an_unquoted_table_is_text(read, late, later):
    texts = ["some plain words that fill the start of this file with rows of text"] * 5000
    texts[3999], texts[4500] = late, later
    content = "id|date|text\n" + "".join(f"{n}|2024-01-31|{text}\n" for n, text in enumerate(texts))
    assert read(content).texts == texts


def test_a_late_backslash_settles_the_quoting(read):
    content = "id,text\n" + "".join(f'{n},"plain, and long enough to fill the start"\n' for n in range(7000))
    assert read(content + 'x,"say \\"no\\" now"\n').texts[-1] == 'say "no" now'


def test_a_quoted_table_that_is_cut_short_is_refused_at_its_end(read):
    with pytest.raises(InputError, match=r"Row 5 of a\.csv has a misplaced or unclosed quote") as caught:
        read('id\ttext\n1\t"a\nb"\n2\t"c\nd"\n3\t"e\nf"\n4\t"cut')
    assert "quoting=" not in str(caught.value)


def test_cells_in_single_quotes_are_read(read):
    content = (
        """topic;text\npets;The cat's asleep\nmoney;'The bank said "no"; it stayed no.'\npets;Dogs bark\n"""
    )
    assert read(content).texts == ["The cat's asleep", 'The bank said "no"; it stayed no.', "Dogs bark"]
    assert read("id,text\n1,'Tis the season\n2,'quoted'\n").texts == ["'Tis the season", "'quoted'"]


def test_the_quoting_that_an_error_advises_works(read):
    content = 'id,text\n1,"Great" is the word\n2,fine\n'
    with pytest.raises(InputError, match="set quoting=none") as caught:
        read(content)
    assert caught.value.candidates == {"quoting": ["none"]}
    assert read(content, quoting="none").texts == ['"Great" is the word', "fine"]


NAMES = ["StartDate", "Progress", "ResponseId", "Q1"]
QUESTIONS = ["Start Date", "Progress", "Response ID", "What could we do better? Please say why."]
IMPORT_IDS = [f'{{"ImportId":"{name}"}}' for name in NAMES]
ANSWERS = [[f"2024-01-{n + 10} 09:00:00", "100", f"R_{n}", f"answer number {n} of mine"] for n in range(12)]
SURVEYS = {
    "Qualtrics": written([NAMES, QUESTIONS, IMPORT_IDS, *ANSWERS]),
    "Qualtrics, questions only": written([row[3:] for row in [NAMES, QUESTIONS, IMPORT_IDS, *ANSWERS]]),
    "Qualtrics, xlsx": workbook(Sheet=[NAMES, QUESTIONS, *ANSWERS]),
    "SurveyMonkey": written([QUESTIONS, ["", "Response", "", "Open-Ended Response"], *ANSWERS]),
}


@pytest.mark.parametrize("export", SURVEYS)
def test_the_further_header_rows_of_a_survey_are_no_answers(read, export):
    result = read(SURVEYS[export])
    assert result.texts == [row[3] for row in ANSWERS]
    assert "goes on to row" in result.warnings


def test_a_surveys_questions_can_name_its_columns(read):
    result = read(SURVEYS["Qualtrics"], header_row=2)
    assert (len(result.texts), result.read_as.text_column) == (12, QUESTIONS[3])


@pytest.mark.parametrize("margin", [0, 2])
def test_a_cell_merged_over_rows_is_in_each_of_them(read, margin):
    book = openpyxl.Workbook()
    rows = [
        ["kind", "text"],
        ["pets", "cats purr"],
        [None, "dogs bark"],
        [None, "owls hoot"],
        [],
        [None, "no kind"],
    ]
    for row in [[]] * margin + rows:
        book.active.append([None] * margin + row)
    book.active.merge_cells(
        start_row=margin + 2, end_row=margin + 5, start_column=margin + 1, end_column=margin + 1
    )
    assert [meta["kind"] for meta in read(saved(book)).metas] == ["pets", "pets", "pets", ""]
