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
from engine.text import Text, TextSizes, Vocabulary
from engine.text.non_answers import is_non_answer
from engine.training.encoder_choice import (
    ARTICLE_CHARACTERS,
    REVIEW_CHARACTERS,
    SHORT_CHARACTERS,
    FindEncoder,
    choose_encoder,
)
from engine.training.options import TrainingOptions
from engine.training.predicting import ClauseCounts, PredictionPlan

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
BY_OPENING = "It reads the opening of each, since they are long."
NO_CLAUSES = "Long documents on one subject are not cut into clauses, so sentiment is read only on request."
AS_BEFORE = "A continued model reads text as before."


class ReaderChoice(NamedTuple):
    """`reasons` say in words why the `encoder`, the `unit` and the `sentiment` are as they are."""

    reader: ClauseReader
    reasons: dict[str, str]
    warnings: list[str]
    plan: PredictionPlan | None = None  # for a predictor that the reader is yet to get


class ClauseSample:
    """Some of a corpus's clauses. No text is read until they are asked for."""

    def __init__(self, texts: TextParts, reader: ClauseReader) -> None:
        self._texts, self.reader = texts, reader

    @cached_property
    def _documents(self) -> list[Text]:
        texts = self._texts
        wanted = min(SAMPLE_DOCUMENTS, SAMPLE_CHARACTERS * texts.documents // max(texts.characters, 1))
        edges = np.linspace(0, texts.documents, SAMPLE_RUNS + 1).astype(int).tolist()
        runs = [range(first, end)[: wanted // SAMPLE_RUNS + 1] for first, end in pairwise(edges)]
        longest = SAMPLE_CHARACTERS // SAMPLE_RUNS
        return [text[:longest] for run in runs if run for text in texts.at(run)]

    @cached_property
    def clauses(self) -> Clauses:
        return self.reader.cut(self._documents)

    @cached_property
    def opinions(self) -> OpinionCheck:
        """Whether random ones praise or complain. The model's own encoder judges, so no other is loaded."""
        assert self.reader.encoder
        clauses = list(filter(None, self.clauses.texts))
        chosen = [
            clauses[number] for number in np.random.default_rng(0).permutation(len(clauses))[:SAMPLE_CLAUSES]
        ]
        return is_opinionated(SentimentReader.of(VectorSource(self.reader.encoder)).scores(chosen))

    def whole_corpus(self, reader: ClauseReader) -> ClauseCounts:
        """About what this reader will cut the whole corpus into."""
        clauses = (reader.cut(self._documents) if reader.by_opening else self.clauses).texts
        times = self._texts.documents / max(len(self._documents), 1)
        return ClauseCounts(
            self._texts.documents, round(times * len(clauses)), round(times * sum(map(len, clauses)))
        )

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
    has_categories: bool = False,
) -> ReaderChoice:
    """What the options leave to `auto` is judged on a sample of the texts. `base` is a continued model."""
    by_encoder = choose_encoder(sizes, options, vocabulary, base, find)
    sample = ClauseSample(texts, ClauseReader(vocabulary, by_encoder.encoder))
    length, is_mixed = sizes.characters / max(sizes.documents, 1), len(vocabulary.options.languages) > 1
    # Only the encoder can link the words of several languages, so there it has to read them all.
    is_article = by_encoder.encoder and not is_mixed and SHORT_CHARACTERS < length <= ARTICLE_CHARACTERS
    if base:
        chosen_unit, unit_reason = _unit_to_continue(options, base)
    elif is_article and length > REVIEW_CHARACTERS and options.unit == "auto":
        chosen_unit, unit_reason = "document", f"The documents average over {REVIEW_CHARACTERS:,} characters."
    else:
        chosen_unit, unit_reason = _choose_unit(options, sample)
    by_opening = base.by_opening if base else bool(is_article) and chosen_unit == "document"
    by_opening &= options.sentiment is not True
    if base and options.sentiment == "auto":
        by_sentiment = SentimentChoice(base.sentiment, AS_BEFORE)
    elif by_opening and options.sentiment == "auto":
        by_sentiment = SentimentChoice(None, NO_CLAUSES)
    else:
        opinions = sample.opinions if options.sentiment == "auto" and by_encoder.encoder else None
        languages = vocabulary.options.languages
        by_sentiment = choose_sentiment(options.sentiment, opinions, by_encoder.encoder, languages, find)
    judgements = base.judgements if base else frozenset()
    if not base and by_encoder.encoder and not by_opening and sample.opinions.opinionated:
        judgements = judging_words(by_encoder.encoder, vocabulary)
    reader = replace(
        sample.reader,
        unit=chosen_unit,
        sentiment=by_sentiment.reader,
        judgements=judgements,
        by_opening=by_opening,
    )
    plan = None
    if base and reader.sentiment is base.sentiment and not options.encode_all:
        reader = replace(reader, predictor=base.predictor)
    elif reader.encoder and not options.encode_all:
        plan = PredictionPlan.of(sample.whole_corpus(reader), is_demanding=has_categories or is_mixed)
    encoder_reason = f"{by_encoder.reason} {BY_OPENING}" if by_opening else by_encoder.reason
    return ReaderChoice(
        reader,
        {"encoder": encoder_reason, "unit": unit_reason, "sentiment": by_sentiment.reason},
        [warning for warning in (by_encoder.warning, by_sentiment.warning) if warning],
        plan,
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
