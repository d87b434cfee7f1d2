"""From texts and a request to a training run."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from engine.corpus import Corpus
from engine.em.fit import fit
from engine.em.guidance import Guidance
from engine.em.holdout import default_share, hold_out
from engine.em.options import Context, FitOptions
from engine.em.state import State
from engine.errors import InputError
from engine.model.keywords import choose_keywords
from engine.model.topic_model import TopicModel
from engine.text import Text, Vocabulary, encode
from engine.training.options import TrainingOptions
from engine.training.regularizers.building import GuidanceBuilder
from engine.training.regularizers.topic_assignment import assign_topics, least_topics

USUAL_TOPICS = 20


@dataclass(frozen=True)
class Training:
    """A run that is ready to start. `corpus` holds every document, and `trained_on` what EM sees of them."""

    options: TrainingOptions
    warnings: list[str]
    vocabulary: Vocabulary
    corpus: Corpus
    trained_on: Corpus
    ordered: bool
    fit_options: FitOptions
    guidance: Guidance

    def passes(self, checkpoint: Mapping[str, np.ndarray] | None = None) -> Iterator[State]:
        """The state after each pass, from the beginning or from the arrays of an earlier state."""
        return fit(self.trained_on, len(self.vocabulary), self.fit_options, checkpoint, self.guidance)

    def model(self, state: State) -> TopicModel:
        model = state.model
        perplexities = np.where(model.topic_counts >= 1, state.topic_perplexity or np.nan, np.nan)
        return TopicModel(self.vocabulary, model, choose_keywords(model, self.trained_on), perplexities)

    @property
    def held_out(self) -> Corpus | None:
        return hold_out(self.trained_on, self.fit_options.holdout)[1]

    @property
    def why_no_perplexity(self) -> str:
        """The reason to give when the last state has no perplexity."""
        if self.options.passes == 1:
            return "A single pass trains on every passage, so none was held out."
        if self.options.holdout or not default_share(len(self.trained_on.words)):
            return "The corpus is too small to hold passages out."
        return "No passages were held out: set `holdout` above 0, or evaluate the model on another corpus."


def prepare(
    texts: Iterable[Text],
    options: TrainingOptions,
    earlier: Mapping[str, TopicModel],
    ordered: bool = True,
    check_size: Callable[[int, int], None] = lambda words, topics: None,
) -> Training:
    """Read the texts, and settle the options left to the corpus. `check_size` runs before any W × T array."""
    base = earlier[options.continue_from] if options.continue_from else None
    context = (options.context or Context()).for_corpus(ordered)
    encoded = encode(texts, options.vocabulary, context.borders, base.vocabulary if base else None)
    vocabulary, corpus = encoded.vocabulary, encoded.training if ordered else encoded.training.shuffled()
    if not len(corpus.words):
        raise InputError("No word of the corpus is left to train on: loosen the `vocabulary` options.")
    topics = count_topics(options, len(corpus.words), base)
    check_size(len(vocabulary), topics)
    holdout = default_share(len(corpus.words)) if options.holdout is None else options.holdout
    regularizers = assign_topics(options.regularizers, topics)
    guide = GuidanceBuilder(topics, vocabulary, corpus, earlier, list(encoded.warnings))
    guidance = guide.build(regularizers)
    if base:
        counts, background = base.phi_over(vocabulary) * base.em.topic_counts, base.em.background
        guidance = replace(
            guidance, continued=counts, memory=options.memory, background=guidance.background or background
        )
    if not ordered:
        guide.warnings.append("The corpus has no word order, so each token's context is its whole document.")
    if topics > len(vocabulary) or 10 * topics > len(corpus.words):
        guide.warnings.append(
            f"{topics} topics are too many for {len(corpus.words)} tokens of {len(vocabulary)} words."
        )
    settled = {"topics": topics, "holdout": holdout, "context": context, "regularizers": regularizers}
    return Training(
        options.model_copy(update=settled | {"vocabulary": vocabulary.options}),
        guide.warnings,
        vocabulary,
        encoded.corpus,
        corpus,
        ordered,
        FitOptions(topics, options.seed, options.passes, holdout, options.start, context, options.batches),
        guidance,
    )


def count_topics(options: TrainingOptions, tokens: int, base: TopicModel | None) -> int:
    if base is None:
        suited = min(max(round((tokens / 50) ** 0.5), 2), USUAL_TOPICS)
        return options.topics or max(suited, least_topics(options.regularizers))
    kept = len(base.em.topic_counts)
    if options.topics not in (None, kept):
        raise InputError(f"A continued model keeps its {kept} topics: leave `topics` out.")
    return kept
