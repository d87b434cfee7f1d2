"""What a model says of its topics, of stored documents and of new texts."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack, cast

from . import downloads, tables
from .connection import Json, path_of
from .corpus import Corpus
from .display import ColouredTexts
from .errors import ContopicError
from .filters import Among, filter_query
from .progress import progress_bar
from .tables import Rows, Table
from .texts import Texts, batches, column_of, index_of, numbered, text_of
from .uploads import FilePath
from .values import is_pandas

if TYPE_CHECKING:
    from .client import Client


class ModelReader:
    """The part of `Model` that only reads. `info` is the service's description, with options and figures."""

    def __init__(self, client: "Client", info: Json) -> None:
        self._client, self.info = client, info
        self.id: str = info["id"]
        self.path = path_of("models", self.id)

    @cached_property
    def corpus(self) -> Corpus:
        """The corpus that it was trained on."""
        if self.info["corpus_id"] is None:
            raise ContopicError("An imported model has no documents of its own. Give texts, or a corpus.")
        return self._client.corpus(self.info["corpus_id"])

    @property
    def labels(self) -> list[str]:
        """Each topic's label, by index."""
        return [topic["label"] for topic in self.get("topics", words=0)["items"]]

    def get(self, resource: str, /, **query: Any) -> Any:
        """The JSON of any request under the model's path, such as `quality` or `words/bank`."""
        return self._client.request("GET", f"{self.path}/{resource}", **query)

    def topics(self, words: int = 10) -> Table:
        """A row for each topic, the largest first: its label, documents, share and best words."""
        return self._client.table(tables.topic_rows(self.live_topics(words)))

    def findings(self) -> Table:
        """A row for each fault that the quality report finds, with the `edit` that would fix it."""
        return self._client.table(
            tables.picked(self._findings(), ["topic", "label", "kind", "message", "edit"])
        )

    def documents(self, texts: "Texts | None" = None, **among: Unpack[Among]) -> Table:
        """The topic and the `fit` of each stored document, or of each of these texts."""
        if texts is None:
            corpus, results = self._stored(among)
            return corpus.table(tables.document_rows(results, self.labels, ["snippet"]))
        return self._of_texts(texts, tables.document_rows(self._new("theta", texts, among), self.labels))

    def theta(self, texts: "Texts | None" = None, **among: Unpack[Among]) -> Table:
        """θ of each stored document, or of each of these texts, with a column for each topic's index."""
        if texts is None:
            corpus, results = self._stored(among)
            return corpus.table(tables.theta_rows(results, len(self.labels)))
        return self._of_texts(texts, tables.theta_rows(self._new("theta", texts, among), len(self.labels)))

    def tags(self, texts: Texts, top: int = 1) -> Table:
        """A row for each known token of these texts and each of its `top` topics, with p(t|i)."""
        return self._of_texts(texts, tables.tag_rows(self._new("tag", texts, top=top), self.labels))

    def segments(self, texts: Texts, **options: Any) -> Table:
        """A row for each span of these texts that keeps to one topic."""
        return self._of_texts(texts, tables.segment_rows(self._new("segments", texts, **options)))

    def highlight(self, texts: Texts) -> ColouredTexts:
        """These texts, to be shown with each word in its topic's colour."""
        return ColouredTexts(list(self._new("tag", texts, top=1)), self.labels)

    def results(
        self, request: Literal["tag", "theta", "segments"], documents: Iterable[Json], **options: Any
    ) -> Iterator[Json]:
        """The service's own result for each of any number of documents, with its `text` added."""
        for batch in batches(documents):
            answer = self._client.request("POST", f"{self.path}/{request}", {"documents": batch, **options})
            for document, result in zip(batch, answer["results"], strict=True):
                yield result | {"text": text_of(document)}

    def search(self, text: str, limit: int = 10, **among: Unpack[Among]) -> Table:
        """The stored documents that are closest to a text in words, topics and meaning, the best first."""
        corpus, query = self._select(among)
        found = self._client.request("POST", f"{self.path}/similar", {"text": text, "limit": limit}, **query)
        return corpus.table(tables.document_rows(found["items"], self.labels, ["score", "snippet"]))

    def examples(self, index: int, limit: int = 10, **among: Unpack[Among]) -> Table:
        """The best documents of the topic with this index."""
        corpus, query = self._select(among)
        found = self.get(f"topics/{index}/documents", limit=limit, **query)
        return corpus.table(tables.document_rows(found["items"], self.labels, ["snippet"]))

    def impact(
        self, field: str, kind: Literal["numeric", "categorical"] | None = None, **among: Unpack[Among]
    ) -> Table:
        """How each topic's documents differ from all: in a number's mean, or in a category's shares."""
        _, query = self._select(among)
        return self._client.table(tables.impact_rows(self.get("impact", field=field, kind=kind, **query)))

    def trends(self, period: str | None = None, **among: Unpack[Among]) -> Table:
        """Each topic's share in each `day`, `week`, `month`, `quarter`, `year` or `decade`."""
        _, query = self._select(among)
        live = sorted(topic["index"] for topic in self.live_topics(words=0))
        return self._client.table(tables.trend_rows(self.get("trends", period=period, **query), live))

    def hierarchy(self, themes: int | None = None) -> Table:
        """The topics in this many labelled groups, the largest first."""
        nodes = self.get("hierarchy", themes=themes)["themes"]
        return self._client.table(tables.picked(nodes, ["label", "share", "topics"]))

    def report(self, file: FilePath, fields: Iterable[str] = (), **among: Unpack[Among]) -> Path:
        """Save one HTML page to hand on. It reports on these metadata fields, or on the likeliest few."""
        return self.export("report", file, field=[fields] if isinstance(fields, str) else [*fields], **among)

    def export(self, what: downloads.Export, file: FilePath, **query: Any) -> Path:
        """Save results, or the model itself, in the format of the file's extension.

        The keywords are filters, and options of the request such as `names=True`.
        """
        target = Path(file).expanduser()
        downloads.check_writable(target)
        with self.download(what, downloads.format_of(what, target), **query) as pieces:
            downloads.save(pieces, target)
        return target

    def download(
        self, what: downloads.Export, format: str | None = None, **query: Any
    ) -> AbstractContextManager[Iterator[bytes]]:
        """An export's bytes, in pieces."""
        if among := {name: query.pop(name) for name in Among.__annotations__ if name in query}:
            query |= self._select(cast(Among, among))[1]
        resource = what if what == "phi" else f"exports/{what}"
        return self._client.connection.download(f"{self.path}/{resource}", format=format, **query)

    def live_topics(self, words: int) -> list[Json]:
        """The service's own description of each topic that is not retired, the largest first."""
        topics = [topic for topic in self.get("topics", words=words)["items"] if not topic["retired"]]
        return sorted(topics, key=lambda topic: -topic["share"])

    def _findings(self) -> list[Json]:
        labels, topics = self.labels, self.get("quality")["topics"]
        return [
            {"topic": topic["index"], "label": labels[topic["index"]], "edit": None} | finding
            for topic in topics
            for finding in topic["findings"]
        ]

    def _select(self, among: Among) -> tuple[Corpus, Json]:
        """The corpus and the query of these filters. Another corpus is tagged first, if it is not yet."""
        query, corpus = filter_query(among), among.get("corpus") or self.corpus
        if corpus.id != self.info["corpus_id"]:
            client, path = self._client, f"{self.path}/taggings"
            usable = (
                it for it in client.connection.every(path) if it["status"] not in ("failed", "cancelled")
            )
            tagging = next((it for it in usable if it["corpus_id"] == corpus.id), None)
            if tagging is None or tagging["status"] != "succeeded":
                client.wait((tagging or client.request("POST", path, {"corpus_id": corpus.id}))["job_id"])
        return corpus, query | {"corpus_id": corpus.id}

    def _stored(self, among: Among) -> tuple[Corpus, Iterator[Json]]:
        corpus, query = self._select(among)
        return corpus, self._client.connection.every(f"{self.path}/documents", **query)

    def _new(self, request: Any, texts: Texts, among: Among | None = None, **options: Any) -> Iterator[Json]:
        if among:
            raise TypeError("Filters choose among stored documents. Give either texts or filters.")
        if is_pandas(texts, "DataFrame"):
            texts = column_of(texts, self.corpus.info["read_as"] if self.info["corpus_id"] else {})
        documents = list(numbered(texts))
        with progress_bar(self._client.progress) as bar:
            for result in self.results(request, documents, **options):
                bar.update("tagging", result["id"] + 1, len(documents))
                yield result

    def _of_texts(self, texts: Texts, rows: Rows) -> Table:
        if not self._client.frames:
            return rows.as_dicts()
        frame, index = rows.as_frame(), index_of(texts)
        return frame.rename_axis(None) if index is None else frame.set_axis(index.take(list(frame.index)))
