"""A corpus on the service, and uploading one."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from .answer_tables import ResultRows, ResultTable
from .base_client import BaseClient
from .connection import Json, path_of
from .errors import ContopicError, warn
from .user_data import INDEX_COLUMN, READ_OPTIONS, PackedUpload, UploadData, as_list, pack_upload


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

    def add(self, data: UploadData, /, **options: Any) -> Json:
        """Add what `Client.upload` takes, read as the corpus was. A known id replaces its document.

        Gives the numbers of documents `added`, `replaced` and `unchanged`.
        """
        _check_options(options)
        with pack_upload(data, options, joins=self.info["read_as"]) as upload:
            return self._changed_by(_send(self._client, f"{self.path}/documents", upload))

    def erase(
        self, ids: Iterable[str | int] | str | int | None = None, *, meta: Mapping[str, Any] | None = None
    ) -> Json:
        """Erase the documents with these ids, or with this metadata. Gives how many were `erased`."""
        listed = ids if ids is None else [ids] if isinstance(ids, str | int) else as_list(ids)
        request = {"ids": listed, "meta": None if meta is None else dict(meta)}
        return self._changed_by(self._client.request("POST", f"{self.path}/deletions", request))

    def _changed_by(self, accepted: Json) -> Json:
        """The result of a change, once its job has succeeded. Its warnings are issued here."""
        client = self._client
        client.wait(accepted["job_id"])
        result: Json = client.request("GET", path_of("jobs", accepted["job_id"]))["result"]
        self.refresh()
        for warning in result["warnings"]:
            warn(warning)
        return result

    def refresh(self) -> None:
        """Fetch `info` again, since documents may have come or gone."""
        self.info = self._client.request("GET", self.path)

    def delete(self) -> None:
        """Delete it. Its models must be deleted first."""
        self._client.request("DELETE", self.path)
        self._client.frame_indexes.pop(self.id, None)

    def table(self, rows: ResultRows) -> ResultTable:
        """Rows about its documents, under the ids or the index that they were uploaded with."""
        self.refresh()  # Documents that anybody has added may have ids of another kind.
        read_as = self.info["read_as"]
        if read_as["integer_ids"] or not read_as["id_column"]:  # The service keeps all ids as text.
            rows = ResultRows(rows.columns, ([int(id), *rest] for id, *rest in rows.values))
        if not self._client.frames:
            return rows.as_dicts()
        frame = rows.as_frame()
        if (frame_index := self._client.frame_indexes.get(self.id)) and frame_index.covers(frame.index):
            return frame.set_axis(frame_index.of(frame.index))
        name = read_as["id_column"] or "id"
        return frame.rename_axis(None if name.rstrip("_") == INDEX_COLUMN else name)


def open_corpus(client: BaseClient, id: str) -> Corpus:
    """The stored corpus with this id."""
    return Corpus(client, client.request("GET", path_of("corpora", id)))


def upload_corpus(client: BaseClient, data: "UploadData | Corpus", /, **options: Any) -> Corpus:
    """Upload the data and wait until it is read, as `Client.upload` describes."""
    _check_options(options)
    if isinstance(data, Corpus):
        return data.read_again(**options) if options else data
    with pack_upload(data, options) as upload:
        accepted = _send(client, "/v1/corpora", upload)
    if upload.frame_index:
        client.frame_indexes[accepted["id"]] = upload.frame_index
    return Corpus(client, client.finish("corpora", accepted))


def _check_options(options: Json) -> None:
    if unknown := sorted(options.keys() - READ_OPTIONS):
        raise ContopicError(f"There is no read option {unknown[0]!r}. Use {', '.join(READ_OPTIONS)}.")


def _send(client: BaseClient, path: str, upload: PackedUpload) -> Json:
    types = upload.options.get("column_types")
    query = upload.options | ({"column_types": json.dumps(types)} if isinstance(types, dict) else {})
    return client.send_upload(path, query, files=[("file", file) for file in upload.files])
