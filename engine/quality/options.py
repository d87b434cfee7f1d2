"""The options of each measure that a request can name: built in, or installed by the operator."""

from typing import Annotated, Literal, Self

from pydantic import Field, Tag, model_validator

from engine.plugins import Plugin, names_of
from engine.user_input import Name, Options

TopWords = Annotated[int, Field(ge=2, le=100, description="How many of a topic's most probable words count.")]
Window = Annotated[int, Field(ge=2, le=120, description="Two tokens are near if this many tokens span both.")]
Simulations = Annotated[int, Field(ge=3, le=99, description="How many corpora the thresholds come from.")]
Chain = Annotated[list[Name], Field(min_length=1, max_length=1000)]


class Sampled(Options):
    max_tokens: int | None = Field(default=None, ge=1000, description="Measure a random sample of this size.")


class Perplexity(Options):
    """How well the model predicts text that it has not seen; lower is better."""

    name: Literal["perplexity"] = "perplexity"
    form: Literal["halves", "context"] = Field(
        default="halves",
        description="Predict a document's second half from its first, or a token from its context.",
    )
    holdout: float | None = Field(
        default=None,
        gt=0,
        le=0.5,
        description="Train the model again without this share of its own corpus, and score that share.",
    )


class Coherence(Sampled):
    """Newman's mean PMI and NPMI over the pairs of a topic's top words."""

    name: Literal["coherence"] = "coherence"
    words: TopWords = 10
    window: Window = 10
    count: Literal["documents", "windows"] | None = Field(
        default=None,
        description="What the probabilities are shares of. By default each is counted as is usual: "
        "PMI in `documents`, like Newman, and NPMI in sliding `windows`, like gensim.",
    )
    ranking: Literal["probability", "shown"] = Field(
        default="probability", description="The top words by p(w|t), or as the list of topics shows them."
    )


class WeightedCoherence(Options):
    """Σ rel·coh / Σ rel over the pairs in a window: each distinct pair once, or intra-text every time."""

    name: Literal["weighted_coherence", "intra_text_coherence"] = "intra_text_coherence"
    relevance: Literal["phi", "top", "threshold", "tags"] = Field(
        default="phi",
        description="rel: √(φ_ut φ_vt); the same for the top `words` only; [φ_ut φ_vt ≥ ε]; "
        "or, for intra-text only, √(p_ti p_tj).",
    )
    association: Literal["pmi", "npmi", "positive_pmi", "t_score", "ratio"] = Field(
        default="pmi", description="coh: PMI, NPMI, (PMI − δ)₊, (P_uv − P_u P_v)/√P_uv or P_uv/(P_u P_v)."
    )
    frequencies: Literal["pairs", "ordered_pairs", "documents"] = Field(
        default="pairs", description="What the probabilities are shares of."
    )
    window: int = Field(
        default=10, ge=2, le=20, description="Two tokens are near if this many tokens span both."
    )
    full_windows: bool = Field(
        default=False, description="Leave out the windows that a document's end cuts short."
    )
    words: TopWords = 30
    epsilon: float = Field(default=1e-6, gt=0, le=1, description="ε, for `threshold`.")
    shift: float = Field(default=0, ge=0, le=50, description="δ, for `positive_pmi`.")
    max_tokens: int = Field(
        default=500_000, ge=1000, le=1_000_000, description="The size of the sample measured."
    )

    @model_validator(mode="after")
    def _fits_the_relevance(self) -> Self:
        if self.relevance == "tags" and self.name == "weighted_coherence":
            raise ValueError("the relevance `tags` belongs to tokens: use it with intra_text_coherence")
        if self.relevance == "top" and (self.frequencies != "pairs" or self.full_windows):
            raise ValueError("the relevance `top` counts all `pairs`: leave out frequencies and full_windows")
        return self


class Chains(Options):
    """How well topics agree with chains: words of a text that you marked as being about one subject."""

    name: Literal["chains"]
    fragments: list[Annotated[list[Chain], Field(min_length=1, max_length=100)]] = Field(
        min_length=1, max_length=10_000, description="For each text, its chains; for each chain, its words."
    )


class Kernel(Options):
    """The size, purity, contrast and logLift of each topic's lexical kernel."""

    name: Literal["kernel"] = "kernel"
    kind: Literal["specific", "top", "above_corpus", "above_uniform"] = Field(
        default="specific", description="p(t|w) > `threshold`; the top `words`; φ_wt > p(w); φ_wt > 1/W."
    )
    threshold: float = Field(default=0.25, gt=0, lt=1, description="For `specific`.")
    words: TopWords = 10


class Distance(Options):
    """Each topic's nearest topic, and the distance to it."""

    name: Literal["distance"] = "distance"
    kind: Literal["hellinger", "cosine", "jaccard", "kl", "cressie_read"] = Field(
        default="hellinger", description="`jaccard` compares the top `words`, the others all of Φ."
    )
    words: TopWords = 10
    power: float = Field(default=2 / 3, ge=0.01, le=2, description="λ, for `cressie_read`.")


class Sparsity(Sampled):
    """The shares of zeros, and of entries above uniform, in Φ and Θ."""

    name: Literal["sparsity"] = "sparsity"


class Degeneracy(Sampled):
    """The shares of words that belong to no topic in particular, and of background topics."""

    name: Literal["degeneracy"] = "degeneracy"
    threshold: float | None = Field(
        default=None, ge=0, description="H₀. By default, the entropy of p(t) plus 1."
    )


class Independence(Sampled):
    """S_t, S_d, S_td and S_wt, each with the threshold that simulating the model gives."""

    name: Literal["independence"] = "independence"
    loss: Literal["kl", "log", "binary"] = Field(
        default="kl", description="ln(p̂(w|d)/p(w|d)), ln(1/p(w|d)) or [p(w|d) < α/n_d]."
    )
    alpha: float = Field(default=1, gt=0, le=1000, description="α, for `binary`.")
    ignore_counts: bool = Field(
        default=False, description="Count a word once a document, to tolerate repeats."
    )
    words: TopWords = 20
    simulations: Simulations = 9
    level: float = Field(
        default=0.05, ge=1e-4, lt=0.5, description="How often chance alone passes a threshold."
    )


class Findings(Sampled):
    """The findings of the quality report, from every document instead of a sample."""

    name: Literal["findings"] = "findings"
    simulations: Simulations = 4


BuiltIn = (
    Perplexity | Coherence | WeightedCoherence | Chains | Kernel | Distance
    | Sparsity | Degeneracy | Independence | Findings
)  # fmt: skip


BUILT_IN = names_of(BuiltIn)


class InstalledMeasure(Plugin):
    """A measure that the operator installed as a `contopic.measures` entry point."""

    kind, built_in = "measure", BUILT_IN


MeasureOptions = Annotated[
    Annotated[BuiltIn, Field(discriminator="name"), Tag("built_in")]
    | Annotated[InstalledMeasure, Tag("installed")],
    InstalledMeasure.or_built_in(),
]


def reads_text(measure: Options) -> bool:
    """Whether the measure needs a corpus as well as the model."""
    return not isinstance(measure, Kernel | Distance | Chains)
