"""Topics: their words, their labels and their map."""

from typing import Annotated, NamedTuple

from fastapi import APIRouter, Depends, Path, Query
from pydantic import BaseModel, Field
from sqlalchemy import delete

from app.cache.served_models import RequestedModel, ServedModel, current_model, forget_recent_models
from app.cache.tagged_corpus import find_tagged
from app.documents.filters import SelectedDocuments
from app.documents.sizes import Measure, own_sizes
from app.http.schemas import ModelId, NoTopicReasons, RequestBody, TopicIndex
from engine.editing.edits import Label
from engine.editing.lineage import Mark
from engine.text.wrapping.finding import Wrapping
from store.database import writing
from store.tables.models import LabelRow, MarkRow

router = APIRouter(prefix="/v1/models/{model_id}", tags=["topics"])

Index = Annotated[int, Path(ge=0, description="A topic's index.", examples=[1])]


class Word(BaseModel):
    word: str = Field(examples=["loan"])
    weight: float = Field(description="p(w|t), whatever the ranking.", examples=[0.17])


class TopicPhrase(BaseModel):
    phrase: str = Field(examples=["interest rate"])
    weight: float = Field(
        description="How often it occurs per token of the topic, as estimated.", examples=[0.04]
    )


class Named(BaseModel):
    index: TopicIndex
    label: str = Field(
        description="The user's, or else a language model's, or else the topic's most telling phrases.",
        examples=["interest rate, loan"],
    )
    share: float = Field(
        description="p(t): its share of the training tokens; 0 for a dead or retired topic.", examples=[0.5]
    )
    named: bool = Field(description="Whether the label is the user's.")
    mark: str | None = Field(description="`good` or `bad`, as a user marked it.", examples=[None])
    retired: bool = Field(description="Its subject has gone, or it was merged or removed.")
    general: bool = Field(description="It holds the opinions that name no subject.", examples=[False])


class Topic(Named):
    description: str | None = Field(
        description="A line of its most typical mention, with contact details masked; null if there is none.",
        examples=["The bank raised the interest rate on my loan."],
    )
    summary: str | None = Field(description="As a language model wrote it, if one has.", examples=[None])
    words: list[Word] = Field(description="Best first. Words with negligible weight are never listed.")
    phrases: list[TopicPhrase] = Field(description="Up to five of the corpus's phrases, best first.")
    documents: int | None = Field(
        description="Training documents that mention it; null for an imported model.", examples=[20]
    )
    size: float = Field(
        description="The share of all documents that mention it, or of all words.", examples=[0.5]
    )
    size_of: Measure = Field(
        description="`words` for an imported model, or with fewer documents than topics."
    )


class Topics(BaseModel):
    model_id: ModelId
    items: list[Topic]
    no_topic: int | None = Field(description="Training documents that fit no topic.", examples=[0])
    no_topic_reasons: NoTopicReasons | None


class Point(Named):
    x: float = Field(examples=[0.45])
    y: float = Field(examples=[-0.1])


class TopicMap(BaseModel):
    model_id: ModelId
    items: list[Point]


class Renaming(RequestBody):
    """What is left out stays as it is."""

    label: Label | None = Field(
        None, description="One line; null brings the automatic label back.", examples=["Loans"]
    )
    mark: Mark | None = Field(
        None, description="The next retraining removes a bad topic, and holds a good one to its words."
    )


async def _listing(
    words: Annotated[int, Query(ge=0, le=1000, description="How many words for a topic, at most.")] = 10,
    relevance: Annotated[
        float | None,
        Query(
            ge=0,
            le=1,
            description="λ: 1 ranks by p(w|t), and 0 by p(w|t)/p(w), which favours rare words. "
            "By default: the topic's keywords, then its most relevant words, listed by p(w|t).",
        ),
    ] = None,
) -> tuple[int, float | None]:
    return words, relevance


Listing = Annotated[tuple[int, float | None], Depends(_listing)]


@router.get("/topics")
def list_topics(model: RequestedModel, listing: Listing) -> Topics:
    """List all topics, by index, with their best words."""
    topics = [_topic(model, index, shown, *listing) for index, shown in enumerate(_in_corpus(model))]
    reasons = _training_documents(model).no_topic_reasons if model.row.corpus_id else None
    no_topic = reasons and sum(reasons.model_dump().values())
    return Topics(model_id=model.row.id, items=topics, no_topic=no_topic, no_topic_reasons=reasons)


@router.get("/topics/{index}")
def get_topic(model: RequestedModel, index: Index, listing: Listing) -> Topic:
    """Get one topic with its best words."""
    return _topic(model, model.topic(index), _in_corpus(model)[index], *listing)


@router.patch("/topics/{index}")
def rename_topic(model: RequestedModel, index: Index, renaming: Renaming, listing: Listing) -> Topic:
    """Give a topic a label of your own, which all answers and exports then carry, or a mark."""
    key = {"model_id": model.row.id, "topic": model.topic(index)}
    with writing() as session:
        for field, value in renaming.model_dump(exclude_unset=True).items():
            table = {"label": LabelRow, "mark": MarkRow}[field]
            session.execute(delete(table).filter_by(**key))
            if value:
                session.add(table(**key, **{field: value}))
    forget_recent_models()
    return _topic(current_model(model.row.id), index, _in_corpus(model)[index], *listing)


class RepeatedPiece(BaseModel):
    """A line or a sentence that the model passes over."""

    text: str = Field(description="With 0 in place of any number.", examples=["Kind regards,"])
    share: float = Field(description="About the share of training documents that hold it.", examples=[0.4])


class PassedOver(BaseModel):
    """The wrapping of the training corpus, as a sample of it shows."""

    share_of_text: float = Field(description="The share of its characters.", examples=[0.62])
    threads: float = Field(description="The share of documents that end in a quoted thread.", examples=[0.3])
    signatures: float = Field(description="The share with a signature under a sign-off.", examples=[0.8])
    items: list[RepeatedPiece]


@router.get("/wrapping")
def get_wrapping(model: RequestedModel) -> PassedOver:
    """List what the model passes over as wrapping, such as signatures, disclaimers and a form's headings."""
    wrapping = model.warm.model.vocabulary.normalizer.wrapping or Wrapping()
    return PassedOver(
        share_of_text=wrapping.characters,
        threads=wrapping.threads,
        signatures=wrapping.signatures,
        items=[RepeatedPiece(text=text, share=share) for text, share in wrapping.pieces.items()],
    )


@router.get("/map")
def get_topic_map(model: RequestedModel) -> TopicMap:
    """Place the topics on a plane, so that distances approach the Hellinger distances between them."""
    points = [Point(**_named(model, index), x=x, y=y) for index, (x, y) in model.warm.points.items()]
    return TopicMap(model_id=model.row.id, items=points)


def _named(model: ServedModel, index: int) -> dict:
    return {
        "index": index,
        "label": model.labels[index],
        "share": model.warm.ranking.shares[index],
        "named": index in model.named,
        "mark": model.marks.get(index),
        "retired": index in model.warm.model.retirement.words,
        "general": index == model.warm.model.general,
    }


def _training_documents(model: ServedModel) -> SelectedDocuments:
    return SelectedDocuments.everything(find_tagged(model, None))


class InCorpus(NamedTuple):
    """What the training documents show of a topic. An imported model has only its share of words."""

    size: float
    size_of: Measure
    documents: int | None = None
    description: str | None = None


def _in_corpus(model: ServedModel) -> list[InCorpus]:
    of, sizes, documents = own_sizes(model)
    if documents is None:
        return [InCorpus(size, of) for size in sizes.tolist()]
    columns = sizes.tolist(), documents.tolist(), find_tagged(model, None).descriptions()
    return [InCorpus(size, of, count, line) for size, count, line in zip(*columns, strict=True)]


def _topic(model: ServedModel, index: int, shown: InCorpus, count: int, relevance: float | None) -> Topic:
    ranking, tokens = model.warm.ranking, model.warm.model.em.topic_counts[index]
    best = ranking.top(index, count, relevance)
    pairs = zip(model.warm.words[best], ranking.phi[best, index].tolist(), strict=True)
    return Topic(
        **_named(model, index),
        words=[Word(word=word, weight=weight) for word, weight in pairs],
        phrases=[
            TopicPhrase(phrase=each.text, weight=each.occurrences / tokens)
            for each in model.warm.phrases[index][:count]
        ],
        summary=model.summary(index),
        **shown._asdict(),
    )
