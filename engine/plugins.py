"""Regularizers and measures that an operator installs as entry points, and that requests name."""

from collections.abc import Callable
from functools import cache, partial
from importlib.metadata import EntryPoints, entry_points
from inspect import signature
from typing import Any, ClassVar, Self, get_args

from pydantic import Discriminator, Field, ValidationInfo, model_validator

from engine.errors import InputError
from engine.user_input import Name, Options

# The context in which stored options are validated: they may name a plugin that is absent here.
STORED = "stored"


class Plugin(Options):
    """A function of the entry point group `contopic.{kind}s`."""

    kind: ClassVar[str]
    built_in: ClassVar[list[str]]

    name: Name
    parameters: dict[Name, float] = Field(default={}, max_length=32, description="Its keyword arguments.")

    @model_validator(mode="after")
    def _is_installed(self, info: ValidationInfo) -> Self:
        if info.context != STORED:
            self._check_installed()
        return self

    def _check_installed(self) -> None:
        if self.name not in (names := _installed(self.kind).names):
            known = ", ".join([*self.built_in, *sorted(names)])
            raise InputError(f"there is no {self.kind} named {self.name!r}; use one of {known}")

    def load(self) -> Callable[[Any], Any]:
        """The function, with its parameters bound."""
        self._check_installed()
        return _load(self.kind, self.name, *self.parameters.items())

    @classmethod
    def or_built_in(cls) -> Discriminator:
        """Sorts what a request names into the tags `built_in` and `installed`."""

        def origin(asked: Any) -> str:
            name = asked.get("name") if isinstance(asked, dict) else getattr(asked, "name", None)
            return "built_in" if name in cls.built_in else "installed"

        return Discriminator(origin)


def names_of(union: Any) -> list[str]:
    """Every `name` that the options in this union take."""
    return [name for each in get_args(union) for name in get_args(each.model_fields["name"].annotation)]


@cache
def _installed(kind: str) -> EntryPoints:
    return entry_points(group=f"contopic.{kind}s")


@cache  # Compiled programs go by the function's identity.
def _load(kind: str, name: str, *parameters: tuple[str, float]) -> Callable[[Any], Any]:
    function = _installed(kind)[name].load()
    try:
        signature(function).bind(None, **dict(parameters))
    except TypeError as error:
        raise InputError(f"The `parameters` do not suit the {kind} {name}: {error}.") from error
    return partial(function, **dict(parameters))
