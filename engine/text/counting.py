"""Counts a corpus's words on disk, so that memory follows neither its tokens nor its distinct words.

Parts are read in rounds. Each round numbers its own terms, and spools its parts and its counts. Those are
then added up over all rounds and members, a bucket of words at a time.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from engine.corpus.arrays import Corpus
from engine.corpus.group import Group
from engine.corpus.spool import Spool
from engine.text.assembly import UNKNOWN, known
from engine.text.forms import GIVEN
from engine.text.strings import Ids, Strings
from engine.text.tally import NEVER, Tally
from engine.text.terms import TermReader

# There is a bucket for each so many characters of the corpus.
BUCKET_CHARACTERS = 100_000_000


class SpooledTerms:
    """A member's parts, whose ids are terms of their rounds, and the word that each of those terms is."""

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
            yield number, known(replace(part, words=ids.take(part.words)))


class Counts:
    """What one member has counted. Methods that speak of the corpus ask the whole group, as all must.

    Long steps call `keep_alive`, by which a job shows that it goes on and learns that it was cancelled.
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
        texts, with_words, with_tokens = total(self._group, own)
        return texts, with_words, with_tokens > 0

    def words(self) -> Iterator[Tally]:
        """The corpus's words, a bucket at a time, each with its `tokens`, its `df` and its `first` place."""
        for bucket in range(self._buckets):
            self._keep_alive()
            numbers = range(bucket, self._rounds * self._buckets, self._buckets)
            own = [Tally.from_arrays(self._words.read(number)) for number in numbers]
            yield Tally.merged(own or [_empty("tokens", "df", "first")]).of_all(self._group)

    def settle(self, keys: Strings) -> Tally:
        """Give the parts these words' ids. Returns their written forms in the corpus, as they first occur."""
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
        return [string for string, members in zip(strings, total(self._group, found), strict=True) if members]

    def written_forms(self) -> Iterator[list[str]]:
        """This member's own, a round at a time."""
        for number in range(self._rounds):
            self._keep_alive()
            names = Tally.from_arrays(self._forms.read(number)).names
            yield names.take(np.flatnonzero(~names.start_with(GIVEN))).tolist()


def total(group: Group, counts: Sequence[int] | np.ndarray) -> list[int]:
    """The sums of all members' counts, exact at any size."""
    return np.sum(
        [each["counts"] for each in group.gather({"counts": np.array(counts, np.int64)})], 0
    ).tolist()


def _empty(*columns: str) -> Tally:
    return Tally(Strings.of([]), dict.fromkeys(columns, np.empty(0, np.int64)))
