"""The engine's options, as plain dataclasses whose field metadata pydantic reads as constraints."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, Self

MAX_TOPICS = 2000
MAX_PASSES = 100


def option(default: Any, description: str, **limits: float) -> Any:
    """A field with its default, its description and its range (`ge`, `gt`, `le`, `lt`)."""
    return field(default=default, metadata={"description": description, **limits})


class StrictOptions:
    __pydantic_config__: ClassVar = {"extra": "forbid", "allow_inf_nan": False}


@dataclass(frozen=True)
class Context(StrictOptions):
    """Which neighbours decide a token's topics, and how much. Tagging uses the model's own context."""

    window: int = option(32, "C: the tokens that count on each side.", ge=1, le=1024)
    gamma: float = option(0.07, "γ: a neighbour k places away weighs γ(1 − γ)^k.", ge=1e-6, lt=1)
    left_gamma: float | None = option(None, "γ on the left, if it differs.", ge=1e-6, lt=1)
    right_gamma: float | None = option(None, "γ on the right, if it differs.", ge=1e-6, lt=1)
    balance: float = option(0.5, "β: left weights are multiplied by β, right ones by 1 − β.", ge=0, le=1)
    include_self: bool = option(False, "Whether a token is part of its own context.")
    borders: Literal["document", "paragraph", "sentence"] = option("document", "Where a context ends.")
    whole_document: bool = option(False, "No window: every token between the borders weighs the same.")
    depth: int = option(1, "L: passes over a context; later ones read the neighbours' tags.", ge=1, le=8)
    reuse_tags: bool = option(False, "From the second of those passes on, use p_ti/n_t in place of φ.")
    sharpening: float = option(3.0, "κ: the power to which the context's evidence is raised.", gt=0, le=4)
    prior: float = option(
        1.0, "p(t) joins every context, weighing as much as this many tokens.", ge=0, le=1000
    )
    smoothing: float = option(0.1, "Added to n_wt in p(t|w), so that no word rules a topic out.", ge=0, le=1)
    meaning: float | None = option(
        None, "μ: the power of the encoder's q. It is 1, or less if that reads only openings.", ge=0, le=1
    )

    def for_corpus(self, ordered: bool) -> Self:
        """Where words have no order, only the whole document is a context."""
        return self if ordered else replace(self, whole_document=True, borders="document")

    @property
    def reach(self) -> int:
        """How far away a token can be and still change a tag through the window."""
        return 0 if self.whole_document else self.window * self.depth


@dataclass(frozen=True)
class Batches(StrictOptions):
    """Online EM: Φ is updated after each batch of documents instead of after each pass."""

    size: int = option(
        100_000, "Tokens in a batch; a longer document is a batch of its own.", ge=100, le=10**9
    )
    step: float | None = option(
        None, "The share of n_wt that a batch replaces. By default it follows from the sizes.", gt=0, le=1
    )


@dataclass(frozen=True)
class FitOptions:
    """One training run. `engine.training.options` describes and checks these for users."""

    topics: int
    seed: int = 0
    passes: int | None = None
    holdout: float = 0.0
    start: Literal["clusters", "random"] = "clusters"
    context: Context = field(default_factory=Context)
    batches: Batches | None = None


THESIS_CONTEXT = Context(window=10, gamma=0.6, include_self=True, sharpening=1.0, prior=0.0, smoothing=0.0)
