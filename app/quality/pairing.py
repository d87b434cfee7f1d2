"""Two models, topic by topic."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.loaded.served import ModelName, RequestedModel, ServedModel, current_model
from app.quality.report import figure
from engine.means import Integers
from engine.model.distances import SAME_TOPIC
from engine.model.matching import match_models

router = APIRouter()


class Side(BaseModel):
    """A topic of one of the two models."""

    index: int = Field(examples=[3])
    label: str = Field(examples=["film, award, star"])
    share: float = Field(examples=[0.07])
    words: list[str] = Field(examples=[["film", "award", "star"]])
    nearest: int = figure("The other model's nearest topic, matched or not: it shows splits and merges.", 5)


class Pair(BaseModel):
    """Two matched topics; or one alone, where its model has more topics than the other."""

    topic: Side | None
    other_topic: Side | None
    distance: float | None = figure("Hellinger distance: 0 for equal topics, 1 with no word in common.", 0.21)
    same: bool = Field(description=f"Whether the distance is under {SAME_TOPIC}, as for one subject.")


class Pairing(BaseModel):
    """The topics of two models, matched one to one."""

    model_id: str = Field(examples=["model_6579a3c1e42b07c1f09d2"])
    other_model_id: str = Field(examples=["model_6579a3c2107f5b9e44a18"])
    mean_distance: float = figure("Over the matched pairs.", 0.38)
    same_topics: int = figure("How many pairs are about one subject.", 15)
    items: list[Pair] = Field(description="The closest pairs first, and topics without a match last.")


@router.get("/v1/models/{model_id}/compare/{other_id}")
def compare_models(model: RequestedModel, other_id: ModelName) -> Pairing:
    """Match the topics of two models, whose vocabularies and topic counts may differ."""
    other = current_model(other_id)
    first, second, distances = match_models(model.warm.model, other.warm.model)
    left, right = _sides(model, distances.argmin(axis=1)), _sides(other, distances.argmin(axis=0))
    matched = distances[first, second]
    items = [
        Pair(topic=left.pop(t), other_topic=right.pop(s), distance=gap, same=gap < SAME_TOPIC)
        for gap, t, s in sorted(zip(matched.tolist(), first, second, strict=True))
    ]
    items += [Pair(topic=side, other_topic=None, distance=None, same=False) for side in left.values()]
    items += [Pair(topic=None, other_topic=side, distance=None, same=False) for side in right.values()]
    return Pairing(
        model_id=model.row.id,
        other_model_id=other.row.id,
        mean_distance=matched.mean(),
        same_topics=sum(pair.same for pair in items),
        items=items,
    )


def _sides(model: ServedModel, nearest: Integers) -> dict[int, Side]:
    ranking, words = model.warm.ranking, model.warm.words
    return {
        t: Side(
            index=t,
            label=label,
            share=ranking.shares[t],
            words=words[ranking.top(t, 10)].tolist(),
            nearest=nearest[t],
        )
        for t, label in enumerate(model.labels)
    }
