"""The topics of new text: of each token, and of each document."""

from collections.abc import Iterable

from fastapi import APIRouter, Response

from app.cache.served_models import ModelName, ServedModel, recent_model
from app.http.direct import DirectRoute
from app.http.responses import JSON, dumps, separated, streamed, with_list
from app.tagging import scheduling
from app.tagging.inference import TaggingTask
from app.tagging.result_json import document_fields, with_tags
from app.tagging.schemas import TagAnswer, TagRequest, ThetaAnswer, ThetaRequest

router = APIRouter(tags=["tagging"], route_class=DirectRoute)


@router.post("/v1/models/{model_id}/tag", response_model=TagAnswer)
async def tag(model_id: ModelName, request: TagRequest) -> Response:
    """Give every token of the documents its topics, which depend on the words around it."""
    model = await recent_model(model_id)
    task = TaggingTask.with_options(model.warm, request.texts, request)
    documents, tokens = await scheduling.run(task)
    assert tokens is not None  # `top` is at least 1.
    fields = document_fields(request.ids, documents.with_offsets(request.offsets, task.texts))
    return _answer(model, task, with_tags(fields, tokens, task.texts, model.warm.words, request))


@router.post("/v1/models/{model_id}/theta", response_model=ThetaAnswer)
async def theta(model_id: ModelName, request: ThetaRequest) -> Response:
    """Give each document its θ, the share of every topic in it, and its mentions."""
    model = await recent_model(model_id)
    task = TaggingTask(model.warm, request.texts, request.method)
    documents, _ = await scheduling.run(task)
    fields = document_fields(request.ids, documents.with_offsets(request.offsets, task.texts))
    return _answer(model, task, ([dumps(own)] for own in fields))


def _answer(model: ServedModel, task: TaggingTask, results: Iterable[Iterable[bytes]]) -> Response:
    """A short answer is written at once, and a long one in a thread as the client reads it."""
    pieces = with_list(model.fields, "results", separated(results))
    return Response(b"".join(pieces), media_type=JSON) if scheduling.is_short(task) else streamed(pieces)
