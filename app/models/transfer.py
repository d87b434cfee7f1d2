"""Moving a whole model from one installation to another."""

import hashlib
import tempfile
from typing import IO, Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, ValidationError
from sqlalchemy.orm import Session

from app.cache.served_models import RequestedModel, encoder_registry
from app.exports.routes import download
from app.http.creation import Accepted, Creation, Creator
from app.http.responses import BINARY, NPZ, download_of
from app.models.schemas import Seeds, StopWords, TrainingFigures
from engine.editing.edits import Label
from engine.editing.lineage import Mark
from engine.em.state import StopReason
from engine.model import model_file
from engine.plugins import STORED
from engine.training.encoder_choice import FELL_BACK
from engine.training.options import TrainingOptions
from engine.user_input import Name
from store.database import reading
from store.files import ARRAYS
from store.folders import DraftFolder
from store.models import add_labels, add_marks, given_labels, given_marks
from store.products import adopt
from store.settings import settings
from store.tables.models import ModelRow
from store.tempdirs import needing_room

AS_IN_FILE = "The model file says so."

router = APIRouter(prefix="/v1/models", tags=["exports"])


class AskedUnit(BaseModel):
    asked: Literal["auto", "document", "clause"]


class AskedSentiment(BaseModel):
    asked: bool | Literal["auto"]


class Manifest(BaseModel):
    """What a model file holds besides arrays."""

    name: Name | None
    options: TrainingOptions
    figures: TrainingFigures
    stop_reason: StopReason | None
    warnings: list[str] = Field(fail_fast=True)
    labels: dict[int, Label] = Field(fail_fast=True)
    marks: dict[int, Mark] = Field({}, fail_fast=True)
    seeds: Seeds = Field([], fail_fast=True)
    stop_words: StopWords = Field([], fail_fast=True)
    requested_encoder: Name = "auto"
    unit: AskedUnit | None = None
    sentiment: AskedSentiment | None = None


@router.get("/{model_id}/exports/model", **download_of(NPZ))
def export_model(
    model: RequestedModel,
    example_texts: Annotated[bool, Query(description="Whether the texts of its examples go with it.")] = True,
) -> Response:
    """Download the whole model as one versioned file: Φ, vocabulary, options and labels, and examples."""
    with reading() as session:
        given = {"labels": given_labels(session, model.row.id), "marks": given_marks(session, model.row.id)}
    manifest: dict[str, Any] = {
        field: getattr(model.row, field) for field in Manifest.model_fields if field not in given
    } | given
    own = model.warm.model
    own = own if example_texts else own.with_examples(own.examples.without_texts())
    manifest["figures"] = manifest["figures"] | own.examples.figures
    manifest["holds_example_texts"] = own.examples.texts > 0
    return download(model_file.write(own, manifest), NPZ, model, ".contopic")


@router.post(
    "/import",
    status_code=201,
    max_body_size=settings().max_upload_bytes,
    openapi_extra={"requestBody": {"required": True, "content": {NPZ: {"schema": BINARY}}}},
)
async def import_model(request: Request, creation: Creation) -> Accepted:
    """Validate a model file, sent as the body, and add its model under a new id. It can be used at once."""
    digest = hashlib.sha256()
    with needing_room("to receive this model"), tempfile.TemporaryFile() as file:
        async for piece in request.stream():
            digest.update(piece)
            await run_in_threadpool(file.write, piece)
        file.flush()
        return await run_in_threadpool(_adopt, file, digest.hexdigest(), creation)


def _adopt(file: IO[bytes], digest: str, creation: Creator) -> Accepted:
    model, described = model_file.read(file, settings().model_cache_bytes, encoder_registry.identified)
    try:
        manifest = Manifest.model_validate(described, context=STORED)
    except ValidationError as error:
        raise model_file.damaged(error) from error
    topics = len(model.em.topic_counts)
    if not {*manifest.labels, *manifest.marks} <= set(range(topics)):
        raise model_file.damaged(ValueError(f"a label or a mark names none of the {topics} topics"))
    # What the model shows of itself must be what it does.
    in_use = {"topics": topics, "context": model.em.context, "vocabulary": model.vocabulary.options}
    encoder = model.encoder.id.name if model.encoder else "none"
    in_use |= {"encoder": encoder, "unit": model.unit, "sentiment": bool(model.sentiment)}
    manifest.options = manifest.options.model_copy(update=in_use)
    fields = manifest.model_dump(mode="json", exclude={"labels", "marks"})
    if "seeds" not in described:  # A file of 0.1.0 has them in its options alone.
        fields |= {"seeds": manifest.options.seeds, "stop_words": model.vocabulary.options.extra_stop_words}
    # A file of 0.2.0 says only which encoder it got, and one of 0.1.0 had no choice.
    had_choice = "encoder" in described["options"] and not any(
        FELL_BACK in each for each in manifest.warnings
    )
    if "requested_encoder" not in described and had_choice:
        fields["requested_encoder"] = encoder
    fields["encoder"] = {"name": encoder, "reason": AS_IN_FILE}
    fields["figures"] |= model.examples.figures
    for name in ("unit", "sentiment"):
        asked = (fields[name] or {}).get("asked", "auto")
        fields[name] = {"value": in_use[name], "reason": AS_IN_FILE, "asked": asked}
    folder = DraftFolder.create()
    folder.write_arrays(ARRAYS, model.to_arrays())

    def create(session: Session) -> ModelRow:
        row = adopt(session, ModelRow(**fields), "import", folder)
        add_labels(session, row.id, manifest.labels)
        add_marks(session, row.id, manifest.marks)
        return row

    return creation.once(Accepted, digest, create)
