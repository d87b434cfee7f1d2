"""A model on the service, and the ways to a new one: training, editing, and adopting discovered themes."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, Literal

from .answer_tables import ResultTable, rows_of_fields
from .base_client import BaseClient
from .connection import Json, path_of
from .corpus import Corpus, upload_corpus
from .display import topic_table
from .errors import ContopicError, ServiceError
from .model_reader import ModelReader
from .user_data import READ_OPTIONS, UploadData, is_pandas

DISPLAYED_WORDS = 8

NO_TOPIC_REASONS = {
    "no_answer": "with no answer",
    "no_words": "with no words to go by",
    "unlike_every_topic": "unlike every topic",
}


class Model(ModelReader):
    """A topic model. An edit gives a new one and leaves this one as it is, so `parent` is the way back."""

    def __repr__(self) -> str:
        return f"<Model {self.id}{f' {self.name!r}' if self.name else ''}>"

    def _repr_html_(self) -> str | None:
        if self.info["status"] != "succeeded":
            return None
        notes = [self.summary, *self.changes, *filter(None, [self.verdict])]
        findings = self._findings() if self.info["verdict"] else []
        return topic_table(self.name or self.id, notes, self.live_topics(DISPLAYED_WORDS), findings)

    @property
    def name(self) -> str | None:
        """The model's name, if it has one."""
        return self.info["name"]

    @property
    def url(self) -> str:
        """Its page in the dashboard."""
        return f"{self._client.url}/#/models/{self.id}"

    @property
    def summary(self) -> str:
        """Its topics, its encoder, and the documents that fit no topic."""
        if self.info["status"] != "succeeded":
            return str(self.info["status"])
        listing, encoder = self.get("topics", words=0), (self.info["encoder"] or {}).get("name", "none")
        live = [topic for topic in listing["items"] if not topic["retired"]]
        source = "words alone" if encoder == "none" else f"words and the encoder {encoder}"
        source += ", by clause" if self.info["unit"]["value"] == "clause" else ""
        source += ", with sentiment" if self.info["sentiment"]["value"] else ""
        summary = f"{len(live):,} topic{'s' * (len(live) != 1)}, from {source}."
        if (unfit := listing["no_topic"]) is not None:
            documents, reasons = self.info["figures"]["documents"], listing["no_topic_reasons"]
            listed = ", ".join(
                f"{count:,} {NO_TOPIC_REASONS[name]}" for name, count in reasons.items() if count
            )
            summary += f" Documents that fit no topic: {unfit:,} of {documents:,} ({unfit / documents:.0%})"
            summary += f", of them {listed}." if listed else "."
        return summary

    @property
    def verdict(self) -> str | None:
        """How good it is, and what to do next. `info["verdict"]` has the parts."""
        verdict = self.info["verdict"]
        return verdict and f"{verdict['summary']} {verdict['next_step'] or ''}".strip()

    @property
    def changes(self) -> list[str]:
        """What changed from its parent, in words."""
        return [change["text"] for change in self.info["changes"]]

    @property
    def parent(self) -> "Model | None":
        """The model that it was edited or retrained from."""
        return open_model(self._client, self.info["parent_id"]) if self.info["parent_id"] else None

    def history(self) -> list["Model"]:
        """Its lineage, from the first ancestor to itself."""
        return [Model(self._client, info) for info in self.get("history")["items"]]

    def rename(self, name: str | None) -> None:
        """Give the model another name."""
        self.update(name=name)

    def update(self, **members: Any) -> None:
        """Set its `name`, or the `seeds` and `stop_words` that every later retraining uses."""
        self.info = self._client.request("PATCH", self.path, members)

    def rename_topic(self, index: int, label: str | None) -> None:
        """Give a topic a label of your own. None brings the automatic one back."""
        self._client.request("PATCH", f"{self.path}/topics/{index}", {"label": label})

    def write_names(self, themes: int | None = None) -> Json:
        """Have the operator's language model name and summarise the topics and themes. Your names stay.

        Gives how many were `written`, and for how many its answers were `unusable`.
        """
        job_id = self._client.request("POST", f"{self.path}/names", {"themes": themes})["job_id"]
        self._client.wait(job_id)
        return self._client.request("GET", path_of("jobs", job_id))["result"]

    def forget_names(self) -> None:
        """Delete what `write_names` wrote."""
        self._client.request("DELETE", f"{self.path}/names")

    def mark(self, index: int, mark: Literal["good", "bad"] | None) -> None:
        """Have every later retraining keep a topic to its words, or leave it out."""
        self._client.request("PATCH", f"{self.path}/topics/{index}", {"mark": mark})

    def set_alias(self, alias: str) -> None:
        """Make a name stand for this model. One that is in use is moved."""
        self._client.request("PUT", path_of("aliases", alias), {"model_id": self.id})

    def delete(self) -> None:
        """Delete it, with its labels and stored tags."""
        self._client.request("DELETE", self.path)

    def undo(self) -> "Model":
        """Its parent, which takes over the names and marks that were given since."""
        return Model(self._client, self._client.request("POST", f"{self.path}/undo"))

    @property
    def accuracy(self) -> Json | None:
        """With examples, the cross-validated `value`, `low`, `high`, `topics` and `confusions`."""
        return self.get("quality")["accuracy"] if self.info["verdict"] else None

    def definitions(self, topic: int | None = None) -> ResultTable:
        """A row for each name, description, list of words and text that defines a topic."""
        items: list[Json] = []
        while page := self.get("examples", topic=topic, offset=len(items), limit=1000)["items"]:
            items += page
        return self._client.table(rows_of_fields(items, ["topic", "kind", "text", "document_id", "guess"]))

    def doubts(self, limit: int = 20) -> ResultTable:
        """The documents most worth checking. Give `assign` your answers, also where the topic is right."""
        items = self.get("doubts", limit=limit)["items"]
        return self._client.table(rows_of_fields(items, ["id", "topic", "candidates", "doubt", "text"]))

    def assign(self, answers: Mapping[Any, int]) -> "Model":
        """A model in which each document, by its id, has this topic for good. Like ones follow them."""
        return self.edit(*assignments(answers))

    def preview(self, *edits: Json) -> Json:
        """The `changes` that these edits would make, and `examples` of the `documents` that would move."""
        return self._client.request("POST", f"{self.path}/edits/preview", {"edits": edits})

    def merge(self, *topics: int, label: str | None = None) -> "Model":
        """A model in which these topics are one, under the first one's index."""
        return self.edit({"op": "merge", "topics": topics} | ({"label": label} if label else {}))

    def split(self, topic: int, into: int = 2) -> "Model":
        """A model in which this topic is several. One part keeps its index."""
        return self.edit({"op": "split", "topic": topic, "into": into})

    def remove(self, *topics: int) -> "Model":
        """A model without these topics. Their text goes to other topics, or to none."""
        return self.edit(*({"op": "remove", "topic": topic} for topic in topics))

    def add(
        self,
        *words: str,
        description: str | None = None,
        texts: Iterable[str] | None = None,
        document_ids: Iterable[str | int] | None = None,
        label: str | None = None,
    ) -> "Model":
        """A model with one more topic: from words, a description, example texts, or stored documents."""
        return self.edit(addition(words, description, texts, document_ids, label))

    def cut(self, themes: int | None = None) -> "Model":
        """A model whose topics are the groups that `hierarchy` gives."""
        if not (edits := self.get("hierarchy", themes=themes)["edits"]):
            raise ContopicError("Each of these themes is one topic already. Ask for fewer.")
        return self.edit(*edits)

    def edit(self, *edits: Json, **options: Any) -> "Model":
        """A model with these edits of `POST M/edits`, applied in order."""
        accepted = self._client.request("POST", f"{self.path}/edits", {"edits": edits, **options})
        return Model(self._client, self._client.finish("models", accepted))

    def retrain(self, data: "UploadData | Corpus", topics: int | None = None, **options: Any) -> "Model":
        """A model of later documents, in which each index and name keeps its subject."""
        inherited = {"name": self.name, "replaces": self.id} | self._columns_in(data)
        return train_model(self._client, data, topics, **inherited | options)

    def discover(
        self, data: "UploadData | Corpus", *, date_from: date | str | None = None, **read_options: Any
    ) -> "Discovery":
        """Look in later documents, or those from a day on, for themes that none of its topics covers."""
        corpus = upload_corpus(self._client, data, **self._columns_in(data) | read_options)
        request = {"corpus_id": corpus.id, "date_from": date_from and str(date_from)[:10]}
        accepted = self._client.request("POST", f"{self.path}/discoveries", request)
        return Discovery(self._client, self._client.finish("discoveries", accepted))

    def _columns_in(self, data: Any) -> Json:
        """The read options that take a later DataFrame's text, title and date from the same columns."""
        if not (is_pandas(data, "DataFrame") and self.info["corpus_id"]):
            return {}
        read_as, columns = self.corpus.info["read_as"], set(map(str, data.columns))
        roles = ("text_column", "title_column", "date_column")
        return {role: read_as[role] for role in roles if read_as[role] in columns}


class Discovery:
    """Groups of documents that a model's topics do not cover. `info` is the service's whole answer."""

    def __init__(self, client: BaseClient, info: Json) -> None:
        self._client, self.info = client, info
        self.id: str = info["id"]

    def __repr__(self) -> str:
        return f"<Discovery {self.id}: {self.summary}>"

    @property
    def summary(self) -> str:
        """A sentence on how many themes it found, and how many documents fit no topic."""
        if self.info["status"] != "succeeded":
            return str(self.info["status"])
        themes, unfit = len(self.info["themes"]), self.info["unfit_documents"]
        found = f"{themes or 'No'} new theme{'s' * (themes != 1)}."
        documents = self.info["documents"]
        return (
            f"{found} Documents that fit no topic once unknown words count too: {unfit:,} of {documents:,}."
        )

    def themes(self) -> ResultTable:
        """A row for each theme, with its label, size, words and example texts."""
        items = (
            theme | {"theme": theme["index"], "examples": [example["text"] for example in theme["examples"]]}
            for theme in self.info["themes"]
        )
        return self._client.table(
            rows_of_fields(items, ["theme", "label", "documents", "share", "words", "examples"])
        )

    def unknown_words(self) -> ResultTable:
        """The frequent words that the model's vocabulary lacks."""
        return self._client.table(rows_of_fields(self.info["unknown_words"], ["word", "count", "documents"]))

    def adopt(self, *themes: int, label: str | None = None, model: Model | None = None) -> Model:
        """A model with these themes as topics. Its parent is `model`, or else the one that found them."""
        if label and len(themes) > 1:
            raise ContopicError("A label names one theme. Adopt them without, and rename each.")
        named = {"label": label} if label else {}
        edits = [{"op": "add", "discovery_id": self.id, "theme": theme} | named for theme in themes]
        return (model or open_model(self._client, self.info["model_id"])).edit(*edits)


def addition(
    words: Iterable[str] = (),
    description: str | None = None,
    texts: Iterable[str] | None = None,
    document_ids: Iterable[str | int] | None = None,
    label: str | None = None,
) -> Json:
    """The edit that `Model.add` makes."""
    members = {
        "words": list(words) or None,
        "description": description,
        "texts": None if texts is None else [texts] if isinstance(texts, str) else list(texts),
        "document_ids": None if document_ids is None else [str(id) for id in document_ids],
        "label": label,
    }
    return {"op": "add"} | {name: it for name, it in members.items() if it is not None}


def assignments(answers: Mapping[Any, int]) -> list[Json]:
    """The edits that give documents, by their ids, these topics."""
    ids: dict[int, list[str]] = {}
    for id, topic in answers.items():
        ids.setdefault(int(topic), []).append(str(id))
    return [{"op": "assign", "topic": topic, "document_ids": own} for topic, own in ids.items()]


def _categories(given: Mapping[str, Any] | Iterable[str | Json]) -> list[Json]:
    """From names, from the service's own form, or from each name's description or example texts."""
    if isinstance(given, str):
        raise ContopicError("`categories` is a list of names. For a column, use `label_field`.")
    if not isinstance(given, Mapping):
        return [{"label": each} if isinstance(each, str) else each for each in given]
    return [
        {"label": str(label)} | ({"description": own} if isinstance(own, str) else {"texts": list(own)})
        for label, own in given.items()
    ]


def open_model(client: BaseClient, name: str) -> Model:
    """The stored model with this id or alias."""
    return Model(client, client.request("GET", path_of("models", name)))


def train_model(
    client: BaseClient,
    data: "UploadData | Corpus",
    /,
    topics: int | None = None,
    *,
    alias: str | None = None,
    **options: Any,
) -> Model:
    """Upload the data if need be, and wait for a model of it, as `Client.train` describes."""
    defaults: Json = {"topics": topics, "name": alias}
    if alias and (current := _model_of_alias(client, alias)):
        defaults["name"] = current.name
        defaults["replaces"] = None if options.get("continue_from") else current.id
    if options.get("categories") is not None:
        options["categories"] = _categories(options["categories"])
    read_options = {name: options.pop(name) for name in READ_OPTIONS if name in options}
    corpus = upload_corpus(client, data, **read_options)
    accepted = client.request("POST", "/v1/models", defaults | options | {"corpus_id": corpus.id})
    model = Model(client, client.finish("models", accepted))
    if alias:
        model.set_alias(alias)
    return model


def _model_of_alias(client: BaseClient, alias: str) -> Model | None:
    try:
        return open_model(client, client.request("GET", path_of("aliases", alias))["model_id"])
    except ServiceError as error:
        if error.status != 404:
            raise
        return None
