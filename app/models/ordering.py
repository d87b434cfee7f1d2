"""From a request to a model's row and its training job."""

from sqlalchemy.orm import Session

from app.models.schemas import ModelRequest
from engine.options import TrainingOptions
from store.models import find_model
from store.problems import Problem
from store.products import find, order, ready
from store.tables.corpora import CorpusRow
from store.tables.models import ModelRow


def order_model(session: Session, request: ModelRequest) -> ModelRow:
    """Add a model that will be trained once its corpus and the models that it refers to are ready."""
    corpus = find(session, CorpusRow, request.corpus_id)
    earlier = {name: find_model(session, name) for name in request.earlier_models}
    replaced = [ready(find_model(session, request.replaces))] if request.replaces else []
    options = request.model_dump(mode="json", include=set(TrainingOptions.model_fields))
    for row in replaced:
        options["topics"] = _topics_to_replace(row, request.topics)
    payload = {
        "earlier": {name: row.id for name, row in earlier.items()},
        "replaces": replaced[0].id if replaced else None,
    }
    model = ModelRow(name=request.name, corpus_id=corpus.id, options=options)
    return order(
        session, model, "train", payload, needs=[corpus, *earlier.values(), *replaced], queue=request.queue
    )


def _topics_to_replace(model: ModelRow, asked: int | None) -> int:
    least = model.options["topics"]
    if asked is not None and asked < least:
        raise Problem(
            422, f"The model to replace has {least} topics. Ask for as many or more, or leave it out."
        )
    return asked or least
