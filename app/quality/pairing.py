"""Two models, topic by topic."""

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.cache.bounded import cached_arrays
from app.cache.served_models import ModelName, RequestedModel, ServedModel, current_model
from app.cache.tagged_corpus import find_tagged
from app.quality.routes import figure
from engine.corpus.group import Arrays
from engine.editing.sameness import SAME_SHARE, made_up_texts, overlap, pair_up
from engine.editing.texts import Texts
from engine.means import Floats, Integers
from engine.model.matching import match_models

# A pair of models is judged on a sample of this many stored runs and texts.
JUDGED_RUNS, JUDGED_TEXTS = 10, 5000

router = APIRouter(tags=["quality"])


class PairedTopic(BaseModel):
    """A topic of one of the two models."""

    index: int = Field(examples=[3])
    label: str = Field(examples=["film, award, star"])
    share: float = Field(examples=[0.07])
    words: list[str] = Field(examples=[["film", "award", "star"]])
    nearest: int = figure("The other model's nearest topic, matched or not: it shows splits and merges.", 5)


class Pair(BaseModel):
    """Two matched topics; or one alone, where its model has more topics than the other."""

    topic: PairedTopic | None
    other_topic: PairedTopic | None
    distance: float | None = Field(
        None, description="Hellinger distance: 0 for equal topics, 1 with no word in common.", examples=[0.21]
    )
    shared: float | None = Field(
        None,
        description="The texts that both topics are given, as a share of the larger one's.",
        examples=[0.86],
    )
    same: bool = Field(
        False, description=f"Whether `shared` is over {SAME_SHARE}, which makes them one subject."
    )


class Pairing(BaseModel):
    """The topics of two models, matched one to one."""

    model_id: str = Field(examples=["model_6579a3c1e42b07c1f09d2"])
    other_model_id: str = Field(examples=["model_6579a3c2107f5b9e44a18"])
    mean_distance: float = figure("Over the matched pairs.", 0.38)
    same_topics: int = figure("How many pairs are about one subject.", 15)
    items: list[Pair] = Field(
        description="Pairs of one subject first, the closest first, and topics without a match last."
    )


@router.get("/v1/models/{model_id}/compare/{other_id}")
def compare_models(model: RequestedModel, other_id: ModelName) -> Pairing:
    """Match the topics of two models, whose vocabularies and topic counts may differ."""
    other = current_model(other_id)
    distances, shared = match_models(model.warm.model, other.warm.model).distances, _shared(model, other)
    left, right = _sides(model, distances.argmin(axis=1)), _sides(other, distances.argmin(axis=0))
    live = np.ix_(list(left), list(right))
    rows, columns = pair_up(shared[live], distances[live])
    pairs = zip(np.take(list(left), rows).tolist(), np.take(list(right), columns).tolist(), strict=True)
    items = [
        Pair(
            topic=left.pop(t),
            other_topic=right.pop(s),
            distance=distances[t, s],
            shared=shared[t, s],
            same=shared[t, s] > SAME_SHARE,
        )
        for t, s in sorted(pairs, key=lambda pair: (shared[pair] <= SAME_SHARE, distances[pair]))
    ]
    items += [Pair(topic=side, other_topic=None) for side in left.values()]
    items += [Pair(topic=None, other_topic=side) for side in right.values()]
    return Pairing(
        model_id=model.row.id,
        other_model_id=other.row.id,
        mean_distance=distances[live][rows, columns].mean(),
        same_topics=sum(pair.same for pair in items),
        items=items,
    )


def _shared(model: ServedModel, other: ServedModel) -> Floats:
    """Judged on the corpus of the later model that has one, as succession does."""
    reader = max(model, other, key=lambda each: (each.row.corpus_id is not None, each.row.id))
    guest = other if reader is model else model

    def judge() -> Arrays:
        own, visiting = reader.warm.model, guest.warm.model
        if reader.row.corpus_id is None:
            return {"shared": overlap(visiting, own.by_words_alone(), made_up_texts(own), False).shared}
        tagged = find_tagged(reader, None)
        corpus = tagged.spread(JUDGED_RUNS)
        texts = Texts.of(corpus.shuffled_unless(tagged.corpus.ordered), len(own.vocabulary))
        is_new_text = guest.row.corpus_id != reader.row.corpus_id
        visiting = visiting.for_corpus(tagged.corpus.ordered)
        return {"shared": overlap(visiting, own, texts.sample(JUDGED_TEXTS), is_new_text).shared}

    shared = cached_arrays((guest.row.folder, reader.row.folder, "shared"), judge)["shared"]
    return shared if reader is other else shared.T


def _sides(model: ServedModel, nearest: Integers) -> dict[int, PairedTopic]:
    """The topics that are not retired."""
    ranking, words = model.warm.ranking, model.warm.words
    return {
        t: PairedTopic(
            index=t,
            label=label,
            share=ranking.shares[t],
            words=words[ranking.top(t, 10)].tolist(),
            nearest=nearest[t],
        )
        for t, label in enumerate(model.labels)
        if t not in model.warm.model.retired
    }
