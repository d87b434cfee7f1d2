"""One streaming read of a corpus, after which only its distinct forms need a closer look."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine.corpus import Corpus
from engine.text.assembly import NO_WORD, known
from engine.text.characters import Words
from engine.text.neighbours import Gaps, Numbers
from engine.text.options import VocabularyOptions
from engine.text.repeats import Repeats
from engine.text.scan import APART, Borders, Cutting, Text, scan

Ids = NDArray[np.int32]

# A corpus's language and its names show in its most frequent forms.
FREQUENT_FORMS = 10_000
SAMPLE_TOKENS = 600_000


class Forms:
    """A corpus in parts, whose ids stand for the forms `written` in strings, then those `given` in lists.

    `counts` has a row for each written form: its tokens after punctuation, and those inside a clause.
    """

    def __init__(
        self, texts: Iterable[Text], options: VocabularyOptions, borders: Borders, cutting: Cutting
    ) -> None:
        from engine.text.numbering import Numbering  # Serving has no use for Arrow.

        written, given, repeats = Numbering(), Numbers(), Repeats()
        of_lists = []
        self.parts: list[Corpus] = []
        self._gaps: list[Gaps] = []
        self._repeated: list[NDArray[np.bool_]] = []
        for batch in scan(texts, options.skip, borders, cutting):
            part = known(batch.corpus(np.arange(len(batch.words.starts), dtype=np.int32)))
            self.parts.append(part)
            self._gaps.append(batch.gaps().take(part.words))
            if options.deduplicate:
                self._repeated.append(np.isin(part.words, repeats.tokens(batch), kind="table"))
            if isinstance(batch.words, Words):
                written.add(batch.words, part.words)
            else:
                part.words[:] = given.of(batch.words.forms)
                of_lists.append(part.words)
        self.written, self.given = written.finish(), list(given)
        for numbers in of_lists:
            numbers += len(self.written)
        counts = np.zeros(2 * (len(self.written) + len(self.given)), np.int64)
        for part, gaps in zip(self.parts, self._gaps, strict=True):
            np.add.at(counts, 2 * part.words + (gaps != APART), 1)
        self.counts = counts.reshape(-1, 2)[: len(self.written)]

    def frequent(self) -> dict[str, int]:
        """The counts of the most frequent written forms, in falling order."""
        counts = self.counts[:, 0] + self.counts[:, 1]
        top = np.argsort(-counts, kind="stable")[:FREQUENT_FORMS]
        return dict(zip(map(self.written.__getitem__, top.tolist()), counts[top].tolist(), strict=True))

    def sample(self) -> tuple[Ids, Gaps]:
        """The tokens of parts from all over the corpus. Take it before renumbering."""
        step = sum(map(len, self._gaps)) // SAMPLE_TOKENS + 1
        forms = np.concatenate([np.empty(0, np.int32), *(part.words for part in self.parts[::step])])
        return forms, np.concatenate([np.empty(0, np.uint8), *self._gaps[::step]])

    def read(self, reading: Callable[[Ids, Gaps], Ids]) -> None:
        """Replaces the forms by the ids that `reading` gives them in their places."""
        for index, part in enumerate(self.parts):
            self._replace(index, reading(part.words, self._gaps[index]))
        self._gaps = []

    def renumber(self, ids: Ids) -> None:
        """Replaces each id by its entry in `ids`."""
        for index, part in enumerate(self.parts):
            self._replace(index, ids.take(part.words))

    def trained(self) -> NDArray[np.bool_] | None:
        """Marks the tokens that are no repeats; None if repeats are not left out."""
        return ~np.concatenate(self._repeated) if self._repeated else None

    def training(self) -> Iterator[Corpus]:
        """The parts, less any repeats that are left out."""
        if not self._repeated:
            yield from self.parts
        for part, repeated in zip(self.parts, self._repeated, strict=False):
            yield known(replace(part, words=np.where(repeated, np.int32(NO_WORD), part.words)))

    def _replace(self, index: int, ids: Ids) -> None:
        """Tokens that get no id are dropped."""
        self.parts[index] = known(replace(self.parts[index], words=ids))
        if self._repeated:
            self._repeated[index] = self._repeated[index][ids >= 0]
