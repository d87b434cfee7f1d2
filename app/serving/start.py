"""Getting the API ready, so that its first request is as quick as its later ones."""

import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import numpy as np
from fastapi import FastAPI
from sqlalchemy import exists, select

from app.serving.warm import WarmModel, background, warm_model
from engine.em.model import Model
from engine.em.options import Context
from engine.model import TopicModel
from engine.text import Vocabulary, VocabularyOptions
from engine.text.normalizer import Normalizer
from engine.training import USUAL_TOPICS
from store.database import UNAVAILABLE, reading
from store.problems import Problem
from store.tables.models import ModelRow
from store.tables.taggings import AliasRow

PRELOADED_MODELS = 3
# A short request gives up the interpreter dozens of times, and waits this long for a long one to yield.
SWITCH_SECONDS = 0.0002


@asynccontextmanager
async def lifespan(_: FastAPI) -> AsyncIterator[None]:
    """Warm the likeliest models while the service already answers."""
    sys.setswitchinterval(SWITCH_SECONDS)
    # Otherwise each full collection walks all that the imports made, for a tenth of a second.
    gc.freeze()
    background.submit(_preload)
    yield
    background.shutdown(cancel_futures=True)


def _preload() -> None:
    """Models with an alias come first, then the newest."""
    aliased = exists().where(AliasRow.model_id == ModelRow.id)
    published = select(ModelRow.folder).where(ModelRow.folder.is_not(None))
    with suppress(Problem, *UNAVAILABLE):
        with reading() as session:
            folders = session.scalars(
                published.order_by(aliased.desc(), ModelRow.id.desc()).limit(PRELOADED_MODELS)
            ).all()
        for folder in folders:
            warm_model(folder).compile()
        if not folders:
            _toy().compile()


def _toy() -> WarmModel:
    """It loads the lemmas and the programs that a first small model in English is likely to need."""
    options = VocabularyOptions(language="en", lemmatize=True)
    vocabulary = Vocabulary(["topic"], Normalizer.of(options, {}))
    em = Model(np.ones((1, USUAL_TOPICS), np.float32), np.ones(USUAL_TOPICS, np.float32), Context())
    return WarmModel(TopicModel(vocabulary, em, np.zeros((USUAL_TOPICS, 1), np.int32)))
