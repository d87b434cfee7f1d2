"""The topics of new text: of each token, and of each document."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from fastapi import APIRouter, Response
from pydantic import BaseModel

from app.cache.served_models import ModelName, ServedModel, recent_model
from app.http.direct import DirectRoute
from app.http.responses import dumps, separated, with_list
from app.http.schemas import Labels, Method, ModelId
from app.tagging import inference
from app.tagging.schemas import Documents, TagOptions, TagResult, ThetaResult
from engine.text import Text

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
    is_quick = request.method == "mean" and inference.is_plain(model.warm, request)
    options = ("tag", request.top, request.offsets, request.layout) if is_quick else None
    return await inference.answer(model, request, partial(_tag, model), options)


@router.post("/v1/models/{model_id}/theta", response_model=ThetaAnswer)
async def theta(model_id: ModelName, request: ThetaRequest) -> Response:
    """Give each document its θ, the share of every topic in it."""
    model = await recent_model(model_id)
    options = "theta" if request.method == "mean" else None
    return await inference.answer(model, request, partial(_theta, model), options)


def _tag(model: ServedModel, requests: list[TagRequest]) -> list[Iterable[bytes]]:
    """The answers to requests with the same options."""
    warm, options, (ids, texts) = model.warm, requests[0], _documents(requests)
    tokens = warm.model.tokenize(texts)
    tagged, tags = inference.run(warm, tokens, options)
    fields = inference.judged_fields(warm, ids, tokens.corpus, tags, options.method)
    return _answers(model, requests, inference.results(warm, fields, tagged, texts, options))


def _theta(model: ServedModel, requests: list[ThetaRequest]) -> list[Iterable[bytes]]:
    """The answers to requests with the same method."""
    warm, method, (ids, texts) = model.warm, requests[0].method, _documents(requests)
    corpus = warm.encode(texts)
    tags = warm.tagger.tag(corpus, top=0, geometric=method == "geometric")
    fields = inference.judged_fields(warm, ids, corpus, tags, method)
    return _answers(model, requests, ([dumps(each)] for each in fields))


def _documents(requests: Sequence[Documents]) -> tuple[list[str | int | None], list[Text]]:
    documents = [document for request in requests for document in request.documents]
    return [document.id for document in documents], [document.content for document in documents]


def _answers(
    model: ServedModel, requests: Sequence[Documents], results: Iterator[Iterable[bytes]]
) -> list[Iterable[bytes]]:
    """Each request gets as many of the results as it has documents."""
    return [
        with_list(model.fields, "results", separated(islice(results, len(request.documents))))
        for request in requests
    ]
