"""The choices that reading a file takes: what the user may override, and what is reported back."""

import io
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from engine.errors import InputError
from engine.readers.columns.column_types import (
    ColumnCorrection,
    ColumnType,
    DateLanguage,
    DateOrder,
    DecimalMark,
)
from engine.user_input import UserInput

FileFormat = Literal[
    "csv", "xlsx", "json", "parquet", "lines", "text", "mail", "chat", "transcript", "citations", "vw", "uci"
]
Quoting = Literal["doubled", "backslash", "single", "none"]
OptionText = Annotated[str, StringConstraints(min_length=1, max_length=1000, pattern=r"^[^\x00]*$")]
ColumnCorrections = dict[OptionText, ColumnCorrection]
NONE = "none"


class ReadOptions(UserInput):
    """How to read an upload. Whatever is left out is found from the file."""

    format: FileFormat | None = Field(
        None,
        description="`csv`: any separator. `xlsx`: also xls and ods. `json`: also JSON Lines. `lines`: "
        "a document a line. `text`: a document a file, also PDF and Word. `mail`: mbox or eml. "
        "`chat`: Slack, Telegram or WhatsApp. `transcript`: also subtitles. `citations`: PubMed, RIS, "
        "BibTeX or Web of Science. `vw`: Vowpal Wabbit. `uci`: UCI bag of words.",
    )
    encoding: OptionText | None = Field(None, description="The text encoding, such as `utf-8` or `cp1251`.")
    delimiter: str | None = Field(
        None,
        pattern=r'^(?:[^\x00\r\n"]|tab|none)$',
        description="The character between cells; `tab`; or `none` for a single column.",
    )
    quoting: Quoting | None = Field(
        None,
        description='How a quoted cell holds a quote: `""`, `\\"`; `single` if cells are in single quotes; '
        "or `none` if quotes are ordinary text.",
    )
    sheet: OptionText | None = Field(
        None, description="The workbook's sheet. By default the one with most text."
    )
    header_row: int | None = Field(
        None, ge=0, le=1000, description="The row that names the columns, counted from 1; 0 if there is none."
    )
    text_column: OptionText | None = Field(None, description="The column that holds the text.")
    title_column: OptionText | None = Field(
        None, description="A column to put before the text, as its first paragraph; or `none`."
    )
    id_column: OptionText | None = Field(
        None, description="The column of unique ids, or `none` to number the rows."
    )
    date_column: OptionText | None = Field(None, description="The column of dates for trends, or `none`.")
    date_order: DateOrder | None = Field(
        None, description="Whether 01/02/03 is 1 February (`dmy`), January 2 (`mdy`) or in 2001 (`ymd`)."
    )

    date_language: DateLanguage | None = Field(None, description="The language of the months' names.")
    decimal: DecimalMark | None = Field(
        None, description="Whether 2,500 is 2500 (`point`) or 2.5 (`comma`), in a column that fits both."
    )
    column_types: ColumnCorrections | None = Field(
        None,
        description="The kind or the whole type of any metadata columns, by name.",
        examples=[{"shop": "category", "score": {"kind": "rating", "missing": [0]}}],
    )

    @field_validator("encoding")
    @classmethod
    def _is_text_encoding(cls, encoding: str | None) -> str | None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except LookupError:
            raise ValueError("use the name of a text encoding, such as utf-8, cp1252 or utf-16") from None
        return encoding


class ReadAs(ReadOptions):
    """How an upload was read. Each field that is also an option can be sent back to override the choice."""

    files: int = Field(0, description="How many files were read, after unpacking.")
    sheets: list[str] = Field([], description="The workbook's sheets.")
    columns: list[str] = Field(
        [], description="The columns found; all but the text and id are kept in `meta`."
    )
    column_types: dict[str, ColumnType] = Field(
        {}, description="The type of each column of `meta`, which every answer goes by."
    )
    candidates: dict[str, list[str]] = Field(
        {}, description="For each option that was in doubt, the values that it could take."
    )
    blank_rows: int = Field(0, description="How many wholly blank rows were passed over.")
    integer_ids: bool = Field(False, description="Whether the file has its ids as integers, not as text.")
    word_order: bool = Field(
        True, description="False for bags of words, which train with whole-document context."
    )


class OptionError(InputError):
    """A fault that another read option may cure.

    `cause` speaks of the file alone. `candidates` has the options that may help, and their values.
    """

    def __init__(self, cause: str, remedy: str, **candidates: Iterable[str]) -> None:
        super().__init__(f"{cause} {remedy}")
        self.cause = cause
        self.candidates = {option: [*values] for option, values in candidates.items()}
