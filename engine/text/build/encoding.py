"""Raw text to a vocabulary and an encoded corpus, in memory that does not grow with the corpus."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import accumulate, compress, groupby
from typing import NamedTuple

import numpy as np

from engine.corpus.arrays import Corpus
from engine.corpus.group import ALONE, Group
from engine.corpus.parts import PART_CHARACTERS, TextParts
from engine.processes import process_pool
from engine.readers.seen_hashes import SeenHashes
from engine.text.build.collocations import find_phrases, spell_phrases
from engine.text.build.counting import CorpusCounts, FormTerms, SpooledTerms, TermReader
from engine.text.build.forms import Scanner
from engine.text.build.selection import ChosenWords, choose_words
from engine.text.build.spelling import TokenSample, distinct, spell_forms, spell_negations
from engine.text.build.stop_words import unknown_stop_words, written_stop_words
from engine.text.build.survey import (
    new_normalizer,
    reading_size,
    sample_of,
    texts_to_survey,
    whole_texts,
    with_negations,
)
from engine.text.build.tally import Strings, release_memory
from engine.text.languages import korean
from engine.text.normalizer import Normalizer
from engine.text.options import VocabularyOptions
from engine.text.phrases import MOST_PHRASES
from engine.text.tokens import Borders, Cutting
from engine.text.vocabulary import Vocabulary
from engine.text.wrapping.finding import Wrapping
from engine.text.wrapping.learning import learn_wrapping
from engine.threads import cancelling_pool

# The parts of a round are in memory together. The more there are, the fewer forms are looked up again.
ROUND_CHARACTERS = 32_000_000
PARTS_OF_A_ROUND = -(-ROUND_CHARACTERS // PART_CHARACTERS)
# Wrapping that takes less than this share of the text gets no warning.
NOTABLE_WRAPPING = 0.01
_FILTERS = {"min_df", "max_df_share", "max_words", "deduplicate"}


class TextSizes(NamedTuple):
    """A corpus's texts that are not empty, their characters less wrapping, and whether any came as tokens."""

    documents: int
    characters: int
    has_tokens: bool


@dataclass(frozen=True)
class Encoded:
    """The vocabulary, warnings and sizes of a whole corpus, and this member's own parts of it, on disk."""

    vocabulary: Vocabulary
    warnings: list[str]
    sizes: TextSizes
    _spooled: SpooledTerms
    _numbers: range

    def parts(self) -> Iterator[tuple[int, Corpus]]:
        """Each part with its number, in order, one in memory at a time."""
        return self._spooled.read(self._numbers)

    def joined(self) -> Corpus:
        """All its parts as one corpus in memory."""
        return Corpus.joined([part for _, part in self.parts()])


def encode(
    texts: TextParts,
    options: VocabularyOptions,
    borders: Borders = "document",
    base: Vocabulary | None = None,
    group: Group = ALONE,
    report: Callable[[int], None] = lambda documents: None,
    cores: int = 1,
) -> Encoded:
    """Numbers the texts' words by falling frequency, alike for any group and any number of cores.

    With `base`, text is read as it reads text and its words keep their ids; `options` only filter new words.
    `report` gets the number of documents that this member has read.
    """
    if base:
        options = base.options.model_copy(update=options.model_dump(include=_FILTERS))
    surveyed = texts_to_survey(texts)
    # Each member counts the whole corpus alone if the survey has read it all anyway, or if repeats are to be
    # found, which takes every earlier document.
    counters = ALONE if surveyed is texts or options.deduplicate else group
    with cancelling_pool(cores, "encode") as pool:
        reading = _CorpusReader(texts, options, borders, base, pool, report)
        counts = CorpusCounts(reading_size(texts), counters, pool, lambda: reading.advance(0))
        normalizer, sample = reading.survey(surveyed, counts)
        if surveyed is not texts:
            reading.count(counters.share(len(texts)), normalizer, counts, cores)
        filled, with_words, has_tokens = counts.sizes()
        kept = base.keys if base else []
        selection = choose_words(
            counts.words(), with_words, normalizer.options, kept, given=not sample.written
        )
        vocabulary = _vocabulary(selection, normalizer, sample, counts, base, has_tokens, pool)

    counted = counts.parts.read(counters.share(len(texts)), only=("words", "offsets", "unanswered"))
    own_empty = sum(np.count_nonzero((part.lengths == 0) & ~part.non_answers) for _, part in counted)
    empty = int(counters.total(np.array([own_empty]))[0])
    warnings = _warnings(vocabulary, selection.cut, empty, texts.documents)
    if options.extra_stop_words and not base:
        warnings += _unknown_stop_words(normalizer, counts, counters)
    release_memory()
    wrapped = normalizer.wrapping.characters if normalizer.wrapping else 0
    sizes = TextSizes(filled, round(texts.characters * (1 - wrapped)), has_tokens)
    return Encoded(vocabulary, warnings, sizes, counts.parts, group.share(len(texts)))


class _CorpusReader:
    """One member's reading of a corpus: first the survey, then its own parts."""

    def __init__(
        self,
        texts: TextParts,
        options: VocabularyOptions,
        borders: Borders,
        base: Vocabulary | None,
        pool: Executor,
        report: Callable[[int], None],
    ) -> None:
        self._texts, self._options, self._base = texts, options, base
        self._pool, self._report, self._done = pool, report, 0
        learns = not base and (options.language == "auto" or "boilerplate" in options.skip)
        self._sample = whole_texts(texts) if learns else []
        if base:
            cutting = base.normalizer.cutting
        else:
            cutting = Cutting(
                wrapping=learn_wrapping(self._sample) if "boilerplate" in options.skip else None
            )
        self._scanner = Scanner(options, borders, cutting, SeenHashes() if options.deduplicate else None)

    def survey(self, surveyed: TextParts, counts: CorpusCounts) -> tuple[Normalizer, TokenSample]:
        """The normalizer and a sample of tokens. If the survey is the whole corpus, it is also counted."""
        base, scanner, is_whole = self._base, self._scanner, surveyed is self._texts
        if is_whole:
            forms = scanner.read(surveyed, range(len(surveyed)), self._pool, self.advance)
        else:
            forms = replace(scanner, seen=None).read(
                surveyed, range(len(surveyed)), self._pool, lambda _: None
            )
        if base:
            normalizer = replace(base.normalizer, options=self._options)
        else:
            normalizer = new_normalizer(self._options, forms, self._sample, scanner.cutting)
        terms = FormTerms(forms, normalizer, base)
        normalizer = normalizer if base else with_negations(normalizer, terms)
        reader = TermReader(terms, normalizer)
        if is_whole:
            counts.add(reader)
        return normalizer, sample_of(reader)

    def count(self, numbers: range, normalizer: Normalizer, counts: CorpusCounts, cores: int) -> None:
        """Reads and counts these parts, a round at a time."""
        read, pool = self._scanner.read, self._pool
        with ExitStack() as stack:
            if cores > 1 and not self._scanner.seen:
                read = self._scanner.read_in_processes
                pool = stack.enter_context(process_pool(min(cores, PARTS_OF_A_ROUND)))
            for parts in _rounds(self._texts, numbers):
                forms = read(self._texts, parts, pool, self.advance)
                counts.add(TermReader(FormTerms(forms, normalizer, self._base), normalizer))
                del forms  # before the next round's are made

    def advance(self, documents: int) -> None:
        """Reports that so many more have been read."""
        self._done += documents
        self._report(self._done)


def _rounds(texts: TextParts, numbers: range) -> Iterator[list[int]]:
    """These parts in runs of about ROUND_CHARACTERS."""
    starts = accumulate((reading_size(texts, texts.positions(number)) for number in numbers), initial=0)
    for _, parts in groupby(zip(numbers, starts, strict=False), lambda part: part[1] // ROUND_CHARACTERS):
        yield [number for number, _ in parts]


def _vocabulary(
    selection: ChosenWords,
    normalizer: Normalizer,
    sample: TokenSample,
    counts: CorpusCounts,
    base: Vocabulary | None,
    has_tokens: bool,
    pool: Executor,
) -> Vocabulary:
    """The vocabulary of the base's words, then the chosen ones. The corpus's phrases precede the base's."""
    kept, keys = (base.words, base.keys + selection.keys) if base else ([], selection.keys)
    occurrences = pool.submit(find_phrases, sample, keys)
    spelled = spell_forms(keys, counts.settle(Strings.of(keys)), normalizer)
    spelled = [*map(spell_negations(sample, normalizer).get, keys, spelled)][len(kept) :]
    reserved = kept + (counts.given_among(spelled) if has_tokens else [])
    words = kept + distinct(spelled, selection.keys, reserved)
    spellings = dict(zip(keys, words, strict=True))
    phrases = spell_phrases(occurrences.result(), sample, spellings, normalizer.orthography)
    seen = {tuple(phrase.terms) for phrase in phrases}
    phrases += [phrase for phrase in (base.phrases if base else []) if tuple(phrase.terms) not in seen]
    return Vocabulary(words, replace(normalizer, options=selection.options), keys, phrases[:MOST_PHRASES])


def _unknown_stop_words(normalizer: Normalizer, counts: CorpusCounts, group: Group) -> list[str]:
    terms = written_stop_words(normalizer, counts.written_forms())
    seen = set(compress(terms, group.total(np.array([*terms.values()], np.int64))))
    return unknown_stop_words(normalizer, seen, set(counts.given_among(normalizer.options.extra_stop_words)))


def _warnings(vocabulary: Vocabulary, cut: int, empty: int, documents: int) -> list[str]:
    options, normalizer, warnings = vocabulary.options, vocabulary.normalizer, []
    if cut:
        warnings.append(
            f"The {cut:,} rarest words were left out: vocabulary.max_words is {options.max_words:,}."
        )
    if empty:
        warnings.append(
            f"{empty:,} of {documents:,} documents have no word of the vocabulary, and so no tags."
        )
    if normalizer.wrapping and normalizer.wrapping.characters >= NOTABLE_WRAPPING:
        warnings.append(_about_wrapping(normalizer.wrapping))
    if "ko" in options.languages and not korean.is_installed():
        warnings.append(f"Korean words keep their particles, for want of a segmenter: {korean.INSTALL}.")
    return warnings


def _about_wrapping(wrapping: Wrapping) -> str:
    marked = {"quoted threads": wrapping.threads, "signatures": wrapping.signatures}
    kinds = [f"{kind} in {max(share, 0.01):.0%} of the documents" for kind, share in marked.items() if share]
    if wrapping.pieces:
        example = max(wrapping.pieces, key=lambda piece: len(piece) * wrapping.pieces[piece])
        kinds.append(f"repeated lines or sentences ({len(wrapping.pieces):,}), such as {example[:100]!r}")
    return (
        f"About {wrapping.characters:.0%} of the text is wrapping, and was passed over: {'; '.join(kinds)}. "
        "To read it, take `boilerplate` out of vocabulary.skip."
    )
