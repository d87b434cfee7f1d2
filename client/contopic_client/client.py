"""The client of one service, which uploads, trains, and opens what the service has stored."""

from pathlib import Path
from typing import Any

from .base_client import BaseClient
from .connection import path_of
from .corpus import Corpus, open_corpus, upload_corpus
from .errors import ContopicError
from .model import Discovery, Model, open_model, train_model
from .user_data import FilePath, UploadData


class Client(BaseClient):
    """A client of the service at `url`. By default that and the key are CONTOPIC_URL and CONTOPIC_KEY.

    Tables are DataFrames where pandas is installed, and otherwise lists of dicts; `frames` settles which.
    A request that fails temporarily is repeated up to `retries` times.
    """

    def upload(self, data: "UploadData | Corpus", /, **options: Any) -> Corpus:
        """A corpus from a DataFrame, a Series, a list of texts or records, a file, or a list of `Path`s.

        The options, such as `text_column`, override how it is read. A `Corpus` is not uploaded again.
        """
        return upload_corpus(self, data, **options)

    def train(
        self,
        data: "UploadData | Corpus",
        /,
        topics: int | None = None,
        *,
        alias: str | None = None,
        **options: Any,
    ) -> Model:
        """A model of anything that `upload` takes. The options are those of reading and of training.

        If `alias` stands for a model already, the new one replaces that, and keeps its indexes and names.
        """
        return train_model(self, data, topics, alias=alias, **options)

    def model(self, name: str | None = None) -> Model:
        """The model with this id or alias, or else the newest that is trained."""
        if name is not None:
            return open_model(self, name)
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
        return self.model(self.send_upload("/v1/models/import", {}, content=content)["id"])

    def corpus(self, id: str) -> Corpus:
        """The corpus with this id."""
        return open_corpus(self, id)

    def corpora(self) -> list[Corpus]:
        """All corpora, the newest first."""
        return [Corpus(self, info) for info in self.connection.every("/v1/corpora")]

    def discovery(self, id: str) -> Discovery:
        """The discovery with this id."""
        return Discovery(self, self.request("GET", path_of("discoveries", id)))
