"""What a model learns of its corpus's writing before it counts: language, exceptions, negations.

All members of a group survey the same texts, and so learn the same.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from math import gcd

import numpy as np

from engine.corpus.parts import TextParts
from engine.text.build.counting import FormTerms, TermReader
from engine.text.build.forms import Forms
from engine.text.build.lemma_exceptions import with_exceptions
from engine.text.build.spelling import TokenSample
from engine.text.build.stop_words import with_named_stop_words, with_stop_list
from engine.text.build.tally import Ids
from engine.text.languages import korean, stop_lists
from engine.text.languages.identification import further_languages
from engine.text.languages.lemmas import has_lemmas
from engine.text.neighbour_rules import NeighbourRules
from engine.text.normalizer import Normalizer
from engine.text.options import VocabularyOptions
from engine.text.tokens import APART, Cutting, Gaps, Text, blanked

# A corpus of up to this many characters is its own survey. That of a larger one has about this many.
WHOLE_CHARACTERS, SURVEY_CHARACTERS = 40_000_000, 8_000_000
# A survey has at least this many documents; long ones are cut short to fit.
LEAST_DOCUMENTS = 64
# A document takes as much memory as this many characters, even if it has none.
DOCUMENT_CHARACTERS = 8
# A corpus's language and its names show in its most frequent forms.
FREQUENT_FORMS = 10_000
# Negations and phrases are found in this many tokens, taken in runs of this many.
SAMPLE_TOKENS, RUN_TOKENS = 600_000, 1 << 10
# Wrapping and rare languages are found in about this many texts and characters, and so many from either end.
# They are taken in this many runs from all over the corpus.
WHOLE_TEXT_RUNS = 100
WHOLE_TEXTS, WHOLE_TEXT_CHARACTERS, TEXT_END = 3000, 1_500_000, 5000


def reading_size(texts: TextParts, positions: range | None = None) -> int:
    """The memory that reading these texts, or those at `positions`, takes at once, in characters."""
    if positions is None:
        return texts.characters + DOCUMENT_CHARACTERS * texts.documents
    if texts.lengths is None:
        return reading_size(texts) * len(positions) // texts.documents
    return int(texts.lengths[positions.start : positions.stop].sum()) + DOCUMENT_CHARACTERS * len(positions)


def texts_to_survey(texts: TextParts) -> TextParts:
    """The corpus itself if it is small, or else documents from all over it."""
    if reading_size(texts) <= WHOLE_CHARACTERS:
        return texts
    return spread(texts, max(texts.documents * SURVEY_CHARACTERS // reading_size(texts), LEAST_DOCUMENTS))


def spread(texts: TextParts, documents: int) -> TextParts:
    """About so many of the documents, evenly spaced, and of a very long one only its start."""
    step, longest = max(texts.documents // documents, 1), SURVEY_CHARACTERS // LEAST_DOCUMENTS
    # A step that shares a factor with the corpus's period could meet only one of two languages that take
    # turns, or only copies of one text.
    while step > 1 and gcd(step, 6 * texts.documents) > 1:
        step += 1
    chosen = range(0, texts.documents, step)

    def at(positions: range) -> Iterator[Text]:
        return (
            text[:longest] for text in texts.at(chosen[positions.start : positions.stop : positions.step])
        )

    return TextParts(len(chosen), min(texts.characters // step, len(chosen) * longest), at)


def whole_texts(texts: TextParts) -> list[str]:
    """A small sample of the documents that are strings. Of a long one, it has both ends."""
    wanted = min(WHOLE_TEXTS, WHOLE_TEXT_CHARACTERS * texts.documents // max(texts.characters, 1))
    runs = 1 if wanted >= texts.documents else min(WHOLE_TEXT_RUNS, texts.documents)
    edges = np.linspace(0, texts.documents, runs + 1).astype(int).tolist()
    sample = (
        text for first, end in pairwise(edges) for text in texts.at(range(first, end)[: wanted // runs + 1])
    )
    return [
        text if len(text) <= 2 * TEXT_END else f"{text[:TEXT_END]}\n{text[-TEXT_END:]}"
        for text in sample
        if isinstance(text, str)
    ]


def new_normalizer(
    options: VocabularyOptions, survey: Forms, sample: list[str], cutting: Cutting
) -> Normalizer:
    """Settles the language, the stop words and the lemmas. `sample` has some of the survey's texts."""
    frequent = _frequent(survey)
    if options.language == "auto":
        found = stop_lists.detect(frequent)
        found = found + further_languages(blanked(sample, options.skip, cutting), found) if found else ["und"]
        options = options.model_copy(update={"language": found if len(found) > 1 else found[0]})
    korean_stems = "ko" in options.languages and options.lemmatize is not False and korean.is_installed()
    if options.lemmatize is None:
        possible = korean_stems or any(map(has_lemmas, options.languages))
        options = options.model_copy(update={"lemmatize": possible and bool(frequent)})
    if options.stop_words == "auto" and survey.is_given.any() and not frequent:
        options = options.model_copy(update={"stop_words": "none"})
    plain = Normalizer(
        options, frozenset(), wrapping=cutting.wrapping, by_language=True, korean_stems=korean_stems
    )
    return with_named_stop_words(with_exceptions(with_stop_list(plain), frequent))


def with_negations(normalizer: Normalizer, survey: FormTerms) -> Normalizer:
    """The normalizer with the words that the survey negates often."""
    forms, gaps = _sampled(survey.forms)
    negated = NeighbourRules(normalizer, survey.numbers).often_negated(survey.of_forms.take(forms), gaps)
    return replace(normalizer, negated=negated)


def sample_of(survey: TermReader) -> TokenSample:
    """Tokens from all over the survey, stop words among them."""
    forms, gaps = _sampled(survey.forms)
    terms = survey.neighbours.read(survey.of_forms.take(forms), gaps)
    among_written = (~survey.forms.is_given).cumsum(dtype=np.int32) - 1
    return TokenSample(
        among_written.clip(0).take(forms), terms, gaps, survey.forms.written, survey.names, survey.numbers
    )


def _frequent(survey: Forms) -> dict[str, int]:
    """The counts of the most frequent written forms, in falling order."""
    counts = (survey.tally["opening"] + survey.tally["inner"])[~survey.is_given]
    top = np.argsort(-counts, kind="stable")[:FREQUENT_FORMS]
    return dict(zip(map(survey.written.__getitem__, top.tolist()), counts[top].tolist(), strict=True))


def _sampled(survey: Forms) -> tuple[Ids, Gaps]:
    """The forms and the gaps of evenly spaced runs of tokens, or of all."""
    step = sum(len(part.gaps) for part in survey.parts) // SAMPLE_TOKENS + 1
    runs = [
        (part, rows, slice(start, start + RUN_TOKENS))
        for part, rows in zip(survey.parts, survey.rows, strict=True)
        for start in range(0, len(part.gaps), RUN_TOKENS)
    ]
    forms, gaps = [np.empty(0, np.int32)], [np.empty(0, np.uint8)]
    for part, rows, run in runs[::step]:
        forms.append(rows.take(part.corpus.words[run]))
        gaps.append(part.gaps[run].copy())
        if step > 1:
            gaps[-1][0] = APART
    return np.concatenate(forms), np.concatenate(gaps)
