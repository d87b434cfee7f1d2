"""A corpus on the service, and uploading one."""

import json
from collections.abc import Mapping
from typing import Any

from .answer_tables import ResultRows, ResultTable
from .base_client import BaseClient
from .connection import Json, path_of
from .errors import ContopicError
from .user_data import INDEX_COLUMN, READ_OPTIONS, UploadData, pack_upload


class Corpus:
    """Uploaded documents. `info` is the service's description, with `read_as` and `warnings`."""

    def __init__(self, client: BaseClient, info: Json) -> None:
        self._client, self.info = client, info
        self.id: str = info["id"]
        self.path = path_of("corpora", self.id)

    def __repr__(self) -> str:
        return f"<Corpus {self.id}: {self.summary}>"

    @property
    def summary(self) -> str:
        """Its size, and how it was read."""
        if self.info["status"] != "succeeded":
            return str(self.info["status"])
        read_as, roles = self.info["read_as"], ("text_column", "title_column", "id_column", "date_column")
        choices = ", ".join(f"{name}={read_as[name]}" for name in ("format", *roles) if read_as[name])
        return f"{self.info['documents']:,} documents ({choices})"

    @property
    def column_types(self) -> dict[str, Json]:
        """Each metadata column's `kind`, and the convention by which its cells are read."""
        return (self.info["read_as"] or {}).get("column_types", {})

    def correct_columns(self, column_types: Mapping[str, str | Json]) -> None:
        """Give columns another kind or type, as in `{"shop": "category"}`. Answers use it at once."""
        self.info = self._client.request("PATCH", self.path, {"column_types": dict(column_types)})

    def read_again(self, **options: Any) -> "Corpus":
        """A new corpus from the same upload, with these read options changed."""
        client = self._client
        accepted = client.request("POST", f"{self.path}/readings", self.info["options"] | options)
        if self.id in client.frame_indexes and "id_column" not in options:
            client.frame_indexes[accepted["id"]] = client.frame_indexes[self.id]
        return Corpus(client, client.finish("corpora", accepted))

    def delete(self) -> None:
        """Delete it. Its models must be deleted first."""
        self._client.request("DELETE", self.path)
        self._client.frame_indexes.pop(self.id, None)

    def table(self, rows: ResultRows) -> ResultTable:
        """Rows about its documents, under the ids or the index that they were uploaded with."""
        read_as = self.info["read_as"]
        if read_as["integer_ids"] or not read_as["id_column"]:  # The service keeps all ids as text.
            rows = ResultRows(rows.columns, ([int(id), *rest] for id, *rest in rows.values))
        if not self._client.frames:
            return rows.as_dicts()
        frame = rows.as_frame()
        if frame_index := self._client.frame_indexes.get(self.id):
            return frame.set_axis(frame_index.of(frame.index))
        name = read_as["id_column"] or "id"
        return frame.rename_axis(None if name.rstrip("_") == INDEX_COLUMN else name)


def open_corpus(client: BaseClient, id: str) -> Corpus:
    """The stored corpus with this id."""
    return Corpus(client, client.request("GET", path_of("corpora", id)))


def upload_corpus(client: BaseClient, data: "UploadData | Corpus", /, **options: Any) -> Corpus:
    """Upload the data and wait until it is read, as `Client.upload` describes."""
    if unknown := sorted(options.keys() - READ_OPTIONS):
        raise ContopicError(f"There is no read option {unknown[0]!r}. Use {', '.join(READ_OPTIONS)}.")
    if isinstance(data, Corpus):
        return data.read_again(**options) if options else data
    with pack_upload(data, options) as upload:
        files = [("file", file) for file in upload.files]
        types = upload.options.get("column_types")
        query = upload.options | ({"column_types": json.dumps(types)} if isinstance(types, dict) else {})
        accepted = client.send_upload("/v1/corpora", query, files=files)
    if upload.frame_index:
        client.frame_indexes[accepted["id"]] = upload.frame_index
    return Corpus(client, client.finish("corpora", accepted))
