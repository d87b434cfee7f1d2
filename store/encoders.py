"""Encoders' files in the database, so that no replica and no restored backup needs the model hub."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from store.database import reading, writing
from store.folders import DraftFolder, Folder
from store.products import adopt
from store.tables.models import EncoderRow


def stored_digest(name: str) -> str | None:
    """The digest of the encoder that was last stored under this name."""
    with reading() as session:
        return session.scalar(
            select(EncoderRow.id).filter_by(name=name).order_by(EncoderRow.job_id.desc()).limit(1)
        )


def read_encoder(digest: str, names: Iterable[str]) -> dict[str, bytes] | None:
    """These files of the encoder, if it is stored."""
    with reading() as session:
        row = session.get(EncoderRow, digest) if digest.isalnum() else None
    return (
        None
        if row is None
        else {name: b"".join(Folder(row.folder).stream(name, cached=False)) for name in names}
    )


def keep_encoder(name: str, digest: str, files: Mapping[str, bytes]) -> None:
    """Store the files, unless they are there already."""
    if read_encoder(digest, []) is None:
        folder = DraftFolder.create()
        for file, content in files.items():
            folder.write(file, [content])
        # If another process stored them meanwhile, this folder is collected as abandoned.
        with suppress(IntegrityError), writing() as session:
            adopt(session, EncoderRow(id=digest, name=name), "import", folder)
