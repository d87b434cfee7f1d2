"""What a model says of its topics, of stored documents and of new texts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, cast

from . import export_files
from .answer_tables import (
    ResultRows,
    ResultTable,
    document_rows,
    impact_rows,
    mention_rows,
    rows_of_fields,
    segment_rows,
    sentiment_rows,
    stored_mention_rows,
    tag_rows,
    theta_rows,
    topic_rows,
    trend_rows,
)
from .base_client import BaseClient
from .connection import PAGE_ITEMS, Json, path_of
from .corpus import Corpus, open_corpus
from .display import ColouredTexts
from .errors import ContopicError, ServiceError
from .progress import progress_bar
from .user_data import (
    FilePath,
    TextsToTag,
    batches,
    index_of,
    is_pandas,
    numbered_documents,
    text_of,
    texts_of_frame,
)

# Nobody could act on a complaint about a topic with one of these findings.
NO_SUBJECT_FINDINGS = "background", "incoherent", "language"


class FilterKeywords(TypedDict, total=False):
    """The documents of `corpus`, by default the model's own, that pass all the other filters."""

    corpus: Corpus
    topic: int | Literal["none"]
    min_share: float
    no_topic_reason: Literal["no_answer", "no_words", "unlike_every_topic"]
    mentions: int
    sentiment: Literal["positive", "negative", "neutral"]
    date_from: date | str
    date_to: date | str
    meta: Mapping[str, Any]
    contains: str | Sequence[str]


def filter_query(filters: FilterKeywords) -> Json:
    """The filters as query parameters. A misspelt one is refused before any corpus is tagged for it."""
    if unknown := sorted(filters.keys() - FilterKeywords.__optional_keys__):
        raise TypeError(
            f"There is no filter {unknown[0]!r}. Use {', '.join(FilterKeywords.__annotations__)}."
        )
    query: Json = {name: value for name, value in filters.items() if name != "corpus"}
    if "topic" in query and query["topic"] is None:
        query["topic"] = "none"
    for name in ("date_from", "date_to"):
        if isinstance(day := query.get(name), date):
            query[name] = day.isoformat()[:10]
    query["meta"] = [
        f"{field}={str(value).lower() if isinstance(value, bool) else value}"
        for field, choice in filters.get("meta", {}).items()
        for value in (choice if isinstance(choice, list | tuple | set) else [choice])
    ]
    return query


class ModelReader:
    """The part of `Model` that only reads. `info` is the service's description, with options and figures."""

    def __init__(self, client: BaseClient, info: Json) -> None:
        self._client, self.info = client, info
        self.id: str = info["id"]
        self.path = path_of("models", self.id)

    @cached_property
    def corpus(self) -> Corpus:
        """The corpus that it was trained on."""
        if self.info["corpus_id"] is None:
            raise ContopicError("An imported model has no documents of its own. Give texts, or a corpus.")
        return open_corpus(self._client, self.info["corpus_id"])

    @property
    def labels(self) -> list[str]:
        """Each topic's label, by index."""
        return [topic["label"] for topic in self.get("topics", words=0)["items"]]

    def get(self, resource: str, /, **query: Any) -> Any:
        """The JSON of any request under the model's path, such as `quality` or `words/bank`."""
        return self._client.request("GET", f"{self.path}/{resource}", **query)

    def topics(self, words: int = 10) -> ResultTable:
        """A row for each topic, the largest first: its label, documents, size, words and description."""
        return self._client.table(topic_rows(self.live_topics(words)))

    def findings(self) -> ResultTable:
        """A row for each fault that the quality report finds, with the `edit` that would fix it."""
        return self._client.table(
            rows_of_fields(self._findings(), ["topic", "label", "kind", "message", "edit"])
        )

    def documents(self, texts: "TextsToTag | None" = None, **filters: Unpack[FilterKeywords]) -> ResultTable:
        """The topic and the `fit` of each stored document, or of each of these texts."""
        if texts is None:
            corpus, results = self._stored_results(filters)
            return corpus.table(document_rows(results, self.labels, ["snippet"]))
        return self._table_for_texts(
            texts, document_rows(self._results_for_texts("theta", texts, filters), self.labels)
        )

    def theta(self, texts: "TextsToTag | None" = None, **filters: Unpack[FilterKeywords]) -> ResultTable:
        """θ of each stored document, or of each of these texts, with a column for each topic's index."""
        if texts is None:
            corpus, results = self._stored_results(filters)
            return corpus.table(theta_rows(results, len(self.labels)))
        return self._table_for_texts(
            texts,
            theta_rows(self._results_for_texts("theta", texts, filters), len(self.labels)),
        )

    def tags(self, texts: TextsToTag, top: int = 1) -> ResultTable:
        """A row for each known token of these texts and each of its `top` topics, with p(t|i)."""
        return self._table_for_texts(
            texts, tag_rows(self._results_for_texts("tag", texts, top=top), self.labels)
        )

    def mentions(self, texts: "TextsToTag | None" = None, **filters: Unpack[FilterKeywords]) -> ResultTable:
        """A row for each mention in the stored documents or in these texts: its topic, sentiment and text."""
        if texts is not None:
            return self._table_for_texts(
                texts, mention_rows(self._results_for_texts("theta", texts, filters), self.labels)
            )
        corpus, query = self._select(filters)
        found = self._client.connection.every(f"{self.path}/mentions", **query)
        return corpus.table(stored_mention_rows(found, self.labels))

    def segments(self, texts: TextsToTag, **options: Any) -> ResultTable:
        """A row for each span of these texts that keeps to one topic."""
        return self._table_for_texts(
            texts, segment_rows(self._results_for_texts("segments", texts, **options))
        )

    def highlight(self, texts: TextsToTag) -> ColouredTexts:
        """These texts, to be shown with each word in its topic's colour."""
        return ColouredTexts(list(self._results_for_texts("tag", texts, top=1)), self.labels)

    def results(
        self, request: Literal["tag", "theta", "segments"], documents: Iterable[Json], **options: Any
    ) -> Iterator[Json]:
        """The service's own result for each of any number of documents, with its `text` added."""
        for batch in batches(documents):
            for document, result in zip(batch, self._results_of_batch(request, batch, options), strict=True):
                yield result | {"text": text_of(document)}

    def _results_of_batch(self, request: str, batch: list[Json], options: Json) -> list[Json]:
        """A batch that is too much work, which depends on the model and the script, is sent in halves."""
        body = {"documents": batch, **options}
        try:
            return self._client.request("POST", f"{self.path}/{request}", body)["results"]
        except ServiceError as error:
            if error.status != 413 or len(batch) == 1:
                raise
        halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
        return [result for half in halves for result in self._results_of_batch(request, half, options)]

    def search(self, text: str, limit: int = 10, **filters: Unpack[FilterKeywords]) -> ResultTable:
        """The stored documents that are closest to a text in words, topics and meaning, the best first."""
        corpus, query = self._select(filters)
        found = self._client.request("POST", f"{self.path}/similar", {"text": text, "limit": limit}, **query)
        return corpus.table(document_rows(found["items"], self.labels, ["score", "snippet"]))

    def examples(self, index: int, limit: int = 10, **filters: Unpack[FilterKeywords]) -> ResultTable:
        """The best documents of the topic with this index."""
        corpus, query = self._select(filters)
        found = self.get(f"topics/{index}/documents", limit=limit, **query)
        return corpus.table(document_rows(found["items"], self.labels, ["snippet"]))

    def quotes(self, index: int, limit: int = 5, **filters: Unpack[FilterKeywords]) -> list[str]:
        """The best mentions of the topic with this index. With `sentiment="negative"`, its complaints."""
        _, query = self._select(filters)
        return [
            passage["text"] for passage in self.get(f"topics/{index}/passages", limit=limit, **query)["items"]
        ]

    def sentiment(self, field: str | None = None, **filters: Unpack[FilterKeywords]) -> ResultTable:
        """The documents that mention, praise and fault each topic, the most faulted first.

        Given a `field` such as a rating, also what a complaint costs and praise gains, the costliest first.
        Topics with no subject of their own come last.
        """
        _, query = self._select(filters)
        impact = self.get("impact", field=field, kind="numeric", **query) if field else None
        topics, findings = self.live_topics(words=0), self._findings() if self.info["verdict"] else []
        vague = {each["topic"] for each in findings if each["kind"] in NO_SUBJECT_FINDINGS}
        vague |= {topic["index"] for topic in topics if topic["general"]}
        return self._client.table(sentiment_rows(self.get("sentiment", **query), topics, vague, impact))

    def impact(
        self,
        field: str,
        kind: Literal["numeric", "categorical"] | None = None,
        **filters: Unpack[FilterKeywords],
    ) -> ResultTable:
        """How each topic's documents differ from all: in a number's mean, or in a category's shares."""
        _, query = self._select(filters)
        return self._client.table(impact_rows(self.get("impact", field=field, kind=kind, **query)))

    def trends(self, period: str | None = None, **filters: Unpack[FilterKeywords]) -> ResultTable:
        """Each topic's share in each `day`, `week`, `month`, `quarter`, `year` or `decade`."""
        _, query = self._select(filters)
        live = sorted(topic["index"] for topic in self.live_topics(words=0))
        return self._client.table(trend_rows(self.get("trends", period=period, **query), live))

    def alerts(self, period: str = "week", **filters: Unpack[FilterKeywords]) -> ResultTable:
        """What has changed in the latest period: mentions, complaints, ratings, and what fits no topic."""
        _, query = self._select(filters)
        columns = ["kind", "topic", "field", "direction", "documents", "value", "expected", "message"]
        return self._client.table(
            rows_of_fields(self.get("alerts", period=period, **query)["items"], columns)
        )

    def pages_since(
        self, cursor: str | None = None, **filters: Unpack[FilterKeywords]
    ) -> Iterator[tuple[list[Json], str]]:
        """The stored results that have come since a cursor, in pages, each with the cursor to keep."""
        _, query = self._select(filters)
        while True:
            page = self.get("documents", limit=PAGE_ITEMS, after=cursor, **query)
            yield page["items"], page["cursor"]
            if not (cursor := page["next"]):
                return

    def hierarchy(self, themes: int | None = None) -> ResultTable:
        """The topics in this many labelled groups, the largest first."""
        nodes = self.get("hierarchy", themes=themes)["themes"]
        return self._client.table(rows_of_fields(nodes, ["label", "share", "topics", "size"]))

    def report(self, file: FilePath, fields: Iterable[str] = (), **filters: Unpack[FilterKeywords]) -> Path:
        """Save one HTML page to hand on. It reports on these metadata fields, or on the likeliest few."""
        return self.export(
            "report", file, field=[fields] if isinstance(fields, str) else [*fields], **filters
        )

    def export(self, what: export_files.ExportKind, file: FilePath, **query: Any) -> Path:
        """Save results, or the model itself, in the format of the file's extension.

        The keywords are filters, and options of the request such as `names=True`.
        """
        target = Path(file).expanduser()
        export_files.check_writable(target)
        with self.download(what, export_files.format_of(what, target), **query) as pieces:
            export_files.save(pieces, target)
        return target

    def download(
        self, what: export_files.ExportKind, format: str | None = None, **query: Any
    ) -> AbstractContextManager[Iterator[bytes]]:
        """An export's bytes, in pieces."""
        if filters := {name: query.pop(name) for name in FilterKeywords.__annotations__ if name in query}:
            query |= self._select(cast(FilterKeywords, filters))[1]
        table = export_files.WITH_NAMES.get(what, what)
        if table != what and query.get("names") is None:
            query["names"] = True
        resource = table if table == "phi" else f"exports/{table}"
        return self._client.connection.download(f"{self.path}/{resource}", format=format, **query)

    def live_topics(self, words: int) -> list[Json]:
        """The service's own description of each topic that is not retired, the largest first."""
        topics = [topic for topic in self.get("topics", words=words)["items"] if not topic["retired"]]
        return sorted(topics, key=lambda topic: (-topic["size"], -topic["share"]))

    def _findings(self) -> list[Json]:
        labels, topics = self.labels, self.get("quality")["topics"]
        return [
            {"topic": topic["index"], "label": labels[topic["index"]], "edit": None} | finding
            for topic in topics
            for finding in topic["findings"]
        ]

    def _select(self, filters: FilterKeywords) -> tuple[Corpus, Json]:
        """The corpus and the query of these filters. Another corpus is tagged first, if it is not yet."""
        query, corpus = filter_query(filters), filters.get("corpus") or self.corpus
        if corpus.id != self.info["corpus_id"]:
            self._ensure_tagged(corpus)
        return corpus, query | {"corpus_id": corpus.id}

    def _ensure_tagged(self, corpus: Corpus) -> None:
        """Wait until this model has tagged the corpus, and order that first if nobody has."""
        client, path = self._client, f"{self.path}/taggings"
        for tagging in client.connection.every(path):
            if tagging["corpus_id"] == corpus.id and tagging["status"] not in ("failed", "cancelled"):
                if tagging["status"] != "succeeded":
                    client.wait(tagging["job_id"])
                return
        client.wait(client.request("POST", path, {"corpus_id": corpus.id})["job_id"])

    def _stored_results(self, filters: FilterKeywords) -> tuple[Corpus, Iterator[Json]]:
        corpus, query = self._select(filters)
        return corpus, self._client.connection.every(f"{self.path}/documents", **query)

    def _results_for_texts(
        self, request: Any, texts: TextsToTag, filters: FilterKeywords | None = None, **options: Any
    ) -> Iterator[Json]:
        if filters:
            raise TypeError("Filters choose among stored documents. Give either texts or filters.")
        if is_pandas(texts, "DataFrame"):
            texts = texts_of_frame(texts, self.corpus.info["read_as"] if self.info["corpus_id"] else {})
        documents = list(numbered_documents(texts))
        with progress_bar(self._client.progress) as bar:
            for result in self.results(request, documents, **options):
                bar.update("tagging", result["id"] + 1, len(documents))
                yield result

    def _table_for_texts(self, texts: TextsToTag, rows: ResultRows) -> ResultTable:
        if not self._client.frames:
            return rows.as_dicts()
        frame, index = rows.as_frame(), index_of(texts)
        return frame.rename_axis(None) if index is None else frame.set_axis(index.take(list(frame.index)))
