"""What keeps requests quick: bounded memory, no new programs, and long texts out of the way."""

import asyncio
import threading
from functools import cache

import anyio
import jax
import numpy as np
import pytest
from fastapi import Depends, FastAPI

from app.cache.bounded import BoundedCache
from app.cache.served_models import ServedModel, WarmModel
from app.http.direct import DirectRoutes
from app.tagging import routes, scheduling
from app.tagging.inference import TaggingTask
from app.tagging.schemas import TagRequest
from engine.corpus.parts import TextParts
from engine.em.em_model import EmModel
from engine.em.options import Context
from engine.model.topic_model import TopicModel
from engine.tagging.offsets import align
from engine.text import VocabularyOptions, encode
from store.problems import Problem
from store.tables.models import ModelRow


def small_model():
    vocabulary = encode(TextParts.of([["cat", "dog", "loan"]]), VocabularyOptions()).vocabulary
    em = EmModel(np.full((3, 2), 1 / 3, np.float32), np.ones(2, np.float32), Context())
    return TopicModel(vocabulary, em, np.zeros((2, 1), np.int32))


@cache
def served_model():
    warm = WarmModel(small_model())
    warm.compile().result()
    return ServedModel(ModelRow(id="model_1"), warm, warm.labels, set(), {}, {})


def test_memory_keeps_what_was_used_last_within_its_bound():
    memory, loaded = BoundedCache(10, len), []
    for key in "aaaa", "bbbb", "aaaa", "cccc", "aaaa", "bbbb", "x" * 20, "x" * 20:
        assert memory.get(key, lambda key=key: loaded.append(key) or key) == key
    assert loaded == ["aaaa", "bbbb", "cccc", "bbbb", "x" * 20]


def test_new_lengths_compile_nothing(caplog):
    warm = served_model().warm
    with jax.log_compiles():
        for texts in ["cat"], ["dog " * 77] * 3, ["loan"] * 3000, ["cat dog " * 20_000], []:
            warm.tagger.tag(warm.encode(texts), top=1 + len(texts) % 5, geometric=False)
            warm.tagger.theta(warm.encode(texts))
        assert "Compiling" not in caplog.text
        jax.jit(lambda x: x + 1)(1)
        assert "Compiling" in caplog.text


def test_a_short_request_is_answered_while_a_long_one_runs(monkeypatch):
    answered, warm, run = threading.Event(), served_model().warm, TaggingTask.run

    def held_if_long(task):
        assert task.texts == ["cat"] or answered.wait(10)
        return run(task)

    async def both():
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(scheduling.run, TaggingTask(warm, ["cat " * 10_000]))
            await anyio.wait_all_tasks_blocked()
            short = await scheduling.run(TaggingTask(warm, ["cat"]))
            assert short.documents.known_tokens.tolist() == [1]
            answered.set()

    monkeypatch.setattr(TaggingTask, "run", held_if_long)
    anyio.run(both)


def test_requests_that_arrive_together_get_the_answers_that_they_get_alone(monkeypatch):
    model, sizes = served_model(), []
    tokenize = TopicModel.tokenize
    texts = ["cat 💰 dog"], [], ["", {"id": 7, "tokens": ["loan", "x"]}], ["zzz", "dog " * 3000]
    options = {}, {"top": 1}, {"layout": "columns", "offsets": "utf16"}
    requests = [TagRequest(documents=each, **own) for each in texts for own in options]

    async def recent_model(_):
        return model

    def counted(self, texts):
        sizes.append(len(texts))
        if "boom" in texts:
            raise Problem(422, "Boom.")
        return tokenize(self, texts)

    async def together(*requests):
        answers = await asyncio.gather(
            *(routes.tag("name", each) for each in requests), return_exceptions=True
        )
        return [getattr(answer, "status", None) or answer.body for answer in answers]

    monkeypatch.setattr(routes, "recent_model", recent_model)
    monkeypatch.setattr(TopicModel, "tokenize", counted)
    alone = [asyncio.run(together(request))[0] for request in requests]
    assert asyncio.run(together(*requests)) == alone
    assert sizes[len(requests) :] == [10, 5]
    assert asyncio.run(together(TagRequest(documents=["boom"]), requests[0])) == [422, alone[0]]


def test_stored_tags_stay_with_their_words_when_the_tokeniser_changes():
    vocabulary = small_model().vocabulary
    stored = vocabulary.encode([["cat", "cat", "loan"]]).words
    tokens, rows = align(vocabulary.tokenize([["dog", "zzz", "cat", "loan"]]), stored)
    assert (tokens.words >= 0).tolist() == [False, False, True, True]
    assert rows.tolist() == [1, 2]


def test_a_direct_route_cannot_be_given_a_dependency():
    api = FastAPI()
    api.include_router(routes.router, dependencies=[Depends(lambda: None)])
    with pytest.raises(TypeError, match="would skip its dependencies"):
        DirectRoutes(api, api)
