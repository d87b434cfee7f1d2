"""The tree of topics, and cutting it into themes."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from app.cache.served_models import RequestedModel, ServedModel
from app.documents.sizes import own_sizes
from app.http.schemas import ModelId
from engine.editing.edits import Merge
from engine.em.options import MAX_TOPICS
from engine.model.hierarchy import Branch, cut

router = APIRouter(prefix="/v1/models/{model_id}", tags=["editing"])


class Node(BaseModel):
    """A topic, or a theme of several."""

    id: int = Field(description="For a topic, its index.", examples=[2])
    label: str = Field(examples=["bank, account"])
    summary: str | None = Field(description="As a language model wrote it, if one has.", examples=[None])
    share: float = Field(examples=[1.0])
    topics: list[int] = Field(description="The largest first.", examples=[[1, 0]])
    children: list[int] = Field(description="The ids of its two parts; none for a topic.", examples=[[0, 1]])
    height: float = Field(
        description="How unlike its parts are: 0 for a topic, 1 for the root.", examples=[1.0]
    )


class SizedNode(Node):
    size: float = Field(
        description="As a topic's `size`: a document counts once for a theme.", examples=[1.0]
    )


class Hierarchy(BaseModel):
    model_id: ModelId
    themes: list[SizedNode] = Field(description="The nodes at the cut, the largest first.")
    edits: list[Merge] = Field(description="The edits that make a model with these themes as its topics.")
    root: int | None = Field(description="Null if the model has only background topics.", examples=[2])
    nodes: list[Node] = Field(description="The topics, then the joins by rising height.")


@router.get("/hierarchy")
def get_hierarchy(
    model: RequestedModel,
    themes: Annotated[
        int | None,
        Query(ge=1, le=MAX_TOPICS, description="Where to cut; by default, about the topics' square root."),
    ] = None,
) -> Hierarchy:
    """Get the tree that groups the topics into labelled themes, and its cut at any number of themes."""
    tree, labels = model.warm.tree
    nodes = {branch.id: _node(model, branch, label) for branch, label in zip(tree, labels, strict=True)}
    chosen = [nodes[branch.id] for branch in cut(tree, themes)]
    sizes = own_sizes(model, [node.topics for node in chosen]).sizes
    sized = [SizedNode(**dict(node), size=size) for node, size in zip(chosen, sizes, strict=True)]
    sized.sort(key=lambda node: (-node.size, -node.share))
    return Hierarchy(
        model_id=model.row.id,
        themes=sized,
        edits=[Merge(op="merge", topics=node.topics) for node in sized if node.children],
        root=tree[-1].id if tree else None,
        nodes=list(nodes.values()),
    )


def _node(model: ServedModel, branch: Branch, label: str) -> Node:
    share = model.warm.ranking.shares[branch.topics].sum()
    written = model.written.get(branch.id)
    label = (written.name if written else label) if branch.children else model.labels[branch.id]
    return Node(**branch._asdict(), label=label, summary=model.summary(branch.id), share=share)
