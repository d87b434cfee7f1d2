"""The service's answers as tables: DataFrames where pandas is wanted, and otherwise lists of dicts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any, TypeAlias

from .connection import Json
from .errors import ContopicError

if TYPE_CHECKING:
    import pandas

# `Any` stands for the list, so that a type checker asks for no test of which one it is.
ResultTable: TypeAlias = "pandas.DataFrame | Any"

FLOAT_COLUMNS = ("topic_share", "fit", "mean", "low", "high", "effect", "share", "sentiment")
OPINION_COLUMNS = [
    f"{side}_{name}" for side in ("complaint", "praise") for name in ("effect", "low", "high", "total")
]


@dataclass(frozen=True)
class ResultRows:
    """The rows of a result. The first column identifies a row, and becomes a DataFrame's index."""

    columns: Sequence[Any]
    values: Iterable[Sequence[Any]]

    def as_dicts(self) -> list[dict[Any, Any]]:
        """A dict for each row."""
        return [dict(zip(self.columns, row, strict=True)) for row in self.values]

    def as_frame(self) -> "pandas.DataFrame":
        """A DataFrame of the rows. Its `topic` column holds integers even where some are missing."""
        import pandas

        frame = pandas.DataFrame(list(self.values), columns=list(self.columns))
        types = {
            name: float
            for name in self.columns
            if name in (*FLOAT_COLUMNS, *OPINION_COLUMNS) or isinstance(name, int)
        }
        types |= {name: "Int64" for name in self.columns if name == "topic"}
        return frame.astype(types).set_index(self.columns[0])


def rows_of_fields(items: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> ResultRows:
    """A row for each item, with these of its fields as the columns."""
    return ResultRows(columns, ([item[name] for name in columns] for item in items))


def topic_rows(topics: list[Json]) -> ResultRows:
    """A row for each topic, in the order given."""
    items = (
        topic
        | {"topic": topic["index"], "words": [word["word"] for word in topic["words"]]}
        | {"phrases": [phrase["phrase"] for phrase in topic["phrases"]]}
        for topic in topics
    )
    return rows_of_fields(
        items, ["topic", "label", "documents", "share", "words", "phrases", "description", "size", "summary"]
    )


def document_rows(results: Iterable[Json], labels: list[str], extra: Sequence[str] = ()) -> ResultRows:
    """Each document's largest topic. One that fits none has only its `fit`."""

    def item(result: Json) -> Json:
        if (topic := result["topic"]) is None:
            return result | {"topic_label": None, "topic_share": None}
        return result | {"topic_label": labels[topic], "topic_share": result["theta"][topic]}

    return rows_of_fields(map(item, results), ["id", "topic", "topic_label", "topic_share", "fit", *extra])


def theta_rows(results: Iterable[Json], topics: int) -> ResultRows:
    """Each document's θ, in a column for each topic's index."""
    return ResultRows(
        ["id", *range(topics)], ([it["id"], *(it["theta"] or [None] * topics)] for it in results)
    )


def tag_rows(results: Iterable[Json], labels: list[str]) -> ResultRows:
    """Each known token, with its likeliest topics: a row for each of them."""
    items = (
        token | tag | {"id": result["id"], "topic_label": labels[tag["topic"]]}
        for result in results
        for token in result["tokens"]
        for tag in token["topics"]
    )
    return rows_of_fields(items, ["id", "start", "end", "text", "word", "topic", "topic_label", "p"])


def mention_rows(results: Iterable[Json], labels: list[str]) -> ResultRows:
    """Each mention of some texts that were sent to the model."""
    mentions = (
        mention | {"document_id": it["id"], "text": it["text"][mention["start"] : mention["end"]]}
        for it in results
        for mention in it["mentions"]
    )
    return stored_mention_rows(mentions, labels)


def stored_mention_rows(mentions: Iterable[Json], labels: list[str]) -> ResultRows:
    """Each of the mentions that the service lists."""
    items = (it | {"id": it["document_id"], "topic_label": labels[it["topic"]]} for it in mentions)
    return rows_of_fields(items, ["id", "start", "end", "topic", "topic_label", "sentiment", "text"])


def sentiment_rows(sentiment: Json, topics: list[Json], vague: set[int], impact: Json | None) -> ResultRows:
    """Each of these topics, with what to fix first at the top, and the `vague` ones at the end."""
    if any(item["negative"] is None for item in sentiment["items"]):
        raise ContopicError("This model reads no sentiment. Train one with the option sentiment set to true.")

    def item(topic: Json) -> Json:
        effects = impact["items"][topic["index"]] if impact else {}
        return (
            topic | sentiment["items"][topic["index"]] | {"topic": topic["index"]} | _opinion_cells(effects)
        )

    items = sorted(
        map(item, topics),
        key=lambda it: (it["topic"] in vague, it.get("complaint_total") or 0, -it["negative"]),
    )
    counts = ["topic", "label", "documents", "positive", "negative"]
    return rows_of_fields(items, counts + OPINION_COLUMNS if impact else counts)


def _opinion_cells(item: Json) -> Json:
    """The figures of an impact's `complaint` and `praise` side by side; None where it has none."""
    pairs = (column.split("_") for column in OPINION_COLUMNS)
    return {f"{side}_{name}": (item.get(side) or {}).get(name) for side, name in pairs}


def segment_rows(results: Iterable[Json]) -> ResultRows:
    """Each span of one topic."""
    items = (
        span | {"id": it["id"], "topic_label": span["label"], "text": it["text"][span["start"] : span["end"]]}
        for it in results
        for span in it["segments"]
    )
    return rows_of_fields(items, ["id", "start", "end", "topic", "topic_label", "confidence", "text"])


def impact_rows(impact: Json) -> ResultRows:
    """A number's mean in each topic, the costliest first; or a row for each topic and category."""
    groups = [
        item | {"topic": item["index"], "label": impact["labels"][item["index"]]} for item in impact["items"]
    ]
    groups.append(impact["no_topic"] | {"topic": None, "label": "No topic"})
    groups = [group for group in groups if group["documents"]]
    if impact["kind"] == "numeric":
        items = [group | {"overall": impact["overall"]} for group in groups]
        items.sort(key=lambda item: item["effect"] or 0)
        figures = ["documents", "mean", "low", "high", "overall", "effect"]
        if any(item.get("complaint") for item in items):
            items = [item | _opinion_cells(item) for item in items]
            return rows_of_fields(items, ["topic", "label", *figures, "direction", *OPINION_COLUMNS])
    else:
        overall = {category["value"]: category["share"] for category in impact["overall"]}
        items = [group | it | {"overall": overall[it["value"]]} for group in groups for it in group["values"]]
        figures = ["value", "documents", "share", "low", "high", "overall", "lift"]
    return rows_of_fields(items, ["topic", "label", *figures, "direction"])


def trend_rows(trends: Json, topics: list[int]) -> ResultRows:
    """The share of each of these topics in each period, and whether it really rises or falls."""
    directions = {topic["index"]: topic["direction"] for topic in trends["topics"]}

    def values() -> Iterator[list[Any]]:
        for period in trends["items"]:
            for topic in topics:
                label, share = trends["labels"][topic], period["shares"] and period["shares"][topic]
                yield [date.fromisoformat(period["start"]), topic, label, share, directions.get(topic)]

    return ResultRows(["period", "topic", "label", "share", "direction"], values())
