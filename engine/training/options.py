"""What a user can ask of training."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from engine.em.options import MAX_TOPICS, THESIS_CONTEXT, Batches, Context
from engine.fields import Name, Options
from engine.model.regrouping import Regrouping
from engine.text import VocabularyOptions
from engine.training.regularizers.options import FromEarlier, RegularizerOptions

PRESETS: dict[str, dict[str, Any]] = {
    "default": {
        "context": asdict(Context()),
        "regularizers": [{"name": "decorrelation", "weight": 0.05, "limit": 0.5}],
    },
    "thesis": {"context": asdict(THESIS_CONTEXT), "holdout": 0.0, "start": "random", "regularizers": []},
}


class TrainingOptions(Options):
    """A preset fills in what is left out; what is still null is then chosen from the corpus."""

    topics: int | None = Field(
        None,
        ge=1,
        le=MAX_TOPICS,
        description="Background ones included. By default, as many as the corpus shows.",
    )
    preset: Literal["default", "thesis"] = Field(
        "default", description="`thesis` is the published scheme exactly; `default` gives far better topics."
    )
    encoder: Name = Field(
        "auto",
        description="A pretrained sentence encoder that the operator allows, or `none` for words alone. "
        "`auto` uses one for short texts, by their language.",
    )
    seed: int = Field(
        0, ge=0, lt=2**32, description="The same seed gives the same model on the same CPU machine."
    )
    passes: int | None = Field(
        None, ge=1, le=10_000, description="Exactly this many. By default, until training has converged."
    )
    holdout: float | None = Field(
        None,
        ge=0,
        le=0.5,
        description="The share of passages kept back to measure perplexity; they join for the last two "
        "passes. By default 5%, at most 60,000 tokens, and none in a tiny corpus.",
    )
    start: Literal["clusters", "random"] = Field(
        "clusters", description="Whether topics start from clusters of passages or at random."
    )
    context: Context | None = Field(None, description="By default the preset's, or the continued model's.")
    vocabulary: VocabularyOptions = Field(VocabularyOptions(), description="A continued model keeps its own.")
    batches: Batches | None = Field(None, description="Set it, even to `{}`, for online EM.")
    regularizers: list[RegularizerOptions] = Field(
        [], max_length=32, description="They replace the preset's: `default` has a light decorrelation."
    )
    continue_from: Name | None = Field(
        None,
        description="A model to go on training: its topics keep their indexes, and new words are added.",
    )
    memory: float = Field(
        1.0, ge=0, le=1000, description="How much a token of the continued model counts beside a new one."
    )
    track: bool = Field(False, description="Report sparsity, topic variance and coherence after every pass.")

    _asked: dict[str, Any] = PrivateAttr({})

    @model_validator(mode="wrap")
    @classmethod
    def _fill_from_preset(cls, request: Any, validate: Callable[[Any], Self]) -> Self:
        if not isinstance(request, dict) or str(request.get("preset", "default")) not in PRESETS:
            return validate(request)
        preset, context = PRESETS[request.get("preset", "default")], request.get("context")
        filled = {name: value for name, value in preset.items() if request.get(name) is None}
        if isinstance(context, dict):
            filled["context"] = preset["context"] | context
        options = validate(request | filled)
        options._asked = request
        return options

    @property
    def asked(self) -> dict[str, Any]:
        """The request, before anything was filled in."""
        return self._asked

    def continuing(self, earlier: dict[str, Any]) -> Self:
        """The request, filled in from the preset and the context of a model with these options."""
        context = (earlier["context"] or {}) | (self.asked.get("context") or {})
        return self.model_validate({"preset": earlier["preset"]} | self.asked | {"context": context})

    def regrouped(self, regrouping: Regrouping) -> Self:
        """Resolved options, with the topics that regularizers name at their new indexes."""
        moved = [
            each.model_copy(update={"topics": regrouping.indexes(each.topics or ())})
            for each in self.regularizers
        ]
        return self.model_copy(update={"regularizers": moved})

    @property
    def earlier_models(self) -> list[str]:
        """The ids of the models that these options refer to."""
        named = [each.model_id for each in self.regularizers if isinstance(each, FromEarlier)]
        return list(dict.fromkeys(filter(None, [self.continue_from, *named])))
