"""A verdict on a topic, in plain words."""

from typing import Literal

from pydantic import BaseModel, Field


class Finding(BaseModel):
    """Something about a topic that deserves attention."""

    kind: Literal["dead", "duplicate", "background", "mixed", "incoherent"]
    message: str = Field(examples=["This topic mixes two subjects that rarely appear together: …"])
    other_topic: int | None = Field(default=None, description="The topic that a duplicate repeats.")
    groups: list[list[str]] | None = Field(
        default=None, description="The words of a mixed topic's two subjects."
    )
