"""How a run reads its texts: with which encoder, by document or by clause, and with sentiment or without."""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.corpus.parts import TextParts
from engine.encoder.clauses import Clauses, summed_states
from engine.errors import InputError
from engine.means import Floats, unit
from engine.model.clause_reader import ClauseReader, Unit
from engine.model.opinion_words import judging_words
from engine.model.topic_model import TopicModel
from engine.sentiment.choice import SentimentChoice, choose_sentiment
from engine.sentiment.reader import SentimentReader
from engine.sentiment.scores import SAMPLE_CLAUSES, OpinionCheck, is_opinionated
from engine.sentiment.vector_source import VectorSource
from engine.text import TextSizes, Vocabulary
from engine.text.non_answers import is_non_answer
from engine.training.encoder_choice import SHORT_CHARACTERS, EncoderChoice, FindEncoder, choose_encoder
from engine.training.options import TrainingOptions

# The sample is this many runs of documents from all over the corpus, within both sizes.
SAMPLE_RUNS, SAMPLE_DOCUMENTS, SAMPLE_CHARACTERS = 20, 2000, 400_000
# Documents have room for several subjects if the mean clause stands in one of at least so many clauses.
# Queries and tweets have 1 to 3, and reviews 4 to 14. No document counts as longer than the second number.
SEVERAL_CLAUSES, MOST_CLAUSES = 3.5, 20
# They have several if they give opinions, or if neighbouring clauses have less than this mean cosine, once
# centred. Abstracts have about 0.13, and news 0.18 to 0.24.
ONE_SUBJECT_COSINE = 0.15
# The pairs of neighbours that this is measured on, and the fewest that tell anything.
SAMPLE_PAIRS, LEAST_PAIRS = 250, 30
AS_BEFORE = "A continued model reads text as before."


class ReaderChoice(NamedTuple):
    """`reasons` say in words why the `encoder`, the `unit` and the `sentiment` are as they are."""

    reader: ClauseReader
    reasons: dict[str, str]
    warnings: list[str]


class ClauseSample:
    """Some of a corpus's clauses. No text is read until they are asked for."""

    def __init__(self, texts: TextParts, reader: ClauseReader) -> None:
        self._texts, self.reader = texts, reader

    @cached_property
    def clauses(self) -> Clauses:
        texts = self._texts
        wanted = min(SAMPLE_DOCUMENTS, SAMPLE_CHARACTERS * texts.documents // max(texts.characters, 1))
        edges = np.linspace(0, texts.documents, SAMPLE_RUNS + 1).astype(int).tolist()
        runs = [range(first, end)[: wanted // SAMPLE_RUNS + 1] for first, end in pairwise(edges)]
        longest = SAMPLE_CHARACTERS // SAMPLE_RUNS
        return self.reader.cut([text[:longest] for run in runs if run for text in texts.at(run)])

    @cached_property
    def opinions(self) -> OpinionCheck:
        """Whether random ones praise or complain. The model's own encoder judges, so no other is loaded."""
        assert self.reader.encoder
        clauses = list(filter(None, self.clauses.texts))
        chosen = [
            clauses[number] for number in np.random.default_rng(0).permutation(len(clauses))[:SAMPLE_CLAUSES]
        ]
        return is_opinionated(SentimentReader.of(VectorSource(self.reader.encoder)).scores(chosen))

    def clauses_in_document(self) -> float:
        """The mean, over the clauses, of how many their documents have. Non-answers do not count."""
        counts = np.minimum(np.diff(self.clauses.firsts), MOST_CLAUSES)
        openings = [self.clauses.texts[first] for first in self.clauses.firsts[:-1]]
        counts = counts[(counts > 1) | [bool(text) and not is_non_answer(text) for text in openings]]
        return float(counts @ counts / max(counts.sum(), 1))

    def neighbour_cosines(self) -> Floats:
        """Between the centred vectors of random clauses and those that follow them in their documents."""
        assert self.reader.encoder
        followed = np.setdiff1d(np.arange(len(self.clauses.texts)), self.clauses.firsts - 1)
        chosen = np.random.default_rng(0).permutation(followed)[:SAMPLE_PAIRS]
        texts = [self.clauses.texts[number] for number in (*chosen, *(chosen + 1))]
        vectors = unit(summed_states(self.reader.encoder, texts))
        earlier, later = np.split(unit(vectors - vectors.mean(0)), 2)
        return (earlier * later).sum(1)


def choose_reader(
    texts: TextParts,
    sizes: TextSizes,
    options: TrainingOptions,
    vocabulary: Vocabulary,
    base: TopicModel | None,
    find: FindEncoder,
) -> ReaderChoice:
    """What the options leave to `auto` is judged on a sample of the texts. `base` is a continued model."""
    by_encoder = choose_encoder(sizes, options, vocabulary, base, find)
    sample = ClauseSample(texts, ClauseReader(vocabulary, by_encoder.encoder))
    chosen_unit, unit_reason = _unit_to_continue(options, base) if base else _choose_unit(options, sample)
    if by_encoder.only_for_clauses and chosen_unit == "document":
        reason = f"The texts average over {SHORT_CHARACTERS} characters, which is enough for words alone."
        by_encoder, sample.reader = EncoderChoice(None, reason), ClauseReader(vocabulary)
    if base and options.sentiment == "auto":
        by_sentiment = SentimentChoice(base.sentiment, AS_BEFORE)
    else:
        opinions = sample.opinions if options.sentiment == "auto" and by_encoder.encoder else None
        languages = vocabulary.options.languages
        by_sentiment = choose_sentiment(options.sentiment, opinions, by_encoder.encoder, languages, find)
    judgements = base.judgements if base else frozenset()
    if not base and by_encoder.encoder and sample.opinions.opinionated:
        judgements = judging_words(by_encoder.encoder, vocabulary)
    return ReaderChoice(
        replace(sample.reader, unit=chosen_unit, sentiment=by_sentiment.reader, judgements=judgements),
        {"encoder": by_encoder.reason, "unit": unit_reason, "sentiment": by_sentiment.reason},
        [warning for warning in (by_encoder.warning, by_sentiment.warning) if warning],
    )


def _choose_unit(options: TrainingOptions, sample: ClauseSample) -> tuple[Unit, str]:
    if options.unit != "auto":
        return options.unit, "The request asked for it, or a model which it replaces had it."
    if sample.reader.encoder is None:
        return "document", "Without an encoder, a clause has too few words to tell its subject."
    if (clauses := sample.clauses_in_document()) < SEVERAL_CLAUSES:
        return (
            "document",
            f"The documents are too short for several subjects, with about {clauses:.1f} clauses.",
        )
    if sample.opinions.opinionated:
        return "clause", f"The documents give opinions, in about {clauses:.1f} clauses each."
    if len(cosines := sample.neighbour_cosines()) < LEAST_PAIRS:
        return "document", "The corpus is too small to tell whether its documents have several subjects."
    measured = f"neighbouring clauses have a mean cosine of {cosines.mean():.2f}"
    if cosines.mean() < ONE_SUBJECT_COSINE:
        return "clause", f"A document has several subjects: {measured}, which is under {ONE_SUBJECT_COSINE}."
    return "document", f"A document keeps to one subject: {measured}, which is {ONE_SUBJECT_COSINE} or more."


def _unit_to_continue(options: TrainingOptions, base: TopicModel) -> tuple[Unit, str]:
    if options.unit not in ("auto", base.unit):
        raise InputError(
            f"A continued model keeps its unit, {base.unit}: leave `unit` out, or use `replaces`."
        )
    return base.unit, AS_BEFORE
