"""Counts a corpus's words on disk, so that memory follows neither its tokens nor its distinct words.

Parts are read in rounds. Each round numbers its own terms, and spools its parts and its counts. Those are
then added up over all rounds and members, a bucket of words at a time.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.corpus.arrays import Corpus
from engine.corpus.group import Group
from engine.corpus.spool import Spool
from engine.text.build.forms import GIVEN, Forms, ScannedPart
from engine.text.build.tally import NEVER, Ids, Strings, Tally
from engine.text.neighbour_rules import NeighbourRules
from engine.text.normalizer import STOP, Normalizer, TermNumbers
from engine.text.tokens import NO_WORD, UNKNOWN, known_tokens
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
        self.forms, self.numbers = forms, TermNumbers()
        given = normalizer.given_terms(forms.given)
        self.of_forms = np.empty(len(forms.tally), np.int32)
        self.of_forms[~forms.is_given] = self.numbers.of(normalizer.terms(forms.written))
        self.of_forms[forms.is_given] = self.numbers.of(base.keys_of(given) if base else given)


class TermReader:
    """Counts the words of `FormTerms`' parts by the final normalizer, which may add negated words."""

    def __init__(self, terms: FormTerms, normalizer: Normalizer) -> None:
        self.forms, self.of_forms = terms.forms, terms.of_forms
        self.neighbours = NeighbourRules(normalizer, terms.numbers)
        self.numbers, self.names = terms.numbers, list(terms.numbers)
        self.strings = Strings.of(self.names)
        ids = np.arange(len(self.names), dtype=np.int32)
        self._words = np.where(self.strings.start_with(STOP), np.int32(NO_WORD), ids)

    def count(self, part: ScannedPart, rows: Ids) -> CountedPart:
        """Keeps only the part's words, and counts them. `rows` are those of its forms."""
        terms = self.neighbours.read(self.of_forms.take(rows).take(part.corpus.words), part.gaps)
        corpus = known_tokens(replace(part.corpus, words=self._words.take(terms)))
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


# There is a bucket for each so many characters of the corpus.
BUCKET_CHARACTERS = 100_000_000


class SpooledTerms:
    """A member's parts on disk. Each round numbers its own terms, which `read` maps to vocabulary ids."""

    def __init__(self) -> None:
        self._parts, self._ids = Spool(), Spool()
        self._rounds: dict[int, int] = {}

    def add(self, number: int, part: Corpus, of_round: int) -> None:
        self._parts.write(number, part.to_arrays())
        self._rounds[number] = of_round

    def settle(self, number: int, ids: Ids) -> None:
        """Give the terms of the round with this number their ids in the vocabulary."""
        self._ids.write(number, {"ids": ids})

    def read(self, numbers: Sequence[int], only: Sequence[str] | None = None) -> Iterator[tuple[int, Corpus]]:
        """These parts with the tokens that are in the vocabulary, and all their arrays or `only` some."""
        for number in numbers:
            part = Corpus.from_arrays(self._parts.read(number, only))
            ids = self._ids.read(self._rounds[number])["ids"]
            yield number, known_tokens(replace(part, words=ids.take(part.words)))


class CorpusCounts:
    """The counts of words and forms in one member's parts.

    `sizes`, `words`, `settle` and `given_among` sum over the group, so every member must call them. Long
    steps call `keep_alive`, which lets a job report progress and notice that it was cancelled.
    """

    def __init__(self, characters: int, group: Group, pool: Executor, keep_alive: Callable[[], None]) -> None:
        self.parts = SpooledTerms()
        self._group, self._pool, self._keep_alive = group, pool, keep_alive
        self._buckets, self._rounds = 1 + characters // BUCKET_CHARACTERS, 0
        self._words, self._terms, self._forms = Spool(), Spool(), Spool()
        self._texts = self._with_words = self._with_tokens = 0

    def add(self, reader: TermReader) -> None:
        """Count and spool a round of parts."""
        forms, terms = reader.forms, len(reader.names)
        tokens, df, first = np.zeros(terms, np.int64), np.zeros(terms, np.int64), np.full(terms, NEVER)
        for part, counted in zip(
            forms.parts, self._pool.map(reader.count, forms.parts, forms.rows), strict=True
        ):
            self.parts.add(part.number, counted.corpus, self._rounds)
            tokens[counted.used] += counted.tokens
            df[counted.used] += counted.df
            first[counted.used] = np.minimum(first[counted.used], counted.first)
            self._texts += part.texts
            self._with_words += counted.filled_documents
            self._with_tokens += part.has_tokens

        words = Tally(reader.strings, {"tokens": tokens, "df": df, "first": first})
        buckets = np.where(tokens > 0, reader.strings.checksums() % self._buckets, self._buckets)
        for bucket in range(self._buckets):
            in_bucket = words.take(np.flatnonzero(buckets == bucket))
            self._words.write(self._rounds * self._buckets + bucket, in_bucket.to_arrays())
        self._terms.write(self._rounds, vars(reader.strings))
        self._forms.write(self._rounds, forms.tally.with_column("word", reader.of_forms).to_arrays())
        self._rounds += 1

    def sizes(self) -> tuple[int, int, bool]:
        """How many texts of the corpus are not empty, how many have words, and whether any is a list."""
        own = [self._texts, self._with_words, self._with_tokens]
        texts, with_words, with_tokens = self._group.total(np.array(own, np.int64)).tolist()
        return texts, with_words, with_tokens > 0

    def words(self) -> Iterator[Tally]:
        """The corpus's words, a bucket at a time, each with its `tokens`, its `df` and its `first` place."""
        for bucket in range(self._buckets):
            self._keep_alive()
            numbers = range(bucket, self._rounds * self._buckets, self._buckets)
            own = [Tally.from_arrays(self._words.read(number)) for number in numbers]
            yield Tally.merged(own or [_empty("tokens", "df", "first")]).of_all(self._group)

    def settle(self, keys: Strings) -> Tally:
        """Make these keys the parts' vocabulary, and return their written forms in order of appearance."""
        chosen = [_empty("opening", "inner", "first", "word")] if not self._rounds else []
        for number in range(self._rounds):
            self._keep_alive()
            ids = Strings(**self._terms.read(number)).indexes_in(keys)
            self.parts.settle(number, np.where(ids < 0, np.int32(UNKNOWN), ids))
            forms = Tally.from_arrays(self._forms.read(number))
            words, is_written = ids.take(forms["word"]), ~forms.names.start_with(GIVEN)
            own = forms.with_column("word", words).take(np.flatnonzero(is_written & (words >= 0)))
            chosen = [Tally.merged([*chosen, own])]
        forms = chosen[0].of_all(self._group)
        return forms.take(np.argsort(forms["first"]))

    def given_among(self, strings: Sequence[str]) -> list[str]:
        """Those of these strings that the corpus has as tokens in lists."""
        sought = Strings.of([GIVEN + string for string in strings])
        found = np.zeros(len(strings), np.int64)
        for number in range(self._rounds):
            found |= sought.indexes_in(Tally.from_arrays(self._forms.read(number)).names) >= 0
        return list(compress(strings, self._group.total(found)))

    def written_forms(self) -> Iterator[list[str]]:
        """The forms that this member has cut from strings, a round at a time."""
        for number in range(self._rounds):
            self._keep_alive()
            names = Tally.from_arrays(self._forms.read(number)).names
            yield names.take(np.flatnonzero(~names.start_with(GIVEN))).tolist()


def _empty(*columns: str) -> Tally:
    return Tally(Strings.of([]), dict.fromkeys(columns, np.empty(0, np.int64)))
