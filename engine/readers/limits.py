"""The most that one upload may hold."""

from dataclasses import dataclass, replace
from typing import Self

from engine.errors import InputError


@dataclass(frozen=True)
class Limits:
    """Each is far above real use; they stop archives and counts that expand without end."""

    unpacked_bytes: int = 20 << 30
    # An upload may always unpack to `expansion` times its size, or to `free_bytes`.
    expansion: int = 100
    free_bytes: int = 1 << 30
    workbook_bytes: int = 1 << 30
    archive_members: int = 1_000_000
    archive_depth: int = 4
    documents: int = 20_000_000
    blank_rows: int = 2_000_000
    document_characters: int = 20_000_000
    columns: int = 2_000
    json_depth: int = 32
    id_characters: int = 500

    def for_upload(self, size: int) -> Self:
        """The limits for an upload of this many bytes."""
        return replace(
            self, unpacked_bytes=min(self.unpacked_bytes, max(self.expansion * size, self.free_bytes))
        )

    def check(self, limit: str, amount: int, what: object) -> None:
        """Refuses an amount above the named limit."""
        if amount > getattr(self, limit):
            unit, remedy = _WORDING[limit]
            raise InputError(f"The limit of {getattr(self, limit):,} {unit} is exceeded by {what}. {remedy}.")


_WORDING = {
    "unpacked_bytes": ("bytes when unpacked", "Split it, or upload it without compression"),
    "blank_rows": ("blank rows in a run", "Remove them"),
    "workbook_bytes": ("bytes in an unpacked workbook", "Save it as CSV"),
    "archive_members": ("files in archives", "Put the documents in one CSV or JSON Lines file"),
    "archive_depth": ("layers of archives and compression", "Unpack it first"),
    "documents": ("documents", "Split it into several corpora"),
    "document_characters": ("characters in a document", "Split it, or look for a quote that is never closed"),
    "columns": ("columns", "Remove those that you don't need"),
    "json_depth": ("levels of nesting", "Flatten it"),
    "id_characters": ("characters in an id", "Shorten it, or set id_column=none"),
}
