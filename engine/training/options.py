"""What a user can ask of training."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, StrictBool, model_validator

from engine.em.options import MAX_TOPICS, THESIS_CONTEXT, Batches, Context
from engine.text import VocabularyOptions
from engine.training.regularizers.options import FromEarlier, RegularizerOptions, SeedWords
from engine.user_input import Name, Options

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
        description="With background ones, but not retired ones. By default, as many as the corpus shows.",
    )
    preset: Literal["default", "thesis"] = Field(
        "default", description="`thesis` is the published scheme exactly; `default` gives far better topics."
    )
    encoder: Name = Field(
        "auto",
        description="A pretrained sentence encoder that the operator allows, or `none` for words alone. "
        "`auto` uses one for short texts, by their language.",
    )
    encode_all: bool = Field(
        False, description="Run the encoder on every clause of a large corpus, instead of predicting most."
    )
    unit: Literal["auto", "document", "clause"] = Field(
        "auto",
        description="What topics are found from. `auto` takes clauses where a document has several subjects.",
    )
    sentiment: StrictBool | Literal["auto"] = Field(
        "auto", description="Whether each mention gets a sentiment. `auto` reads it in an opinionated corpus."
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
        description="The share of passages kept back to measure perplexity; they join for the last "
        "pass. By default 5%, at most 60,000 tokens, and none in a tiny corpus.",
    )
    start: Literal["clusters", "random"] = Field(
        "clusters",
        description="Whether topics start from clusters of passages or at random. Left out with `replaces`, "
        "they start from that model's.",
    )
    context: Context | None = Field(None, description="By default the preset's, or the continued model's.")
    vocabulary: VocabularyOptions = Field(VocabularyOptions(), description="A continued model keeps its own.")
    batches: Batches | None = Field(None, description="Set it, even to `{}`, for online EM.")
    regularizers: list[RegularizerOptions] = Field(
        [], max_length=32, description="They replace the preset's: `default` has a light decorrelation."
    )
    continue_from: Name | None = Field(
        None,
        description="A model to go on training: its subjects keep their indexes, and new ones are added.",
    )
    memory: float = Field(
        1.0, ge=0, le=1000, description="How much a token of the continued model counts beside a new one."
    )
    label_field: Name | None = Field(
        None,
        description="A column of the corpus that holds categories. A cell may be empty, or have several.",
    )
    others: bool = Field(
        True,
        description="Whether text that fits no category, or no topic of the parent, makes further topics.",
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

    def inheriting(self, seeds: list[list[str]], stop_words: list[str], reading: dict[str, Any]) -> Self:
        """The request, with what it leaves out of these taken from its parent.

        `reading` has an `encoder`, and the `unit` and `sentiment` that go with it.
        """
        request = dict(self.asked)
        if seeds and not self.seeds:
            regularizers = self.model_dump(mode="json")["regularizers"]
            request["regularizers"] = [*regularizers, {"name": "seed_words", "words": seeds}]
        request["vocabulary"] = {"extra_stop_words": stop_words} | request.get("vocabulary", {})
        by_words_alone = self.encoder == "none" or self.preset == "thesis" or self.start == "random"
        request = request if by_words_alone else reading | request
        return self.model_validate(request)

    def with_indexes(self, indexes: list[int], size: int) -> Self:
        """Resolved options, once the trained topics have these indexes, of `size` in all."""
        moved = [
            each.model_copy(update={"topics": [indexes[topic] for topic in each.topics or ()]})
            for each in self.regularizers
        ]
        return self.model_copy(update={"topics": size, "regularizers": moved})

    def unguided(self, topics: int, is_continued: bool) -> Self:
        """Resolved options for a model like a descendant, less all that is tied to that one's indexes."""
        general = [
            each.model_copy(update={"topics": None})
            for each in self.regularizers
            if not isinstance(each, SeedWords | FromEarlier)
        ]
        base = self.continue_from if is_continued else None
        return self.model_copy(
            update={
                "topics": topics,
                "regularizers": general,
                "continue_from": base,
                "label_field": None,
                "others": True,
            }
        )

    @property
    def seeds(self) -> list[list[str]]:
        """The lists of seed words."""
        return [words for each in self.regularizers if isinstance(each, SeedWords) for words in each.words]

    @property
    def starts_afresh(self) -> bool:
        """Whether the request says itself where topics start, so that they do not start from a parent's."""
        has_sources = any(isinstance(each, FromEarlier) for each in self.regularizers)
        return "start" in self.asked or self.start == "random" or has_sources

    @property
    def earlier_models(self) -> list[str]:
        """The ids of the models that these options refer to."""
        named = [each.model_id for each in self.regularizers if isinstance(each, FromEarlier)]
        return list(dict.fromkeys(filter(None, [self.continue_from, *named])))
