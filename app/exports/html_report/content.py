"""What a report says: the topics, their impact on the metadata, and their trends."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from app.cache.metadata import FieldProfile, document_dates, profile
from app.cache.tagged_corpus import TaggedCorpus
from app.documents.filters import SelectedDocuments
from app.documents.impact import impact_of
from app.documents.trends import sentiment_of, sizes_of, trends_of
from app.exports.html_report.quotes import Quote, quotes_of, quotes_without_topic
from app.quality.routes import get_quality
from app.topics.hierarchy import get_hierarchy
from engine.quality.verdict import Verdict
from engine.readers.columns.column_types import ColumnType, column_type
from engine.readers.columns.number_types import meaning_of
from engine.readers.columns.settling import meta_name

WORDS, COMPLAINTS = 8, 8
NO_SUBJECT_FINDINGS = {"background", "incoherent", "language"}
MIN_TOPICS_FOR_THEMES = 10
FIELDS_OF_A_KIND = 3
MAX_CATEGORIES, MIN_FILLED_SHARE = 50, 0.2
# Documents with more known tokens than this are about many things, so topics are sized by their text.
LONG_DOCUMENT_TOKENS = 300
_EXTENSIONS = re.compile(r"(\.[a-z][a-z0-9]{1,6}){1,2}$")


@dataclass(frozen=True)
class ReportedTopic:
    index: int
    label: str
    words: list[str]
    documents: int
    share: float
    quotes: list[Quote]
    findings: list[str]
    general: bool
    positive: int | None
    negative: int | None

    @property
    def has_subject(self) -> bool:
        """Whether a reader could act on it."""
        return not self.general and NO_SUBJECT_FINDINGS.isdisjoint(self.findings)


@dataclass(frozen=True)
class ReportedComplaint:
    """A topic that people fault. `cost` is its `complaint` in the impact on the rating, if there is one."""

    topic: ReportedTopic
    cost: dict[str, Any] | None
    quotes: list[Quote]


@dataclass(frozen=True)
class ReportedTheme:
    """Topics that belong together, the largest first. Those that stand alone have no label."""

    label: str | None
    topics: list[ReportedTopic]
    documents: int
    share: float


@dataclass(frozen=True)
class ReportContent:
    """`topics` are those that hold text, the largest subject first. Impacts and trends are the API's."""

    title: str
    model_id: str
    filters: tuple[str, ...]
    documents: int
    dates: tuple[date, date] | None
    sized_by_text: bool
    topics: list[ReportedTopic]
    themes: list[ReportedTheme]
    complaints: list[ReportedComplaint]
    rating: str | None
    no_topic: int
    no_topic_reasons: dict[str, int]
    no_topic_quotes: list[Quote]
    impacts: list[dict[str, Any]]
    trends: dict[str, Any]
    verdict: Verdict | None


def gather(selection: SelectedDocuments, fields: list[str]) -> ReportContent:
    """The report on these documents, for the named metadata fields or else the likeliest."""
    stored, model = selection.stored, selection.stored.model
    impacts = [impact_of(selection, field) for field in dict.fromkeys(fields or _likely_fields(stored))]
    sizes, sentiments = sizes_of(selection), sentiment_of(selection)["items"]
    rating = next(
        (each for each in impacts if each["kind"] == "numeric" and each["type"]["kind"] == "rating"), None
    )
    quality = get_quality(model.row.id) if model.row.corpus_id else None
    # A quality report with no verdict is from 0.1.0, whose findings flag most topics of short texts.
    verdict = quality.verdict if quality else None
    findings = [topic.findings for topic in quality.topics] if quality and verdict else None
    sized_by_text = model.warm.model.unit == "document" and bool(
        np.median(stored.lengths) > LONG_DOCUMENT_TOKENS
    )
    total = max(sizes["documents"], 1)

    def reported(index: int, documents: int, share: float) -> ReportedTopic:
        return ReportedTopic(
            index=index,
            label=model.labels[index],
            words=model.warm.words[model.warm.ranking.top(index, WORDS)].tolist(),
            documents=documents,
            share=float(share) * (1 - sizes["no_topic"] / total) if sized_by_text else documents / total,
            quotes=quotes_of(selection, index),
            findings=[finding.kind for finding in findings[index]] if findings else [],
            general=index == model.warm.model.general,
            positive=sentiments[index]["positive"],
            negative=sentiments[index]["negative"],
        )

    topics = [reported(**size) for size in sizes["items"] if model.warm.ranking.shares[size["index"]] > 0]
    topics = sorted(
        (topic for topic in topics if topic.share > 0), key=lambda topic: (topic.general, -topic.share)
    )
    days = document_dates(stored.corpus)[selection.allowed]
    days = days[~np.isnat(days)]
    return ReportContent(
        title=model.row.name or _EXTENSIONS.sub("", stored.corpus.name or "") or "Topics",
        model_id=model.row.id,
        filters=selection.filters,
        documents=sizes["documents"],
        dates=(days.min().item(), days.max().item()) if len(days) else None,
        sized_by_text=sized_by_text,
        topics=topics,
        themes=_themes(selection, topics, sized_by_text),
        complaints=_complaints(selection, topics, rating),
        rating=rating["field"] if rating else None,
        no_topic=sizes["no_topic"],
        no_topic_reasons=sizes["no_topic_reasons"],
        no_topic_quotes=quotes_without_topic(selection),
        impacts=[impact for impact in impacts if impact["documents"]],
        trends=trends_of(selection),
        verdict=verdict,
    )


def _complaints(
    selection: SelectedDocuments, topics: list[ReportedTopic], rating: dict[str, Any] | None
) -> list[ReportedComplaint]:
    """The subjects that people fault: those that cost the rating most, or else the most faulted."""
    faulted = [
        (topic, rating["items"][topic.index]["complaint"] if rating else None)
        for topic in topics
        if topic.negative and topic.has_subject
    ]
    faulted.sort(key=lambda pair: ((pair[1] or {}).get("total") or 0, -(pair[0].negative or 0)))
    return [
        ReportedComplaint(
            topic, cost, quotes_of(selection.mentioning(topic.index, "negative"), topic.index, 2)
        )
        for topic, cost in faulted[:COMPLAINTS]
    ]


def _themes(
    selection: SelectedDocuments, topics: list[ReportedTopic], sized_by_text: bool
) -> list[ReportedTheme]:
    """The themes of several topics, the largest first, and then the remaining topics."""
    nodes = get_hierarchy(selection.stored.model).themes if len(topics) >= MIN_TOPICS_FOR_THEMES else []
    mentioned, total = selection.mentioned, max(int(selection.allowed.sum()), 1)

    def theme(label: str | None, own: list[ReportedTopic]) -> ReportedTheme:
        """A document that mentions several of its topics counts once."""
        documents = len(
            np.unique(mentioned.documents[np.isin(mentioned.topics, [each.index for each in own])])
        )
        share = sum(topic.share for topic in own) if sized_by_text else documents / total
        return ReportedTheme(label, own, documents, share)

    subjects = [topic for topic in topics if not topic.general]
    themes = [theme(node.label, [each for each in subjects if each.index in node.topics]) for node in nodes]
    themes = sorted((each for each in themes if len(each.topics) > 1), key=lambda each: -each.share)
    grouped = {topic.index for each in themes for topic in each.topics}
    alone = [topic for topic in topics if topic.index not in grouped]
    return [*themes, theme(None, alone)] if alone else themes


def _likely_fields(stored: TaggedCorpus) -> list[str]:
    """A few ratings and numbers, and a few categories.

    Known ratings come first. A number that may be a code, since only its figures say otherwise, is left out.
    """
    read_as = stored.corpus.read_as
    roles = meta_name(read_as.get("date_column")), meta_name(read_as.get("title_column"))
    types = {
        name: type
        for name, field in profile(stored.corpus).fields.items()
        if name not in roles
        and _is_informative(field, type := column_type(read_as, name), len(stored.lengths))
    }
    numeric = [
        name
        for name, type in types.items()
        if type.kind == "rating" or (type.is_numeric and not type.assumed)
    ]
    numeric.sort(key=lambda name: (types[name].assumed, types[name].kind != "rating"))
    categories = [name for name, type in types.items() if type.kind == "category"]
    categories.sort(key=lambda name: meaning_of(name) != "rating")
    return numeric[:FIELDS_OF_A_KIND] + categories[:FIELDS_OF_A_KIND]


def _is_informative(field: FieldProfile, type: ColumnType, documents: int) -> bool:
    if field.documents < MIN_FILLED_SHARE * documents:
        return False
    if (values := field.values(type)) is None:
        return type.is_numeric
    return (
        2 <= len(values) <= (field.documents if type.is_numeric else min(MAX_CATEGORIES, field.documents / 2))
    )
