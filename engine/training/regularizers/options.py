"""Regularizers as a request names them."""

from typing import Annotated, Any, Literal

from pydantic import Field, Tag

from engine.em.options import MAX_TOPICS
from engine.plugins import Plugin, names_of
from engine.user_input import Name, Options

Topics = Annotated[
    list[Annotated[int, Field(ge=0, lt=MAX_TOPICS)]], Field(min_length=1, max_length=MAX_TOPICS)
]
Limit = Annotated[
    float | None, Field(gt=0, le=1, description="The largest share of any count n_wt that it may take away.")
]


def weight(
    default: float, meaning: str = "The term's size, as a share of each topic's n_t.", le: float = 1e12
) -> Any:
    return Field(default, ge=0, le=le, description=meaning)


class Scheduled(Options):
    weight: float
    topics: Topics | None = Field(None, description="The topics that it acts on, if not the usual ones.")
    start: int = Field(1, ge=1, le=1000, description="The first pass in which it acts.")
    ramp: int = Field(1, ge=1, le=1000, description="The passes over which its weight rises to the full.")


class OfPhi(Scheduled):
    relative: bool = Field(True, description="If false, the weight is the absolute τ, in tokens.")
    limit: Limit = None


class Smoothing(OfPhi):
    """Σ ln φ_wt: gives every word some weight in every topic."""

    name: Literal["smoothing"]
    weight: float = weight(0.05)


class Sparsing(OfPhi):
    """−Σ ln φ_wt: takes a topic's weakest words out. Spares background topics."""

    name: Literal["sparsing"]
    weight: float = weight(0.1)


class Decorrelation(OfPhi):
    """−Σ_{t<s} Σ_w φ_wt φ_ws: makes topics share fewer words. Spares background topics."""

    name: Literal["decorrelation"]
    weight: float = weight(0.1)


class Background(OfPhi):
    """Smooths the last `count` topics towards p(w), so that they take the common words."""

    name: Literal["background"]
    weight: float = weight(0.1)
    count: int = Field(1, ge=1, lt=MAX_TOPICS, description="How many, unless `topics` names them.")


class SeedWords(OfPhi):
    """Topic k, or the k-th of `topics`, starts from the k-th list of words and is smoothed towards it."""

    name: Literal["seed_words"]
    weight: float = weight(0.05)
    words: list[Annotated[list[Name], Field(min_length=1, max_length=1000)]] = Field(
        min_length=1, max_length=MAX_TOPICS, description="A list for each topic; words are read as text is."
    )


class FromEarlier(OfPhi):
    model_id: Name = Field(description="The earlier model.")
    source_topics: Topics = Field(description="Topics of that model.")


class Keep(FromEarlier):
    """Starts from and smooths towards good topics of an earlier model, by default at the same indexes."""

    name: Literal["keep"]
    weight: float = weight(1.0)


class Avoid(FromEarlier):
    """Pushes the topics that are neither kept nor background away from each bad topic of an earlier model."""

    name: Literal["avoid"]
    weight: float = weight(0.5)
    limit: Limit = 0.5  # With none, it strips the bad topic's common words from every other topic.


class TopicSelection(Scheduled):
    """n_t ← max(n_t − weight · I/T, 0) in p(t|w): starves small topics, which are then reported as dead."""

    name: Literal["topic_selection"]
    weight: float = weight(0.5, "What each topic loses, as a share of the mean topic's size.")


class SemanticHomogeneity(Scheduled):
    """Token i counts 1 + τ Σ_t p_ti/p(t) in n_wt, so that the tokens of rare topics count for more."""

    name: Literal["semantic_homogeneity"]
    weight: float = weight(1.0, "τ · T: what a token of a topic of mean size gains.", le=1e6)


class Balancing(Scheduled):
    """Reweights θ by Z_t = n_t^−weight, which evens out the sizes of topics."""

    name: Literal["balancing"]
    weight: float = weight(0.3, "0 changes nothing; 1 gives Z_t = 1/n_t.", le=1)


BuiltIn = (
    Smoothing | Sparsing | Decorrelation | Background | SeedWords | Keep | Avoid
    | TopicSelection | SemanticHomogeneity | Balancing
)  # fmt: skip
BUILT_IN = names_of(BuiltIn)


class InstalledRegularizer(OfPhi, Plugin):
    """A function R(Φ) that the operator installed as a `contopic.regularizers` entry point."""

    kind, built_in = "regularizer", BUILT_IN

    weight: float = weight(0.1)


RegularizerOptions = Annotated[
    Annotated[BuiltIn, Field(discriminator="name"), Tag("built_in")]
    | Annotated[InstalledRegularizer, Tag("installed")],
    InstalledRegularizer.or_built_in(),
]
