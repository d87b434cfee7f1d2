"""Discoveries: the themes of a later corpus that a model lacks."""

from datetime import date, datetime
from typing import Annotated, Any

from fastapi import APIRouter, BackgroundTasks, Path
from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.cache.served_models import ModelName
from app.http.creation import Accepted, Creation
from app.http.errors import ProblemDetails
from app.http.paging import Page, Paging
from app.http.schemas import ModelId, RequestBody
from engine.analysis.quotes import fingerprint
from engine.tagging.offsets import joined
from engine.user_input import Name
from store import garbage
from store.database import reading, writing
from store.documents import document_ids, remaining, texts_at
from store.files import THEMES
from store.folders import Folder
from store.models import find_model
from store.products import find, order, remove
from store.settings import Queue
from store.tables.base import Json
from store.tables.corpora import CorpusRow
from store.tables.models import DiscoveryRow

LISTED_IDS, EXAMPLES, EXAMPLE_CHARACTERS = 1000, 3, 500
# The examples are the first distinct texts among this many.
EXAMPLE_CANDIDATES = 30
DISCOVERY_ID = "discovery_6579a3c27d40b6e1f8a52"

router = APIRouter(prefix="/v1", tags=["editing"])
Id = Annotated[str, Path(examples=[DISCOVERY_ID])]


class DiscoveryRequest(RequestBody):
    corpus_id: Name = Field(examples=["corpus_663fe1a32a7ea474d4157"])
    date_from: date | None = Field(None, description="Only documents of this day or later.")
    queue: Queue = Field("cpu", description="Which workers may take the job.")


class ThemeExample(BaseModel):
    id: str = Field(examples=["ticket-7"])
    text: str = Field(
        description=f"Its first {EXAMPLE_CHARACTERS} characters.", examples=["My PIN is blocked."]
    )


class NewTheme(BaseModel):
    """Documents that are closer to each other than to any topic."""

    index: int = Field(examples=[0])
    label: str = Field(examples=["blocked PIN"])
    words: list[str] = Field(examples=[["PIN", "blocked", "unblock"]])
    documents: int = Field(examples=[62])
    share: float = Field(description="Of the corpus's documents.", examples=[0.03])
    document_ids: list[str] = Field(
        description=f"The most typical first; at most {LISTED_IDS}.", examples=[["ticket-7"]]
    )
    examples: list[ThemeExample]
    nearest_topic: int | None = Field(description="The topic that most of them go to now.", examples=[5])
    edit: dict[str, Any] = Field(
        description="The edit that adopts it.",
        examples=[{"op": "add", "discovery_id": DISCOVERY_ID, "theme": 0}],
    )


class FrequentWord(BaseModel):
    word: str = Field(examples=["unblock"])
    count: int = Field(validation_alias="tokens", examples=[31])
    documents: int = Field(examples=[29])


class DiscoverySummary(Accepted):
    """A discovery without its results."""

    model_id: ModelId
    corpus_id: str = Field(examples=["corpus_663fe1a32a7ea474d4157"])
    created_at: datetime
    error: ProblemDetails | None = Field(description="Why its job failed.", examples=[None])


class DiscoveryView(DiscoverySummary):
    """What is new to a model in a corpus. The results are null until the job succeeds."""

    documents: int | None = Field(None, description="Those of the corpus.", examples=[2000])
    unfit_documents: int | None = Field(
        None, description="Those that fit no topic once their unknown words count too.", examples=[41]
    )
    themes: list[NewTheme] | None = Field(None, description="The largest first.")
    unknown_words: list[FrequentWord] | None = Field(None, description="Those in the most documents first.")


@router.post("/models/{model_id}/discoveries", status_code=202)
def create_discovery(model_id: ModelName, request: DiscoveryRequest, creation: Creation) -> DiscoverySummary:
    """Look through a later corpus, in a job, for themes and words that the model lacks."""

    def create(session: Session) -> DiscoveryRow:
        model, corpus = find_model(session, model_id), find(session, CorpusRow, request.corpus_id)
        row = DiscoveryRow(model_id=model.id, corpus_id=corpus.id)
        return order(
            session,
            row,
            "discover",
            request.model_dump(mode="json", include={"date_from"}),
            needs=[model, corpus],
            queue=request.queue,
        )

    return creation.once(DiscoverySummary, request, create)


@router.get("/models/{model_id}/discoveries")
def list_discoveries(model_id: ModelName, paging: Paging) -> Page[DiscoverySummary]:
    """List a model's discoveries, the newest first."""
    with reading() as session:
        query = select(DiscoveryRow).filter_by(model_id=find_model(session, model_id).id)
    return paging.newest_first(query, DiscoveryRow.id, DiscoverySummary.model_validate)


@router.get("/discoveries/{id}")
def get_discovery(id: Id) -> DiscoveryView:
    """Get a discovery: each new theme with its label, words, size and examples, and the unknown words."""
    with reading() as session:
        row = find(session, DiscoveryRow, id)
        corpus = find(session, CorpusRow, row.corpus_id)
    results = Folder(row.folder).read_json(THEMES) if row.status == "succeeded" else {}
    if results:
        results["themes"] = [
            _theme(row, corpus, results["documents"], *each) for each in enumerate(results["themes"])
        ]
    return DiscoveryView(**dict(DiscoverySummary.model_validate(row)), **results)


@router.delete("/discoveries/{id}", status_code=204)
def delete_discovery(id: Id, afterwards: BackgroundTasks) -> None:
    """Delete a discovery whose job has ended. Topics that were adopted from it stay."""
    with writing() as session:
        remove(session, find(session, DiscoveryRow, id))
    afterwards.add_task(garbage.collect)


def _theme(row: DiscoveryRow, corpus: CorpusRow, total: int, index: int, stored: Json) -> NewTheme:
    positions = remaining(corpus, stored["positions"])
    ids = document_ids(corpus, positions[:LISTED_IDS])
    examples: dict[int, ThemeExample] = {}
    for id, text in zip(ids, map(joined, texts_at(corpus, positions[:EXAMPLE_CANDIDATES])), strict=False):
        examples.setdefault(fingerprint(text), ThemeExample(id=id, text=text[:EXAMPLE_CHARACTERS]))
    return NewTheme(
        **{name: stored[name] for name in ("label", "words", "nearest_topic")},
        index=index,
        documents=len(positions),
        share=len(positions) / total,
        document_ids=ids,
        examples=list(examples.values())[:EXAMPLES],
        edit={"op": "add", "discovery_id": row.id, "theme": index},
    )
