"""Aliases: names that stand for a model, and can be moved to another."""

from typing import Annotated

from fastapi import APIRouter, Path
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.cache.served_models import current_model, forget_recent_models
from app.cache.warming import warm_everywhere
from app.http.paging import Page, Paging
from app.http.schemas import RequestBody
from store.database import reading, writing
from store.problems import Problem
from store.tables.models import AliasRow

router = APIRouter(prefix="/v1/aliases", tags=["aliases"])

AliasName = Annotated[
    str,
    Path(
        pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$",
        description="Letters, digits, dots, dashes and underscores.",
        examples=["support-tickets"],
    ),
]


class Target(RequestBody):
    model_id: str = Field(
        description="A model's id, or another alias.", examples=["model_6579a3c1e42b07c1f09d2"]
    )


class Alias(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    name: str = Field(examples=["support-tickets"])
    model_id: str = Field(examples=["model_6579a3c1e42b07c1f09d2"])


@router.put("/{name}")
def set_alias(name: AliasName, target: Target) -> Alias:
    """Make a name stand for a model in place of its id. The model is warmed first, so no request waits."""
    if name.startswith("model_") or name == "import":
        raise Problem(
            422, "An alias cannot be `import` or start with `model_`, as ids do. Choose another name."
        )
    model = current_model(target.model_id)
    warm_everywhere(model.row.folder)
    with writing() as session:
        alias = session.merge(AliasRow(name=name, model_id=model.row.id))
    forget_recent_models()
    return Alias.model_validate(alias)


@router.get("")
def list_aliases(paging: Paging) -> Page[Alias]:
    """List aliases, by falling name."""
    return paging.newest_first(select(AliasRow), AliasRow.name, Alias.model_validate)


@router.get("/{name}")
def get_alias(name: AliasName) -> Alias:
    """Get the model that a name stands for."""
    with reading() as session:
        return Alias.model_validate(_find(session, name))


@router.delete("/{name}", status_code=204)
def delete_alias(name: AliasName) -> None:
    """Delete a name. Its model stays."""
    with writing() as session:
        session.delete(_find(session, name))
    forget_recent_models()


def _find(session: Session, name: str) -> AliasRow:
    if alias := session.get(AliasRow, name):
        return alias
    raise Problem(404, f"There is no alias {name!r}. GET /v1/aliases lists them.")
