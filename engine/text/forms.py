"""One streaming read of a corpus, after which only its distinct forms need a closer look."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

import numpy as np
from numpy.typing import NDArray

from engine.corpus import Corpus
from engine.text.assembly import UNKNOWN, known
from engine.text.characters import Words
from engine.text.options import VocabularyOptions
from engine.text.repeats import Repeats
from engine.text.scan import Borders, Text, scan

# A corpus's language and its names show in its most frequent forms.
TELLING_FORMS = 10_000


class Forms:
    """A corpus in parts, whose ids stand for the forms `written` in strings, then those `given` in lists."""

    def __init__(self, texts: Iterable[Text], options: VocabularyOptions, borders: Borders) -> None:
        from engine.text.numbering import Numbering  # Serving has no use for Arrow.

        written, repeats = Numbering(), Repeats()
        given: dict[str, int] = defaultdict(count().__next__)
        of_lists = []
        self.parts: list[Corpus] = []
        self._repeated: list[NDArray[np.bool_]] = []
        for batch in scan(texts, options.skip, borders):
            part = known(batch.corpus(np.arange(len(batch.words.starts), dtype=np.int32)))
            self.parts.append(part)
            if options.deduplicate:
                self._repeated.append(np.isin(part.words, repeats.tokens(batch), kind="table"))
            if isinstance(batch.words, Words):
                written.add(batch.words, part.words)
            else:
                part.words[:] = np.fromiter(map(given.__getitem__, batch.words.forms), np.int32)
                of_lists.append(part.words)
        self.written, self.given = written.finish(), list(given)
        for numbers in of_lists:
            numbers += len(self.written)

    def frequent(self) -> dict[str, int]:
        """The counts of the most frequent written forms."""
        counts = np.zeros(len(self.written) + len(self.given), np.int64)
        for part in self.parts:
            np.add.at(counts, part.words, 1)
        top = np.argsort(-counts[: len(self.written)], kind="stable")[:TELLING_FORMS]
        return dict(zip(map(self.written.__getitem__, top.tolist()), counts[top].tolist(), strict=True))

    def renumber(self, ids: NDArray[np.int32]) -> None:
        """Replaces each id by its entry in `ids`, and drops the tokens that become unknown."""
        for index, part in enumerate(self.parts):
            words = ids.take(part.words)
            self.parts[index] = known(replace(part, words=words))
            if self._repeated:
                self._repeated[index] = self._repeated[index][words != UNKNOWN]

    def trained(self) -> NDArray[np.bool_] | None:
        """Marks the tokens that are no repeats; None if repeats are not left out."""
        return ~np.concatenate(self._repeated) if self._repeated else None

    def training(self) -> Iterator[Corpus]:
        """The parts, less any repeats that are left out."""
        if not self._repeated:
            yield from self.parts
        for part, repeated in zip(self.parts, self._repeated, strict=False):
            yield known(replace(part, words=np.where(repeated, np.int32(UNKNOWN), part.words)))
