"""The way in: a client of one service."""

import os
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from .connection import Connection, Json, path_of
from .corpus import Corpus
from .discovery import Discovery
from .errors import ContopicError, ServiceError, warn
from .model import Model
from .progress import follow, progress_bar
from .tables import Rows, Table
from .uploads import READ_OPTIONS, Data, FilePath, RowLabels, packed

DEFAULT_URL = "http://127.0.0.1:8000"


class Client:
    """A client of the service at `url`. By default that and the key are CONTOPIC_URL and CONTOPIC_KEY.

    Tables are DataFrames where pandas is installed, and otherwise lists of dicts; `frames` settles which.
    A request that fails for a passing reason is repeated up to `retries` times.
    """

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        progress: bool = True,
        frames: bool | None = None,
        retries: int = 7,
    ) -> None:
        self.key = key or os.environ.get("CONTOPIC_KEY")
        self.connection = Connection(url or os.environ.get("CONTOPIC_URL") or DEFAULT_URL, self.key, retries)
        self.url, self.progress = self.connection.url, progress
        self.frames = find_spec("pandas") is not None if frames is None else frames
        self.row_labels: dict[str, RowLabels] = {}  # of the uploaded DataFrames, by corpus

    def __repr__(self) -> str:
        return f"<Client of {self.url}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connection."""
        self.connection.close()

    def request(self, method: str, path: str, body: Json | None = None, /, **query: Any) -> Any:
        """The JSON answer to any request of the API, such as `GET /v1/jobs`."""
        return self.connection.request(method, path, body, **query)

    def upload(self, data: "Data | Corpus", /, **options: Any) -> Corpus:
        """A corpus from a DataFrame, a Series, a list of texts or records, a file, or a list of `Path`s.

        The options, such as `text_column`, override how it is read. A corpus stays what it is.
        """
        if unknown := sorted(options.keys() - READ_OPTIONS):
            raise ContopicError(f"There is no read option {unknown[0]!r}. Use {', '.join(READ_OPTIONS)}.")
        if isinstance(data, Corpus):
            return data.read_again(**options) if options else data
        with packed(data, options) as parcel:
            accepted = self._send("/v1/corpora", parcel.options, files=[("file", it) for it in parcel.files])
        if parcel.labels:
            self.row_labels[accepted["id"]] = parcel.labels
        return Corpus(self, self.finish("corpora", accepted))

    def train(
        self, data: "Data | Corpus", /, topics: int | None = None, *, alias: str | None = None, **options: Any
    ) -> Model:
        """A model of anything that `upload` takes. The options are those of reading and of training.

        If `alias` stands for a model already, the new one replaces that, and keeps its indexes and names.
        """
        defaults: Json = {"topics": topics, "name": alias}
        if alias and (current := self._aliased(alias)):
            defaults["name"] = current.name
            defaults["replaces"] = None if options.get("continue_from") else current.id
        corpus = self.upload(data, **{name: options.pop(name) for name in READ_OPTIONS if name in options})
        request = defaults | options | {"corpus_id": corpus.id}
        model = Model(self, self.finish("models", self.request("POST", "/v1/models", request)))
        if alias:
            model.set_alias(alias)
        return model

    def model(self, name: str | None = None) -> Model:
        """The model with this id or alias, or else the newest that is trained."""
        if name is not None:
            return Model(self, self.request("GET", path_of("models", name)))
        for info in self.connection.every("/v1/models", limit=20):
            if info["status"] == "succeeded":
                return Model(self, info)
        raise ContopicError("There is no trained model yet. Train one first.")

    def models(self, corpus: Corpus | None = None) -> list[Model]:
        """All models, or those of one corpus, the newest first."""
        found = self.connection.every("/v1/models", corpus_id=corpus and corpus.id)
        return [Model(self, info) for info in found]

    def import_model(self, file: FilePath) -> Model:
        """The model in a file that `Model.export("model", file)` has written."""
        content = Path(file).expanduser().read_bytes()
        return self.model(self._send("/v1/models/import", {}, content=content)["id"])

    def corpus(self, id: str) -> Corpus:
        """The corpus with this id."""
        return Corpus(self, self.request("GET", path_of("corpora", id)))

    def corpora(self) -> list[Corpus]:
        """All corpora, the newest first."""
        return [Corpus(self, info) for info in self.connection.every("/v1/corpora")]

    def discovery(self, id: str) -> Discovery:
        """The discovery with this id."""
        return Discovery(self, self.request("GET", path_of("discoveries", id)))

    def wait(self, job_id: str) -> None:
        """Wait until a job has succeeded, or raise `JobError`. An interrupt cancels it."""
        with progress_bar(self.progress) as bar:
            follow(self.connection, job_id, bar)

    def finish(self, collection: str, accepted: Json) -> Json:
        """What a creating request has ordered, once its job has made it. Its warnings are passed on."""
        self.wait(accepted["job_id"])
        made: Json = self.request("GET", path_of(collection, accepted["id"]))
        for warning in made.get("warnings", []):
            warn(warning)
        return made

    def table(self, rows: Rows) -> Table:
        """Rows as this client gives them."""
        return rows.as_frame() if self.frames else rows.as_dicts()

    def _aliased(self, alias: str) -> Model | None:
        try:
            return self.model(self.request("GET", path_of("aliases", alias))["model_id"])
        except ServiceError as error:
            if error.status != 404:
                raise
            return None

    def _send(self, path: str, query: Json, **body: Any) -> Json:
        with progress_bar(self.progress) as bar:
            return dict(self.connection.upload(path, query, partial(bar.update, "uploading"), **body))
