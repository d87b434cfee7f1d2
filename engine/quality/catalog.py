"""Every measure that a request can name: the built-in ones, and those that the operator installed."""

from typing import Annotated

from pydantic import Field, Tag

from engine.fields import Options
from engine.plugins import Plugin, names_of
from engine.quality.options import BuiltIn, Chains, Distance, Kernel

BUILT_IN = names_of(BuiltIn)


class Installed(Plugin):
    """A measure that the operator installed as a `contopic.measures` entry point."""

    kind, built_in = "measure", BUILT_IN


MeasureOptions = Annotated[
    Annotated[BuiltIn, Field(discriminator="name"), Tag("built_in")] | Annotated[Installed, Tag("installed")],
    Installed.or_built_in(),
]


def reads_text(measure: Options) -> bool:
    """Whether the measure needs a corpus as well as the model."""
    return not isinstance(measure, Kernel | Distance | Chains)
