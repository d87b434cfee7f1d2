"""From texts and a request to a training run."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from engine.corpus import Corpus
from engine.editing.descent import AnnotatedModel
from engine.editing.inheritance import Inheritance
from engine.editing.sameness import as_read_with
from engine.editing.subjects import shows
from engine.em.fit import fit
from engine.em.guidance import Guidance
from engine.em.holdout import default_share
from engine.em.infer import Tagger
from engine.em.model import EmModel
from engine.em.options import Context, FitOptions
from engine.em.state import State
from engine.encoder.reading import corpus_vectors
from engine.errors import InputError
from engine.model.fit_scale import FitScale
from engine.model.keywords import choose_keywords
from engine.model.topic_model import TopicModel
from engine.parts import TextParts
from engine.tagging.fit import calibrate
from engine.text import Text, Vocabulary, encode
from engine.text.stop_lists import with_named_stop_words
from engine.training.encoder_choice import EncoderChoice, FindEncoder, choose_encoder, no_encoders
from engine.training.options import TrainingOptions
from engine.training.regularizers.options import SeedWords
from engine.training.size import TrainingSize
from engine.training.starting import Starter
from engine.training.themes import Clustered

# The threshold of fit comes from at most this many documents and tokens.
CALIBRATING_DOCUMENTS, CALIBRATING_TOKENS = 3000, 100_000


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
    encoding: EncoderChoice
    clustered: Clustered | None
    inheritance: Inheritance | None

    def passes(self, checkpoint: Mapping[str, np.ndarray] | None = None) -> Iterator[State]:
        """The state after each pass, from the beginning or from the arrays of an earlier state."""
        start = checkpoint if checkpoint is not None and self._resumes(checkpoint) else None
        return fit(self.trained_on, len(self.vocabulary), self.fit_options, start, self.guidance)

    def _resumes(self, checkpoint: Mapping[str, np.ndarray]) -> bool:
        """An earlier attempt may have found other themes: on another machine, or with no encoder at hand."""
        owners = self.clustered.centres.owners if self.clustered else np.empty(0)
        shape = len(self.vocabulary), self.fit_options.topics
        return checkpoint["phi"].shape == shape and np.array_equal(checkpoint.get("owners", []), owners)

    def model(self, state: State) -> TopicModel:
        em = state.model
        perplexities = np.where(em.topic_counts >= 1, state.topic_perplexity or np.nan, np.nan)
        keywords, encoder = choose_keywords(em, self.trained_on), self.encoding.encoder
        return TopicModel(
            self.vocabulary, em, keywords, perplexities, encoder, self._fit_scale(em)
        ).relabelled()

    def unshown_seeds(self, model: TopicModel) -> Iterator[str]:
        """A warning for each list of seed words whose topic has come out as something else."""
        for each in self.options.regularizers:
            for words, topic in (
                zip(each.words, each.topics or (), strict=True) if isinstance(each, SeedWords) else ()
            ):
                ids = [id for word in words for id in self.vocabulary.indexes(word)]
                if not shows(model.keywords[topic], np.unique(ids)):
                    yield (
                        f"The seed words {', '.join(words)} came out as {model.labels[topic]!r}: "
                        "little text is about them alone. An `add` edit with them makes a narrower topic."
                    )

    def _fit_scale(self, em: EmModel) -> FitScale:
        documents = self.clustered.documents if self.clustered else np.flatnonzero(self.corpus.lengths)
        order = np.random.default_rng(0).permutation(len(documents))[:CALIBRATING_DOCUMENTS]
        order = order[: self.corpus.lengths[documents[order]].cumsum().searchsorted(CALIBRATING_TOKENS) + 1]
        sample, clusters = (
            self.corpus.select(documents[order]),
            self.clustered.clusters[order] if self.clustered else None,
        )
        theta = Tagger(em).tag(sample).mean
        return calibrate(em, sample, theta, self.vocabulary.options.min_df or 1, clusters)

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
    check_size: Callable[[TrainingSize], None] = lambda size: None,
    find_encoder: FindEncoder = no_encoders,
    report_encoded: Callable[[int], None] = lambda documents: None,
    parent: AnnotatedModel | None = None,
) -> Training:
    """Read the texts, and settle the options left to the corpus. `check_size` runs before any W × T array.

    The topics start from those of `parent`, which by default is any continued model.
    """
    if not ordered and options.encoder not in ("auto", "none"):
        raise InputError(
            "An encoder reads sentences, and this corpus has no word order: leave `encoder` out."
        )
    base = earlier[options.continue_from] if options.continue_from else None
    context, listed = (options.context or Context()).for_corpus(ordered), list(texts)
    known = _vocabulary_to_continue(base.vocabulary, options.vocabulary.extra_stop_words) if base else None
    encoded = encode(TextParts.of(listed), options.vocabulary, context.borders, known)
    vocabulary, every, sized = encoded.vocabulary, encoded.joined(), encoded.sizes
    if not len(every.without_repeats().words):
        raise InputError("No word of the corpus is left to train on: loosen the `vocabulary` options.")
    choice = choose_encoder(sized, options, vocabulary, base, find_encoder)
    characters = sized.characters if choice.encoder else 0
    size = TrainingSize(len(vocabulary), options.topics or 1, len(every), len(every.words), characters)
    check_size(size)
    if choice.encoder:
        vectors = corpus_vectors(listed, vocabulary, choice.encoder, report_encoded)
        every = replace(every, vectors=vectors)
    corpus = every.without_repeats() if ordered or choice.encoder else every.without_repeats().shuffled()

    starter = Starter(
        options, vocabulary, corpus, earlier, lambda topics: check_size(size._replace(topics=topics))
    )
    if parent := parent or (AnnotatedModel(base) if base else None):
        check_size(size._replace(topics=len(parent.model.keywords)))
        model = as_read_with(parent.model.for_corpus(ordered), vocabulary, choice.encoder)
        start = starter.from_parent(replace(parent, model=model))
    else:
        start = starter.afresh()

    topics = start.topics
    holdout = default_share(len(corpus.words)) if options.holdout is None else options.holdout
    settled = {"topics": topics, "holdout": holdout, "context": context, "regularizers": start.regularizers}
    settled |= {
        "vocabulary": vocabulary.options,
        "encoder": choice.encoder.id.name if choice.encoder else "none",
    }
    return Training(
        options.model_copy(update=settled),
        [*encoded.warnings, *start.warnings, *_warnings(choice, ordered, topics, corpus, vocabulary)],
        vocabulary,
        every,
        corpus,
        ordered,
        FitOptions(topics, options.seed, options.passes, holdout, options.start, context, options.batches),
        start.guidance,
        choice,
        start.clustered,
        start.inheritance,
    )


def _vocabulary_to_continue(base: Vocabulary, stop_words: list[str]) -> Vocabulary:
    """The same, less any further stop words."""
    if not (further := [word for word in stop_words if word not in base.options.extra_stop_words]):
        return base
    options = base.options.model_copy(update={"extra_stop_words": [*base.options.extra_stop_words, *further]})
    stopped = set(map(base.index, further))
    kept = [word for word in range(len(base)) if word not in stopped]
    keys = [base.keys[word] for word in kept]
    gone = set(base.keys) - set(keys)
    phrases = [phrase for phrase in base.phrases if gone.isdisjoint(phrase.terms)]
    normalizer = with_named_stop_words(replace(base.normalizer, options=options))
    return Vocabulary([base.words[word] for word in kept], normalizer, keys, phrases)


def _warnings(
    choice: EncoderChoice, ordered: bool, topics: int, corpus: Corpus, vocabulary: Vocabulary
) -> Iterator[str]:
    if choice.warning:
        yield choice.warning
    if not ordered:
        yield "The corpus has no word order, so each token's context is its whole document."
    if topics > len(vocabulary) or 10 * topics > len(corpus.words):
        yield f"{topics} topics are too many for {len(corpus.words)} tokens of {len(vocabulary)} words."
