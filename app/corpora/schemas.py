"""What the corpus routes take and give."""

from datetime import UTC, datetime
from typing import Annotated, Any, Self

import msgspec
from pydantic import BaseModel, BeforeValidator, Field

from app.http.errors import ProblemDetails
from app.http.schemas import NewDocument, RequestBody
from engine.readers.columns.column_types import ColumnType
from engine.readers.read_options import ColumnCorrections, OptionText, ReadAs, ReadOptions
from engine.user_input import Name
from store.tables.corpora import CorpusRow
from store.tables.jobs import Status


def _from_json(given: Any) -> Any:
    try:
        return msgspec.json.decode(given) if isinstance(given, str) else given
    except (msgspec.DecodeError, RecursionError):
        raise ValueError('write it as JSON, such as {"shop": "category"}') from None


class UploadOptions(ReadOptions):
    """The query of an upload."""

    column_types: Annotated[
        ColumnCorrections | None, BeforeValidator(_from_json, json_schema_input_type=str | None)
    ] = Field(
        None,
        description="As JSON, the kind or the whole type of any metadata columns, by name.",
        examples=['{"year": "category"}'],
    )
    filename: OptionText | None = Field(
        None, description="Names the corpus; its extension hints at the format.", examples=["reviews.csv"]
    )


class NewCorpus(RequestBody):
    """A corpus sent as JSON."""

    documents: list[NewDocument] = Field(min_length=1)


class CorpusChange(RequestBody):
    """What is left out stays as it is."""

    name: Name | None = Field(None, examples=["reviews of 2024"])
    column_types: ColumnCorrections | None = Field(
        None,
        description="The kind or the whole type of some metadata columns, by name. Others keep theirs.",
        examples=[{"shop": "category", "score": {"kind": "rating", "missing": [0]}}],
    )


class CorpusView(BaseModel):
    """Raw text and metadata. How its text becomes words is up to each model."""

    id: str = Field(examples=["corpus_6579a3c1e42b07c1f09d2"])
    job_id: str = Field(examples=["job_6579a3c1e42c5e0a4b7713"])
    status: Status
    error: ProblemDetails | None = Field(description="Why reading failed.", examples=[None])
    name: str | None = Field(examples=["reviews.csv"])
    documents: int | None = Field(
        description="How many; null until the upload has been read.", examples=[5572]
    )
    characters: int | None = Field(description="The length of all texts.", examples=[448490])
    options: dict[str, str | int | dict[str, ColumnType]] = Field(
        description="The read options that it was asked with.", examples=[{"text_column": "Review"}]
    )
    upload_kept: bool = Field(description="Whether it can be read again with other options.", examples=[True])
    read_as: ReadAs | None = Field(
        examples=[{"format": "csv", "encoding": "utf-8", "delimiter": ";", "text_column": "Review"}]
    )
    warnings: list[str] = Field(examples=[["2 documents have no text and keep their place."]])
    created_at: datetime

    @classmethod
    def of(cls, row: CorpusRow) -> Self:
        """The view of a row."""
        options = {name: value for name, value in row.job.payload["options"].items() if value is not None}
        derived = {"options": options, "upload_kept": row.upload is not None, "read_as": row.read_as or None}
        types = row.read_as.get("column_types", {}).values()
        derived["warnings"] = row.warnings + [warning for each in types for warning in each["warnings"]]
        stored = {name: getattr(row, name) for name in cls.model_fields if name not in derived}
        return cls.model_validate(stored | derived)


class DocumentView(BaseModel):
    """A stored document. One given as `tokens` has them joined by single spaces as its `text`."""

    id: str = Field(examples=["007"])
    text: str = Field(examples=["The bank raised its rate."])
    tokens: list[str] | None = Field(examples=[None])
    meta: dict[str, Any] = Field(
        description="The other columns, as they were.", examples=[{"date": "31.01.2024"}]
    )
    date: datetime | None = Field(
        description="From the date column, in UTC.", examples=["2024-01-31T00:00:00Z"]
    )

    @classmethod
    def of(cls, row: Any) -> Self:
        """The view of a row."""
        text, date = row.text or " ".join(row.tokens or []), row.date and row.date.replace(tzinfo=UTC)
        return cls(id=row.id, text=text, tokens=row.tokens, meta=row.meta, date=date)
