"""Encoders' files in the database, so that no replica and no restored backup needs the model hub."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from store.database import reading, writing
from store.folders import DraftFolder, Folder, MissingFile
from store.products import adopt
from store.tables.models import EncoderRow


def stored_digests(name: str | None = None) -> list[str]:
    """The digests of all stored encoders, or of those with this name, the latest first."""
    query = select(EncoderRow.id).order_by(EncoderRow.job_id.desc())
    with reading() as session:
        return list(session.scalars(query if name is None else query.filter_by(name=name)))


def open_encoder(digest: str) -> Callable[[str], bytes | None] | None:
    """If the encoder is stored, a function that gives its file of some name, or None if it has none."""
    with reading() as session:
        row = session.get(EncoderRow, digest) if digest.isalnum() else None
    if row is None:
        return None
    folder = Folder(row.folder)

    def read(name: str) -> bytes | None:
        try:
            return b"".join(folder.stream(name, cached=False))
        except MissingFile:
            return None

    return read


def keep_encoder(name: str, digest: str, files: Mapping[str, bytes]) -> None:
    """Store the files, unless they are there already."""
    if open_encoder(digest) is None:
        folder = DraftFolder.create()
        for file, content in files.items():
            folder.write(file, [content])
        # If another process stored them meanwhile, this folder is collected as abandoned.
        with suppress(IntegrityError), writing() as session:
            adopt(session, EncoderRow(id=digest, name=name), "import", folder)
