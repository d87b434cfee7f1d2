"""Raw text to a vocabulary and an encoded corpus."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.corpus import Corpus
from engine.group import ALONE, Group
from engine.parts import Spool, TextParts
from engine.text import korean, language
from engine.text.assembly import NO_WORD, UNKNOWN, concatenate
from engine.text.boilerplate import stock_sentences
from engine.text.exceptions import with_exceptions
from engine.text.forms import Forms
from engine.text.lemmas import has_lemmas
from engine.text.neighbours import Neighbours, Numbers, Terms
from engine.text.normalizer import STOP, Normalizer
from engine.text.options import VocabularyOptions
from engine.text.phrases import MOST_PHRASES, find_phrases
from engine.text.scan import Borders, Cutting, Text
from engine.text.selection import WordFrequencies
from engine.text.spelling import Sample, distinct, spell_forms, spell_negations
from engine.text.stop_lists import unknown_stop_words, with_named_stop_words, with_stop_list
from engine.text.vocabulary import Vocabulary

_FILTERS = {"min_df", "max_df_share", "max_words", "deduplicate"}


class TextSizes(NamedTuple):
    """A corpus's texts that are not empty, their characters, and whether any came as a list of tokens."""

    documents: int
    characters: int
    has_tokens: bool


@dataclass(frozen=True)
class Encoded:
    """The vocabulary, warnings and sizes of a whole corpus, and this member's own parts of it."""

    vocabulary: Vocabulary
    warnings: list[str]
    sizes: TextSizes
    _spool: Spool

    def parts(self) -> Iterator[tuple[int, Corpus]]:
        """Each part with its number, in order, one in memory at a time."""
        return ((number, Corpus.from_arrays(self._spool.read(number))) for number in self._spool)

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
    threads: int = 1,
) -> Encoded:
    """Numbers the texts' words by falling frequency. `report` gets the number of documents read so far."""
    listed = list(texts.at(range(texts.documents)))
    report(len(listed))
    vocabulary, corpus, warnings = _encode(listed, options, borders, base)
    spool = Spool()
    for number in group.share(len(texts)):
        positions = texts.positions(number)
        spool.write(number, corpus.slice(positions.start, positions.stop).to_arrays())
    has_tokens = not all(isinstance(text, str) for text in listed)
    sizes = TextSizes(sum(map(bool, listed)), TextParts.of(listed).characters, has_tokens)
    return Encoded(vocabulary, warnings, sizes, spool)


def _with_phrases(own: Vocabulary, sample: Sample) -> Vocabulary:
    found = find_phrases(sample, dict(zip(own.keys, own.words, strict=True)), own.normalizer.orthography)
    seen = {tuple(phrase.terms) for phrase in found}
    found += [phrase for phrase in own.phrases if tuple(phrase.terms) not in seen]
    return Vocabulary(own.words, own.normalizer, own.keys, found[:MOST_PHRASES])


def _encode(
    texts: Iterable[Text], options: VocabularyOptions, borders: Borders, base: Vocabulary | None
) -> tuple[Vocabulary, Corpus, list[str]]:
    """Reads the texts once and numbers their words by falling frequency.

    With `base`, text is read as it reads text and its words keep their ids; `options` only filter new words.
    """
    if base:
        options = base.options.model_copy(update=options.model_dump(include=_FILTERS))
        normalizer = replace(base.normalizer, options=options)
        forms = Forms(texts, options, borders, normalizer.cutting)
    else:
        boilerplate, texts = stock_sentences(texts) if "boilerplate" in options.skip else ([], texts)
        forms = Forms(texts, options, borders, Cutting(boilerplate))
        normalizer = _normalizer(options, forms, boilerplate)
    normalizer, form_terms, sample = _to_terms(forms, normalizer, base)

    kept = base.words if base else []
    frequencies = WordFrequencies.count(forms.training(), len(sample.names))
    options = frequencies.with_defaults(normalizer.options, given=not forms.written)
    passing = frequencies.select(options, len(kept))
    chosen = passing[: max(options.max_words, len(kept))]
    ids = np.full(len(sample.names), UNKNOWN, np.int32)
    ids[chosen] = np.arange(len(chosen))
    forms.renumber(ids)

    keys = [sample.names[term] for term in chosen.tolist()]
    words = spell_forms(keys, forms.written, ids[form_terms[: len(forms.written)]], forms.counts, normalizer)
    words = [*map(spell_negations(sample, normalizer).get, keys, words)]
    words = kept + distinct(words[len(kept) :], keys[len(kept) :], [*kept, *forms.given])
    vocabulary = Vocabulary(words, replace(normalizer, options=options), keys, base.phrases if base else [])
    corpus = concatenate(forms.parts, borders)
    warnings = _warnings(vocabulary, corpus, len(passing) - len(chosen))
    warnings += [] if base else unknown_stop_words(normalizer, forms.written, set(forms.given))
    trained = forms.trained()
    corpus = corpus if trained is None else replace(corpus, repeated=~trained)
    return _with_phrases(vocabulary, sample), corpus, warnings


def _normalizer(options: VocabularyOptions, forms: Forms, boilerplate: list[str]) -> Normalizer:
    """Settles the language, the stop words and the lemmas."""
    frequent = forms.frequent()
    if options.language == "auto":
        found = language.detect(frequent) or ["und"]
        options = options.model_copy(update={"language": found if len(found) > 1 else found[0]})
    korean_stems = "ko" in options.languages and options.lemmatize is not False and korean.is_installed()
    if options.lemmatize is None:
        possible = korean_stems or any(map(has_lemmas, options.languages))
        options = options.model_copy(update={"lemmatize": possible and bool(forms.written)})
    if options.stop_words == "auto" and forms.given and not forms.written:
        options = options.model_copy(update={"stop_words": "none"})
    plain = Normalizer(
        options, frozenset(), boilerplate=boilerplate, by_language=True, korean_stems=korean_stems
    )
    return with_named_stop_words(with_exceptions(with_stop_list(plain), frequent))


def _to_terms(
    forms: Forms, normalizer: Normalizer, base: Vocabulary | None
) -> tuple[Normalizer, Terms, Sample]:
    """Renumbers the corpus from forms to terms, which start with the base's keys, and keeps only words.

    Gives the normalizer with its negations settled, the term of each form, and a sample of all the tokens.
    """
    numbers = Numbers(zip(base.keys, range(len(base)), strict=True) if base else ())
    given = normalizer.given_terms(forms.given)
    form_terms = numbers.of(normalizer.terms(forms.written) + (base.keys_of(given) if base else given))
    sampled, gaps = forms.sample()
    terms = form_terms.take(sampled)
    if not base:
        normalizer = replace(normalizer, negated=Neighbours(normalizer, numbers).often_negated(terms, gaps))
    neighbours, names = Neighbours(normalizer, numbers), list(numbers)
    words = np.where([term[0] != STOP for term in names], np.arange(len(names), dtype=np.int32), NO_WORD)
    forms.read(lambda ids, gaps: words.take(neighbours.read(form_terms.take(ids), gaps)))
    return normalizer, form_terms, Sample(sampled, neighbours.read(terms, gaps), gaps, forms.written, names)


def _warnings(vocabulary: Vocabulary, corpus: Corpus, cut: int) -> list[str]:
    options, normalizer, warnings = vocabulary.options, vocabulary.normalizer, []
    if cut:
        warnings.append(
            f"The {cut:,} rarest words were left out: vocabulary.max_words is {options.max_words:,}."
        )
    if empty := int(np.count_nonzero(corpus.lengths == 0)):
        warnings.append(
            f"{empty:,} of {len(corpus):,} documents have no word of the vocabulary, and so no tags."
        )
    if normalizer.boilerplate:
        warnings.append(
            f"Sentences that many documents repeat were left out ({len(normalizer.boilerplate)}), such as "
            f"{normalizer.boilerplate[0][:100]!r}. To keep them, take `boilerplate` out of vocabulary.skip."
        )
    if "ko" in options.languages and not korean.is_installed():
        warnings.append(f"Korean words keep their particles, for want of a segmenter: {korean.INSTALL}.")
    return warnings
