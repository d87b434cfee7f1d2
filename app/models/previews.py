"""What edits would do, without making a model."""

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.cache.served_models import RequestedModel
from app.cache.tagged_corpus import find_tagged
from app.models.edits import EditRequest, checked_edits
from app.models.schemas import ChangeView
from engine.editing.discovery import with_words
from engine.editing.editor import AdoptedTheme, Editor, Sources
from engine.editing.edits import adopted_themes, named_documents
from engine.editing.lineage import AnnotatedModel
from engine.editing.moved import Moved, mentions_in
from store.database import reading
from store.documents import document_ids, texts_at, texts_by_id
from store.models import given_labels
from store.themes import stored_theme

# A preview is made from this many stored runs of documents, at most.
PREVIEWED_RUNS = 10
SHOWN_DOCUMENTS, SHOWN_CHARACTERS = 20, 500

router = APIRouter(prefix="/v1/models/{model_id}", tags=["editing"])


class MovedDocument(BaseModel):
    id: str = Field(examples=["ticket-17"])
    text: str = Field(description="Its start.", examples=["My card has not come yet."])
    left: list[int] = Field(description="The topics that it would no longer mention.", examples=[[3]])
    joined: list[int] = Field(description="Those that it would newly mention.", examples=[[20]])


class Preview(BaseModel):
    changes: list[ChangeView] = Field(description="As the new model would list them.")
    warnings: list[str] = Field(examples=[[]])
    documents: int = Field(description="How many would move in all.", examples=[57])
    examples: list[MovedDocument] = Field(description=f"Up to {SHOWN_DOCUMENTS} of those, evenly spread.")


@router.post("/edits/preview")
def preview_edits(model: RequestedModel, request: EditRequest) -> Preview:
    """See what edits would change, and which documents they would move. Nothing is stored."""
    edits, tagged = checked_edits(model, request), find_tagged(model, request.corpus_id)
    row, step = tagged.corpus, -(-len(tagged.runs) // PREVIEWED_RUNS)
    positions = np.concatenate([np.arange(*tagged.firsts[run : run + 2]) for run in tagged.runs[::step]])
    corpus = tagged.spread(PREVIEWED_RUNS).shuffled_unless(row.ordered)
    themes = {key: stored_theme(*key) for key in adopted_themes(edits)}
    new_words = {key: word for each in themes.values() for key, word in each.new_words.items()}
    parent = with_words(model.warm.model, new_words).for_corpus(row.ordered)
    with reading() as session:
        names = given_labels(session, model.row.id)
    adopted = {key: AdoptedTheme(each.label, each.texts) for key, each in themes.items()}
    sources = Sources(row.id, texts_by_id(row, named_documents(edits)), adopted)
    made = Editor(AnnotatedModel(parent, names), corpus, sources).apply(edits)

    moved = Moved.between(mentions_in(parent, corpus), mentions_in(made.annotated.model, corpus))
    every, scale = moved.documents(), len(tagged.lengths) / max(len(corpus), 1)
    shown = every[:: -(-len(every) // SHOWN_DOCUMENTS) or 1]
    places = positions[shown].tolist()
    ids, texts = document_ids(row, places), texts_at(row, places)
    examples = [
        MovedDocument(
            id=id,
            text=(text if isinstance(text, str) else " ".join(text))[:SHOWN_CHARACTERS],
            left=moved.left[moved.left[:, 0] == document, 1].tolist(),
            joined=moved.joined[moved.joined[:, 0] == document, 1].tolist(),
        )
        for document, id, text in zip(shown, ids, texts, strict=True)
    ]
    changes = [ChangeView(**each._asdict()) for each in moved.told(made.changes, scale)]
    return Preview(
        changes=changes, warnings=made.warnings, documents=round(scale * len(every)), examples=examples
    )
