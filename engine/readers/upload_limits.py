"""The most that one upload may hold."""

from dataclasses import dataclass, replace
from typing import Self

from engine.errors import InputError

# What storing a document costs beyond its text and metadata, so that empty ones count too.
DOCUMENT_BYTES = 20


@dataclass(frozen=True)
class UploadLimits:
    """The limits of one upload. Each is far above real use, and stops a file that expands without end."""

    unpacked_bytes: int = 20 << 30
    # For the libraries that open workbooks, PDF, Word and Parquet files, and for one JSON value.
    opening_bytes: int = 8 << 30
    opening_seconds: int = 24 * 3600
    archive_members: int = 1_000_000
    archive_depth: int = 4
    documents: int = 20_000_000
    blank_rows: int = 2_000_000
    document_characters: int = 20_000_000
    columns: int = 2_000
    name_characters: int = 10_000
    json_depth: int = 32
    id_characters: int = 500

    def for_upload(self, size: int) -> Self:
        """The limits for an upload of this many bytes.

        A small upload may unpack to 2,000 times its size, which is more than gzip can reach.
        """
        unpacked = max(100 * size, min(2000 * size + (32 << 20), 1 << 30))
        return replace(
            self,
            unpacked_bytes=min(self.unpacked_bytes, unpacked),
            opening_bytes=self.memory_for(size),
            opening_seconds=min(self.opening_seconds, 20 + size // 10_000),
        )

    def memory_for(self, size: int) -> int:
        """The bytes that a library may take to open a file of this size."""
        return min(self.opening_bytes, (256 << 20) + 200 * size)

    def check(self, limit: str, amount: int, what: object) -> None:
        """Refuses an amount above the named limit."""
        if amount > getattr(self, limit):
            raise self.exceeded(limit, what)

    def exceeded(self, limit: str, what: object) -> InputError:
        """The refusal that names a limit."""
        unit, remedy = _WORDING[limit]
        return InputError(f"The limit of {getattr(self, limit):,} {unit} is exceeded by {what}. {remedy}.")


_WORDING = {
    "unpacked_bytes": ("bytes when unpacked", "Split it, or upload it without compression"),
    "blank_rows": ("blank rows in a run", "Remove them"),
    "opening_bytes": ("bytes of memory for an upload of this size", "Save it as JSON Lines"),
    "opening_seconds": (
        "seconds for opening an upload of this size",
        "Leave it out, or save it as CSV or text",
    ),
    "archive_members": ("files in archives", "Put the documents in one CSV or JSON Lines file"),
    "archive_depth": ("layers of archives and compression", "Unpack it first"),
    "documents": ("documents", "Split it into several corpora"),
    "document_characters": ("characters in a document", "Split it, or look for a quote that is never closed"),
    "columns": ("columns", "Remove those that you don't need"),
    "name_characters": ("characters in the name of a nested column", "Shorten it"),
    "json_depth": ("levels of nesting", "Flatten it"),
    "id_characters": ("characters in an id", "Shorten it, or set id_column=none"),
}
