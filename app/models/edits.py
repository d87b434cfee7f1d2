"""Edits: merging, splitting, removing and adding topics and assigning documents, which makes a new model."""

from fastapi import APIRouter
from pydantic import ConfigDict, Field
from sqlalchemy.orm import Session

from app.cache.served_models import RequestedModel, ServedModel
from app.http.creation import Accepted, Creation
from app.http.schemas import RequestBody
from engine.editing.edits import (
    MAX_DOCUMENTS,
    Edit,
    Split,
    adopted_themes,
    check_edits,
    named_documents,
    needs_corpus,
)
from engine.user_input import Name
from store.database import reading
from store.documents import texts_by_id
from store.files import REPORT
from store.folders import Folder
from store.problems import Problem
from store.products import find, order, ready
from store.tables.corpora import CorpusRow
from store.tables.models import ModelRow, TaggingRow
from store.themes import stored_theme

MAX_EDITS = 200
# What an edited model has from its parent.
INHERITED = [
    "options",
    "figures",
    "encoder",
    "requested_encoder",
    "unit",
    "sentiment",
    "stop_reason",
    "seeds",
    "stop_words",
]

router = APIRouter(prefix="/v1/models/{model_id}", tags=["editing"])


class EditRequest(RequestBody):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"edits": [{"op": "merge", "topics": [0, 1]}, {"op": "add", "words": ["loan"]}]}]
        }
    )

    edits: list[Edit] = Field(min_length=1, max_length=MAX_EDITS, description="They apply in order.")
    name: Name | None = Field(None, description="The new model's; by default the parent's.")
    corpus_id: Name | None = Field(
        None,
        description="The new model's; by default the parent's. An imported model needs one for text.",
    )


@router.post("/edits", status_code=202)
def edit_model(model: RequestedModel, request: EditRequest, creation: Creation) -> Accepted:
    """Merge, split, remove or add topics, or assign documents, in a job. The result is a new model."""
    parent, edits = model.row, checked_edits(model, request)
    corpus_id = request.corpus_id or parent.corpus_id
    discoveries = [stored_theme(*key).discovery for key in adopted_themes(edits)]
    if corpus_id and (ids := named_documents(edits)):
        with reading() as session:
            corpus = ready(find(session, CorpusRow, corpus_id))
        texts_by_id(corpus, ids)

    def create(session: Session) -> ModelRow:
        corpora = [find(session, CorpusRow, corpus_id)] if corpus_id else []
        later = [
            find(session, CorpusRow, id) for id in {each.corpus_id for each in discoveries} - {corpus_id}
        ]
        payload = {"edits": [edit.model_dump(mode="json") for edit in edits]}
        row = ModelRow(name=request.name or parent.name, corpus_id=corpus_id, parent_id=parent.id)
        for field in INHERITED:
            setattr(row, field, getattr(parent, field))
        order(session, row, "edit", payload, needs=[parent, *corpora, *later, *discoveries])
        for corpus in later:
            order(session, TaggingRow(model_id=row.id, corpus_id=corpus.id), "tag", needs=[row, corpus])
        return row

    return creation.once(Accepted, request, create)


def checked_edits(model: ServedModel, request: EditRequest) -> list[Edit]:
    """The request's edits, if the model allows them. A split of a mixed topic follows that finding."""
    edits = request.edits
    check_edits(edits, model.warm.topics, model.warm.model.retired)
    if not (request.corpus_id or model.row.corpus_id) and any(map(needs_corpus, edits)):
        raise Problem(422, "An imported model has no text to split, add or assign by. Pass a `corpus_id`.")
    if (count := len(named_documents(edits))) > MAX_DOCUMENTS:
        raise Problem(422, f"The edits name {count:,} documents. Name at most {MAX_DOCUMENTS:,}.")
    if not (model.row.corpus_id and any(isinstance(edit, Split) for edit in edits)):
        return edits
    topics = Folder(model.row.folder).read_json(REPORT)["topics"]
    groups = {each["index"]: one.get("groups") for each in topics for one in each["findings"]}
    checked = []
    for edit in edits:
        if (
            isinstance(edit, Split)
            and edit.into == 2
            and not edit.parts
            and all(groups.get(edit.topic) or [0])
        ):
            edit = edit.model_copy(update={"parts": groups[edit.topic]})
        # A finding holds only until its topic is changed.
        for topic in getattr(edit, "topics", [getattr(edit, "topic", None)]):
            groups.pop(topic, None)
        checked.append(edit)
    return checked
