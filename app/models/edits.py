"""Edits: merging, splitting, removing and adding topics, which makes a new model."""

from fastapi import APIRouter
from pydantic import ConfigDict, Field
from sqlalchemy.orm import Session

from app.cache.served_models import RequestedModel
from app.http.creation import Accepted, Creation
from app.http.schemas import RequestBody
from engine.editing.edits import Add, Edit, check_edits, needs_corpus
from engine.user_input import Name
from store.database import reading
from store.documents import required_positions
from store.files import THEMES
from store.folders import Folder
from store.problems import Problem
from store.products import find, order, ready
from store.tables.corpora import CorpusRow
from store.tables.models import DiscoveryRow, ModelRow, TaggingRow

MAX_EDITS, MAX_EXAMPLES = 200, 10_000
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
        description="The new model's; by default the parent's. An imported model needs one to split or add.",
    )


@router.post("/edits", status_code=202)
def edit_model(model: RequestedModel, request: EditRequest, creation: Creation) -> Accepted:
    """Merge, split, remove or add topics, in a job. The result is a new model, and no index moves."""
    parent = model.row
    check_edits(request.edits, model.warm.topics, model.warm.model.retired)
    corpus_id = request.corpus_id or parent.corpus_id
    if corpus_id is None and any(map(needs_corpus, request.edits)):
        raise Problem(422, "An imported model has no text to split or add a topic by. Pass a `corpus_id`.")
    discoveries = [_discovery(each) for each in request.edits if isinstance(each, Add) and each.discovery_id]

    def create(session: Session) -> ModelRow:
        corpora = [find(session, CorpusRow, corpus_id)] if corpus_id else []
        later = [
            find(session, CorpusRow, id) for id in {each.corpus_id for each in discoveries} - {corpus_id}
        ]
        ids = {id for each in request.edits if isinstance(each, Add) for id in each.document_ids or ()}
        payload = {
            "edits": request.model_dump(mode="json")["edits"],
            "positions": _positions(corpora[0], ids) if ids else {},
        }
        row = ModelRow(name=request.name or parent.name, corpus_id=corpus_id, parent_id=parent.id)
        for field in INHERITED:
            setattr(row, field, getattr(parent, field))
        order(session, row, "edit", payload, needs=[parent, *corpora, *later, *discoveries])
        for corpus in later:
            order(session, TaggingRow(model_id=row.id, corpus_id=corpus.id), "tag", needs=[row, corpus])
        return row

    return creation.once(Accepted, request, create)


def _discovery(edit: Add) -> DiscoveryRow:
    """The discovery that an edit names, if it has the theme."""
    with reading() as session:
        discovery = ready(find(session, DiscoveryRow, edit.discovery_id or ""))
    if (edit.theme or 0) >= (count := len(Folder(discovery.folder).read_json(THEMES)["themes"])):
        raise Problem(422, f"{discovery.id} has {count} themes, numbered from 0, and no theme {edit.theme}.")
    return discovery


def _positions(corpus: CorpusRow, ids: set[str]) -> dict[str, int]:
    if len(ids) > MAX_EXAMPLES:
        raise Problem(422, f"The edits name {len(ids):,} documents. Name at most {MAX_EXAMPLES:,}.")
    return required_positions(ready(corpus), ids)
