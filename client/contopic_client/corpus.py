"""A corpus on the service."""

from typing import TYPE_CHECKING, Any

from .connection import Json, path_of
from .tables import Rows, Table
from .uploads import INDEX_COLUMN

if TYPE_CHECKING:
    from .client import Client


class Corpus:
    """Uploaded documents. `info` is the service's description, with `read_as` and `warnings`."""

    def __init__(self, client: "Client", info: Json) -> None:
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

    def read_again(self, **options: Any) -> "Corpus":
        """A new corpus from the same upload, with these read options changed."""
        client = self._client
        accepted = client.request("POST", f"{self.path}/readings", self.info["options"] | options)
        if self.id in client.row_labels and "id_column" not in options:
            client.row_labels[accepted["id"]] = client.row_labels[self.id]
        return Corpus(client, client.finish("corpora", accepted))

    def delete(self) -> None:
        """Delete it. Its models must be deleted first."""
        self._client.request("DELETE", self.path)
        self._client.row_labels.pop(self.id, None)

    def table(self, rows: Rows) -> Table:
        """Rows about its documents, under the ids or the index that they were uploaded with."""
        read_as = self.info["read_as"]
        if read_as["integer_ids"] or not read_as["id_column"]:  # The service keeps all ids as text.
            rows = Rows(rows.columns, ([int(id), *rest] for id, *rest in rows.values))
        if not self._client.frames:
            return rows.as_dicts()
        frame = rows.as_frame()
        if labels := self._client.row_labels.get(self.id):
            return frame.set_axis(labels.of(frame.index))
        name = read_as["id_column"] or "id"
        return frame.rename_axis(None if name.rstrip("_") == INDEX_COLUMN else name)
