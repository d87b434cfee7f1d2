"""From texts and a request to a training run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.corpus.arrays import Corpus
from engine.corpus.parts import TextParts
from engine.corpus.spool import Sample, SpooledCorpus
from engine.editing.categories import Categorized
from engine.editing.encoded_examples import pinned
from engine.editing.inheritance import Inheritance
from engine.editing.lineage import AnnotatedModel
from engine.editing.novelty import loose_clusters
from engine.editing.sameness import as_read_with
from engine.editing.subjects import shows
from engine.em.em_model import EmModel
from engine.em.fit import fit
from engine.em.guidance import Guidance
from engine.em.holdout import default_share
from engine.em.options import Context, FitOptions
from engine.em.state import State
from engine.errors import InputError
from engine.model.clause_reader import ClauseReader
from engine.model.examples import Examples, TopicExample
from engine.model.fit_scale import UNFIT_SHARE, FitScale
from engine.model.keywords import KEYWORDS, choose_keywords
from engine.model.opinion_words import bare_clusters
from engine.model.topic_model import TopicModel
from engine.tagging.document_fit import calibrate
from engine.tagging.topic_words import words_in_mentions
from engine.text import Text, Vocabulary
from engine.training.encoding import ReadCorpus, read_corpus
from engine.training.first_clusters import Clustered
from engine.training.host import NO_HOST, Host, TrainingSize
from engine.training.options import TrainingOptions
from engine.training.regularizers.options import SeedWords
from engine.training.start import Starter

# A text may leave the subject of its opening, so that only leans on its tokens: by four times at most.
OPENING_MEANING = 0.15


@dataclass(frozen=True)
class Training:
    """A run that is ready to start. `trained_on` is what EM sees of the corpus: no repeats, bags shuffled.

    All but the passes and tagging looks at a sample, which for a small corpus is the whole of it.
    """

    options: TrainingOptions
    warnings: list[str]
    read: ReadCorpus
    sample: Sample
    trained_on: SpooledCorpus
    trained_sample: Corpus
    ordered: bool
    fit_options: FitOptions
    guidance: Guidance
    clustered: Clustered | None
    inheritance: Inheritance | None
    categorized: Categorized | None

    @property
    def vocabulary(self) -> Vocabulary:
        return self.read.vocabulary

    def passes(self, checkpoint: Mapping[str, np.ndarray] | None = None) -> Iterator[State]:
        """The state after each pass, from the beginning or from the arrays of an earlier state."""
        start = checkpoint if checkpoint is not None and self._resumes(checkpoint) else None
        return fit(self.trained_on, len(self.vocabulary), self.fit_options, start, self.guidance)

    def _resumes(self, checkpoint: Mapping[str, np.ndarray]) -> bool:
        """An earlier attempt may have found other clusters: on another machine, or without the encoder."""
        owners = self.clustered.centres.owners if self.clustered else np.empty(0)
        shape = len(self.vocabulary), self.fit_options.topics
        return checkpoint["phi"].shape == shape and np.array_equal(checkpoint.get("owners", []), owners)

    def model(self, state: State) -> TopicModel:
        em = state.model
        if self.guidance.continued is not None and not (self.options.continue_from and self.options.memory):
            # The counts that only held the topics in place are no tokens of any corpus.
            em = replace(em, topic_counts=(em.topic_counts / (1 + self.guidance.memory)).astype(np.float32))
        perplexities = np.where(em.topic_counts >= 1, state.topic_perplexity or np.nan, np.nan)
        keywords, scale = choose_keywords(em, self.trained_sample), self._fit_scale(em)
        model = TopicModel.reading_with(
            self.read.choice.reader,
            em,
            keywords,
            perplexities=perplexities,
            fit_scale=scale,
            general=self.clustered.general if self.clustered else None,
        )
        if not self.inheritance:
            model = replace(self._with_examples(model), loose=loose_clusters(model, self.trained_sample))
        return model.relabelled(said=words_in_mentions(model, self.trained_sample))

    def _with_examples(self, model: TopicModel) -> TopicModel:
        """The categories' examples, or the lists of seed words."""
        lists = (each for each in self.options.regularizers if isinstance(each, SeedWords))
        seeds = [
            TopicExample(topic, "words", words)
            for each in lists
            for words, topic in zip(each.words, each.topics or (), strict=True)
        ]
        examples, read = (
            (self.categorized.examples, self.categorized.read) if self.categorized else (seeds, None)
        )
        made = Examples(made=frozenset(each.topic for each in examples))
        return pinned(replace(model, examples=made), examples, read)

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
        corpus, _ = self.sample.corpus.units()
        _, documents, clusters, _ = self.clustered or (None, np.flatnonzero(corpus.lengths), None, None)
        # With no `others`, the user has said that the categories cover the corpus.
        unfit_share = UNFIT_SHARE if self.options.others else 0
        return calibrate(em, corpus, documents, self.vocabulary.options.min_df or 1, clusters, unfit_share)

    @property
    def why_no_perplexity(self) -> str:
        """The reason to give when the last state has no perplexity."""
        if self.options.passes == 1:
            return "A single pass trains on every passage, so none was held out."
        if self.options.holdout or not default_share(self.trained_on.tokens):
            return "The corpus is too small to hold passages out."
        return "No passages were held out: set `holdout` above 0, or evaluate the model on another corpus."


def prepare(
    texts: TextParts | Iterable[Text],
    options: TrainingOptions,
    earlier: Mapping[str, TopicModel],
    ordered: bool = True,
    parent: AnnotatedModel | None = None,
    host: Host = NO_HOST,
    examples: Sequence[TopicExample] = (),
) -> Training:
    """Read the texts, and settle the options left to the corpus.

    The topics start from those of `parent`, which by default is any continued model. `examples` are those
    of categories: topics 0, 1 and so on or, with a parent, topics of its own and new ones after them.
    """
    if not ordered and options.encoder not in ("auto", "none"):
        raise InputError(
            "An encoder reads sentences, and this corpus has no word order: leave `encoder` out."
        )
    if not ordered and (options.unit == "clause" or options.sentiment is True):
        raise InputError(
            "This corpus has no word order, and so no clauses: leave `unit` and `sentiment` out."
        )
    base = earlier[options.continue_from] if options.continue_from else None
    context = (options.context or Context()).for_corpus(ordered)
    read = read_corpus(
        texts if isinstance(texts, TextParts) else TextParts.of(texts),
        options,
        context,
        base,
        host,
        bool(examples),
    )
    vocabulary, reader, sample = read.vocabulary, read.choice.reader, read.corpus.sample()
    encoder = reader.encoder
    if reader.by_opening and context.meaning is None:
        context = replace(context, meaning=OPENING_MEANING)

    def as_trained(corpus: Corpus) -> Corpus:
        return corpus.without_repeats().shuffled_unless(ordered)

    trained_on, trained_sample = read.corpus, as_trained(sample.corpus)
    if trained_sample is not sample.corpus:
        trained_on = trained_on.changed(lambda _, part: as_trained(part))
    if not len(trained_sample.words):
        raise InputError("No word of the corpus is left to train on: loosen the `vocabulary` options.")

    def check_topics(topics: int) -> None:
        batch_tokens = min(options.batches.size, trained_on.tokens) if options.batches else 0
        host.check_size(TrainingSize(len(vocabulary), topics, len(trained_on), batch_tokens))

    find_bare = partial(bare_clusters, reader) if reader.judgements else None
    starter = Starter(options, vocabulary, trained_sample, earlier, check_topics, find_bare)
    if not host.group.leads:
        start = starter.following(host.group.leaders({}))
    elif parent := parent or (AnnotatedModel(base) if base else None):
        check_topics(len(parent.model.keywords))
        model = as_read_with(parent.model.for_corpus(ordered), vocabulary, encoder)
        start = starter.from_parent(replace(parent, model=model), examples) or starter.afresh()
    elif examples:
        start = starter.from_categories(_without_topics(reader, context), examples)
    else:
        start = starter.afresh()
    if host.group.leads and host.group.size > 1:
        host.group.leaders(start.to_arrays())

    topics = start.topics
    holdout = default_share(trained_on.tokens) if options.holdout is None else options.holdout
    # By words alone, categories start from every passage's words, and so no passage is unseen.
    holdout = options.holdout or 0.0 if examples and not encoder else holdout
    settled = {"topics": topics, "holdout": holdout, "context": context, "regularizers": start.regularizers}
    settled |= {"vocabulary": vocabulary.options, "encoder": encoder.id.name if encoder else "none"}
    settled |= {"unit": reader.unit, "sentiment": bool(reader.sentiment)}
    return Training(
        options.model_copy(update=settled),
        [*read.warnings, *start.warnings, *_warnings(read, ordered, topics, trained_on.tokens)],
        read,
        sample,
        trained_on,
        trained_sample,
        ordered,
        FitOptions(topics, options.seed, options.passes, holdout, options.start, context, options.batches),
        start.guidance,
        start.clustered,
        start.inheritance,
        start.categorized,
    )


def _without_topics(reader: ClauseReader, context: Context) -> TopicModel:
    """A model that can only read text."""
    em = EmModel(np.zeros((len(reader.vocabulary), 0), np.float32), np.zeros(0, np.float32), context)
    return TopicModel.reading_with(reader, em, np.zeros((0, KEYWORDS), np.int32))


def _warnings(read: ReadCorpus, ordered: bool, topics: int, tokens: int) -> Iterator[str]:
    yield from read.choice.warnings
    if not ordered:
        yield "The corpus has no word order, so each token's context is its whole document."
    if topics > len(read.vocabulary) or 10 * topics > tokens:
        yield f"{topics} topics are too many for {tokens} tokens of {len(read.vocabulary)} words."
