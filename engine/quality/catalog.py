"""Every measure that a request can name: the built-in ones, and those that the operator installed."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Annotated, Any, Self, get_args

from pydantic import Discriminator, Field, Tag, model_validator

from engine.quality.options import BuiltIn, Chains, Distance, Kernel, Measure
from engine.regularizer_options import Name

BUILT_IN = [name for kind in get_args(BuiltIn) for name in get_args(kind.model_fields["name"].annotation)]


class Installed(Measure):
    """A measure that the operator installed as a `contopic.measures` entry point."""

    name: Name
    parameters: dict[Name, float] = Field(default={}, max_length=32, description="Its keyword arguments.")

    @model_validator(mode="after")
    def _is_installed(self) -> Self:
        if self.name not in installed():
            raise ValueError(f"no measure is named {self.name!r}; use {', '.join([*BUILT_IN, *installed()])}")
        return self


def reads_text(measure: Measure) -> bool:
    """Whether the measure needs a corpus as well as the model."""
    return not isinstance(measure, Kernel | Distance | Chains)


@cache
def installed() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="contopic.measures")}


def _origin(measure: Any) -> str:
    name = measure.get("name") if isinstance(measure, dict) else getattr(measure, "name", None)
    return "built_in" if name in BUILT_IN else "installed"


MeasureOptions = Annotated[
    Annotated[BuiltIn, Field(discriminator="name"), Tag("built_in")] | Annotated[Installed, Tag("installed")],
    Discriminator(_origin),
]
