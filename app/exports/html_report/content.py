"""What a report says: the answer, the topics, their impact on the metadata, and their trends."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np

from app.cache.metadata import FieldProfile, document_dates, profile
from app.cache.tagged_corpus import TaggedCorpus
from app.documents.alerts import Alerts
from app.documents.filters import SelectedDocuments
from app.documents.impact import impact_of
from app.documents.period_means import PeriodMeans, get_means
from app.documents.sizes import TopicSizes, topic_sizes
from app.documents.trends import sentiment_of, trends_of
from app.exports.html_report.answer import MEMBERS, RankedOpinion, Side, latest_changes, ranked_opinions
from app.exports.html_report.quotes import Quote, quotes_of, quotes_without_topic
from app.quality.routes import get_quality
from app.topics.hierarchy import get_hierarchy
from engine.readers.columns.column_types import ColumnType, column_type
from engine.readers.columns.number_types import meaning_of
from engine.readers.columns.settling import meta_name

WORDS = 8
NO_SUBJECT_FINDINGS = {"background", "incoherent", "language"}
MIN_TOPICS_FOR_THEMES = 10
FIELDS_OF_A_KIND = 3
MAX_CATEGORIES, MIN_FILLED_SHARE = 50, 0.2
_FILE_EXTENSIONS = re.compile(r"(\.[a-z][a-z0-9]{1,6}){1,2}$", re.IGNORECASE)


@dataclass(frozen=True)
class ReportedTopic:
    index: int
    label: str
    summary: str | None
    words: list[str]
    documents: int
    share: float
    quotes: list[Quote]
    findings: Sequence[str]
    general: bool
    positive: int | None
    negative: int | None

    @property
    def has_subject(self) -> bool:
        """Whether a reader could act on it."""
        return not self.general and NO_SUBJECT_FINDINGS.isdisjoint(self.findings)


@dataclass(frozen=True)
class ReportedTheme:
    """Topics that belong together, the largest first. Those that stand alone have no label."""

    label: str | None
    summary: str | None
    topics: list[ReportedTopic]
    documents: int
    share: float


@dataclass(frozen=True)
class ReportContent:
    """`topics` are those that hold text, the largest subject first. Impacts and trends are the API's.

    `rating` is the impact that opinions are ranked by, and `trust` the level of the model's verdict.
    """

    title: str
    filters: tuple[str, ...]
    documents: int
    dates: tuple[date, date] | None
    rating: dict[str, Any] | None
    opinions: dict[Side, list[RankedOpinion]]
    lately: Alerts | None
    rating_by_period: PeriodMeans | None
    sized_by_words: bool
    topics: list[ReportedTopic]
    themes: list[ReportedTheme]
    no_topic: int
    no_topic_reasons: dict[str, int]
    no_topic_quotes: list[Quote]
    impacts: list[dict[str, Any]]
    trends: dict[str, Any]
    trust: str | None
    has_written_names: bool

    @cached_property
    def by_index(self) -> dict[int, ReportedTopic]:
        return {topic.index: topic for topic in self.topics}


def gather(selection: SelectedDocuments, fields: list[str]) -> ReportContent:
    """The report on these documents, for the named metadata fields or else the likeliest."""
    stored, model = selection.stored, selection.stored.model
    impacts = [impact_of(selection, field) for field in dict.fromkeys(fields or _likely_fields(stored))]
    impacts = [impact for impact in impacts if impact["documents"]]
    # A column that only its figures make a rating may be a code, so it counts only if it was asked for.
    ratings = (each for each in impacts if each["type"]["kind"] == "rating")
    rating = next((each for each in ratings if fields or not each["type"]["assumed"]), None)
    quality = get_quality(model.row.id) if model.row.corpus_id else None
    # A quality report with no verdict is from 0.1.0, whose findings flag most topics of short texts.
    verdict = quality.verdict if quality else None
    findings = (
        [[each.kind for each in topic.findings] for topic in quality.topics] if quality and verdict else None
    )
    sentiments, sizes, trends = sentiment_of(selection), topic_sizes(selection), trends_of(selection)
    topics = _topics(selection, sentiments["items"], sizes, findings)
    subjects = [topic.index for topic in topics if topic.has_subject] if model.warm.model.sentiment else []
    days = document_dates(stored.corpus)[selection.allowed]
    days = days[~np.isnat(days)]
    return ReportContent(
        title=_title(model.row.name, stored.corpus.name),
        filters=selection.filters,
        documents=sentiments["documents"],
        dates=(days.min().item(), days.max().item()) if len(days) else None,
        rating=rating,
        opinions={
            side: ranked_opinions(selection, side, subjects, rating) if subjects else [] for side in MEMBERS
        },
        lately=latest_changes(selection, trends["period"]),
        rating_by_period=get_means(selection, rating["field"]) if rating else None,
        sized_by_words=sizes.of == "words",
        topics=topics,
        themes=_themes(selection, topics),
        no_topic=sentiments["no_topic"],
        no_topic_reasons=sentiments["no_topic_reasons"],
        no_topic_quotes=quotes_without_topic(selection),
        impacts=impacts,
        trends=trends,
        trust=verdict.level if verdict else None,
        has_written_names=bool(model.written),
    )


def _title(model_name: str | None, corpus_name: str | None) -> str:
    """The dashboard names a model after its corpus, which is named after its file."""
    if model_name and model_name != corpus_name:
        return model_name
    return _FILE_EXTENSIONS.sub("", corpus_name or "") or "Topics"


def _topics(
    selection: SelectedDocuments,
    counts: list[dict[str, Any]],
    sizes: TopicSizes,
    findings: Sequence[Sequence[str]] | None,
) -> list[ReportedTopic]:
    """`counts` are the items of `Sentiments`."""
    model = selection.stored.model
    topics = [
        ReportedTopic(
            **counts[index],
            label=model.labels[index],
            summary=model.summary(index),
            words=model.warm.words[model.warm.ranking.top(index, WORDS)].tolist(),
            share=float(sizes.sizes[index]),
            quotes=quotes_of(selection, index),
            findings=findings[index] if findings else [],
            general=index == model.warm.model.general,
        )
        for index in np.flatnonzero(sizes.sizes).tolist()
        if model.warm.ranking.shares[index] > 0
    ]
    return sorted(topics, key=lambda topic: (topic.general, -topic.share))


def _themes(selection: SelectedDocuments, topics: list[ReportedTopic]) -> list[ReportedTheme]:
    """The themes of several topics, the largest first, and then the remaining topics."""
    nodes = get_hierarchy(selection.stored.model).themes if len(topics) >= MIN_TOPICS_FOR_THEMES else []

    def theme(label: str | None, summary: str | None, own: list[ReportedTopic]) -> ReportedTheme:
        _, [share], documents = topic_sizes(selection, [[each.index for each in own]])
        assert documents is not None
        return ReportedTheme(label, summary, own, int(documents[0]), float(share))

    members = ((node, [each for each in topics if each.index in node.topics]) for node in nodes)
    themes = [theme(node.label, node.summary, own) for node, own in members if len(own) > 1]
    themes.sort(key=lambda each: -each.share)
    grouped = {topic.index for each in themes for topic in each.topics}
    alone = [topic for topic in topics if topic.index not in grouped]
    return [*themes, theme(None, None, alone)] if alone else themes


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
