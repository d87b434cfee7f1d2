"""The topics of new text: of each token, and of each document."""

from collections.abc import Iterable

from fastapi import APIRouter, Response
from pydantic import BaseModel

from app.http.direct import DirectRoute
from app.http.fields import Labels, Method, ModelId
from app.http.responses import dumps, separated, with_list
from app.loaded.served import ModelName, recent_model
from app.tagging import inference
from app.tagging.schemas import Documents, TagOptions, TagResult, ThetaResult

router = APIRouter(tags=["tagging"], route_class=DirectRoute)


class TagRequest(TagOptions, Documents):
    pass


class ThetaRequest(Documents):
    method: Method = "mean"


class TagAnswer(BaseModel):
    model_id: ModelId
    labels: Labels
    results: list[TagResult]


class ThetaAnswer(BaseModel):
    model_id: ModelId
    labels: Labels
    results: list[ThetaResult]


@router.post("/v1/models/{model_id}/tag", response_model=TagAnswer)
async def tag(model_id: ModelName, request: TagRequest) -> Response:
    """Give every token of the documents its topics, which depend on the words around it."""
    model = await recent_model(model_id)
    warm, texts = model.warm, [document.content for document in request.documents]

    def work() -> Iterable[bytes]:
        tokens = warm.model.tokenize(texts)
        tagged, tags = inference.run(warm, tokens, request)
        ids = (document.id for document in request.documents)
        fields = inference.judged_fields(warm, ids, tokens.corpus, tags, request.method)
        return with_list(model.fields, "results", inference.results(warm, fields, tagged, texts, request))

    quick = request.method == "mean" and inference.is_plain(warm, request) and warm.compile().done()
    return await inference.answer(texts, quick, work, warm.has_encoder)


@router.post("/v1/models/{model_id}/theta", response_model=ThetaAnswer)
async def theta(model_id: ModelName, request: ThetaRequest) -> Response:
    """Give each document its θ, the share of every topic in it."""
    model = await recent_model(model_id)
    warm, texts = model.warm, [document.content for document in request.documents]

    def work() -> Iterable[bytes]:
        corpus = warm.encode(texts)
        ids = (document.id for document in request.documents)
        tags = warm.tagger.tag(corpus, top=0, geometric=request.method == "geometric")
        fields = inference.judged_fields(warm, ids, corpus, tags, request.method)
        return with_list(model.fields, "results", separated([dumps(each)] for each in fields))

    return await inference.answer(
        texts, request.method == "mean" and warm.compile().done(), work, warm.has_encoder
    )
