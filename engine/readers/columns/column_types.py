"""What a metadata column is. It is settled once, when the file is read, and every answer goes by it."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from engine.errors import InputError, listed
from engine.user_input import UserInput

ColumnKind = Literal["rating", "number", "date", "category", "identifier"]
DecimalMark = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy", "ymd"]
# Where two languages fit a column's month names equally, the earlier one is taken.
DateLanguage = Literal[
    "en", "de", "fr", "es", "pt", "it", "nl", "ru", "pl", "tr", "uk", "sv", "da", "nb", "fi", "cs", "sk",
    "hu", "ro", "bg", "hr", "sl", "el", "ca", "lt", "lv", "et", "id", "vi", "zh", "ja", "ko", "ar", "he",
    "hi",
]  # fmt: skip


class ColumnType(UserInput):
    """A column's kind, and the one convention by which all its cells are read.

    In a correction only `kind` is needed. Whatever else is left out is found from the cells.
    """

    kind: ColumnKind = Field(
        description="Ratings and numbers are averaged. An identifier names single things, as an order number "
        "or a title does; a category names groups."
    )
    decimal: DecimalMark | None = Field(
        None, description="The mark before a fraction; null if no cell has a point or a comma."
    )
    unit: str | None = Field(
        None,
        max_length=20,
        pattern=r"^[^\x00]*$",
        description="Of a number, such as `$` or `min`. A cell in another unit counts as missing.",
    )
    scale: list[float] | None = Field(
        None, min_length=2, max_length=2, description="A rating's lowest and highest possible value."
    )
    missing: list[float] | None = Field(
        None, max_length=100, description="Numbers that stand for no answer, such as -1."
    )
    date_order: DateOrder | None = Field(None, description="Of dates that are written in figures.")
    date_language: DateLanguage | None = Field(None, description="Of dates that name their month.")
    assumed: bool = Field(
        False,
        description="True where only its figures make it a rating or a number, so that it may be a code. "
        "Ignored in a correction.",
    )
    warnings: list[str] = Field([], description="What was in doubt or left out. Ignored in a correction.")

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("rating", "number")

    @model_validator(mode="after")
    def _scale_rises(self) -> Self:
        if self.scale and self.scale[0] >= self.scale[1]:
            raise ValueError("a scale is its lowest value and then its highest, such as [1, 5]")
        return self


def _spelled_out(given: Any) -> Any:
    return {"kind": given} if isinstance(given, str) else given


# What a user says of a column: a whole type, or only its kind.
ColumnCorrection = Annotated[
    ColumnType, BeforeValidator(_spelled_out, json_schema_input_type=ColumnKind | ColumnType)
]


def column_type(read_as: Mapping[str, Any], name: str) -> ColumnType:
    """The type of a stored corpus's column. One too rare to have been given a type is a category."""
    return ColumnType.model_validate(read_as.get("column_types", {}).get(name, {"kind": "category"}))


def rating_columns(read_as: Mapping[str, Any]) -> list[str]:
    """The names of a stored corpus's ratings."""
    return [name for name, type in read_as.get("column_types", {}).items() if type["kind"] == "rating"]


def check_fields(read_as: Mapping[str, Any], names: Iterable[str]) -> None:
    """Refuses a name that is none of a stored corpus's metadata columns."""
    known = read_as.get("column_types", {})
    if unknown := [name for name in names if name not in known]:
        raise InputError(
            f"No document has the metadata field {unknown[0][:100]!r}. "
            f"The corpus's fields: {listed(known, 30)}."
        )
