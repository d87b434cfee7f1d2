"""From the forms of some parts to their terms, and to the counts of their words."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.corpus.arrays import Corpus
from engine.text.assembly import NO_WORD, known
from engine.text.forms import Forms, ScannedPart
from engine.text.neighbours import Neighbours, Numbers
from engine.text.normalizer import STOP, Normalizer
from engine.text.strings import Ids, Strings
from engine.text.tally import NEVER
from engine.text.vocabulary import Vocabulary


class CountedPart(NamedTuple):
    """A part's words as terms, and the frequencies in it of the `used` ones. Repeats do not count."""

    corpus: Corpus
    used: NDArray[np.intp]
    tokens: NDArray[np.int64]
    df: NDArray[np.int64]
    first: NDArray[np.int64]
    filled_documents: int


class FormTerms:
    """Numbers the terms of some parts' forms. `of_forms` has the term of each form on its own."""

    def __init__(self, forms: Forms, normalizer: Normalizer, base: Vocabulary | None) -> None:
        self.forms, self.numbers = forms, Numbers()
        given = normalizer.given_terms(forms.given)
        self.of_forms = np.empty(len(forms.tally), np.int32)
        self.of_forms[~forms.is_given] = self.numbers.of(normalizer.terms(forms.written))
        self.of_forms[forms.is_given] = self.numbers.of(base.keys_of(given) if base else given)


class TermReader:
    """Reads the same parts by a normalizer that is settled, which may add terms such as negated words."""

    def __init__(self, terms: FormTerms, normalizer: Normalizer) -> None:
        self.forms, self.of_forms = terms.forms, terms.of_forms
        self.neighbours = Neighbours(normalizer, terms.numbers)
        self.numbers, self.names = terms.numbers, list(terms.numbers)
        self.strings = Strings.of(self.names)
        ids = np.arange(len(self.names), dtype=np.int32)
        self._words = np.where(self.strings.start_with(STOP), np.int32(NO_WORD), ids)

    def count(self, part: ScannedPart, rows: Ids) -> CountedPart:
        """Keeps only the part's words, and counts them. `rows` are those of its forms."""
        terms = self.neighbours.read(self.of_forms.take(rows).take(part.corpus.words), part.gaps)
        corpus = known(replace(part.corpus, words=self._words.take(terms)))
        trained = corpus.without_repeats()
        words, lengths = trained.words, trained.lengths
        tokens = np.bincount(words)
        used = np.flatnonzero(tokens)
        pairs = np.sort(np.repeat(np.arange(len(trained)) << 32, lengths) | words)
        df = np.bincount(pairs[np.diff(pairs, prepend=-1) != 0] & 0xFFFFFFFF)
        first = np.full(len(tokens), NEVER)
        np.minimum.at(first, words, np.arange(len(words)))
        first = part.number << 32 | first[used]
        return CountedPart(corpus, used, tokens[used], df[used], first, int(np.count_nonzero(lengths)))
