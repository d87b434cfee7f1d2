"""A model's lineage, and what deleting the model does to it."""

from fastapi import APIRouter, BackgroundTasks
from pydantic import BaseModel, Field
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from app.cache.served_models import ModelName, forget_recent_models
from app.models.schemas import ModelView
from store import garbage
from store.database import reading, writing
from store.models import find_model, given_labels, given_marks
from store.problems import Problem
from store.products import jobs_using, ready, remove
from store.tables.models import AliasRow, DiscoveryRow, EvaluationRow, LabelRow, MarkRow, ModelRow, TaggingRow

DEPENDENT_ROWS = {
    "labels": LabelRow,
    "taggings": TaggingRow,
    "evaluations": EvaluationRow,
    "discoveries": DiscoveryRow,
}

router = APIRouter(prefix="/v1/models/{model_id}", tags=["models"])


class History(BaseModel):
    items: list[ModelView] = Field(description="The first ancestor first, and the model itself last.")


class Obstacles(BaseModel):
    aliases: list[str] = Field(description="Those that stand for the model.", examples=[["support-tickets"]])
    jobs: list[str] = Field(description="Those that make it or need it, and have not ended.", examples=[[]])


class Deletion(BaseModel):
    """What deleting a model would do."""

    removes: dict[str, int] = Field(
        description="How many of each go with it.", examples=[dict.fromkeys(DEPENDENT_ROWS, 1)]
    )
    children: list[str] = Field(description="They stay, and then descend from its parent.", examples=[[]])
    in_the_way: Obstacles = Field(description="While there is any, the deletion is refused.")


@router.get("/history")
def get_history(model_id: ModelName) -> History:
    """Get a model's lineage, each model with what changed from the one before."""
    with reading() as session:
        line = [find_model(session, model_id)]
        while line[-1].parent_id and (parent := session.get(ModelRow, line[-1].parent_id)):
            line.append(parent)
        return History(items=[ModelView.model_validate(row) for row in reversed(line)])


@router.post("/undo")
def undo_model(model_id: ModelName) -> ModelView:
    """Get a model's parent, after giving it the names and marks of the topics that the two share.

    A topic that was merged or split is not shared. Nothing is deleted, and no alias moves.
    """
    with writing() as session:
        model = find_model(session, model_id)
        if model.parent_id is None:
            raise Problem(409, f"The model {model.id} has no parent to go back to.")
        parent = ready(find_model(session, model.parent_id))
        reshaped = {
            t for each in model.changes if each["kind"] in ("merged", "split") for t in each["topics"]
        }
        shared = set(range(parent.options["topics"])) - reshaped
        for topic, label in given_labels(session, model.id).items():
            if topic in shared:
                session.merge(LabelRow(model_id=parent.id, topic=topic, label=label))
        for topic, mark in given_marks(session, model.id).items():
            if topic in shared:
                session.merge(MarkRow(model_id=parent.id, topic=topic, mark=mark))
        view = ModelView.model_validate(parent)
    forget_recent_models()
    return view


@router.get("/deletion")
def get_deletion(model_id: ModelName) -> Deletion:
    """Get what deleting a model would remove, and what is in the way."""
    with reading() as session:
        model = find_model(session, model_id)
        removes = {
            name: session.execute(
                select(func.count()).select_from(table).filter_by(model_id=model.id)
            ).scalar_one()
            for name, table in DEPENDENT_ROWS.items()
        }
        children = [child.id for child in _children(session, model)]
        return Deletion(removes=removes, children=children, in_the_way=_obstacles(session, model))


@router.delete("", status_code=204)
def delete_model(model_id: ModelName, afterwards: BackgroundTasks) -> None:
    """Delete a model with its tags, evaluations and discoveries, unless a job or an alias uses it."""
    with writing() as session:
        model = find_model(session, model_id)
        if (found := _obstacles(session, model)).aliases:
            users = ", ".join([*(f"the alias {alias!r}" for alias in found.aliases), *found.jobs])
            remedy = "Move or delete each alias" + (
                ", and wait for each job or cancel it" if found.jobs else ""
            )
            raise Problem(409, f"The model {model.id} is in use by {users}. {remedy}.")
        for child in _children(session, model):
            child.parent_id, child.changes = model.parent_id, [*model.changes, *child.changes]
        remove(session, model)
    forget_recent_models()
    afterwards.add_task(garbage.collect)


def _children(session: Session, model: ModelRow) -> list[ModelRow]:
    return list(session.scalars(select(ModelRow).filter_by(parent_id=model.id).order_by(ModelRow.id)))


def _obstacles(session: Session, model: ModelRow) -> Obstacles:
    aliases = session.scalars(select(AliasRow.name).filter_by(model_id=model.id).order_by(AliasRow.name))
    return Obstacles(aliases=list(aliases), jobs=jobs_using(session, model))
