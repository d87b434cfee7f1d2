"""One streaming read of a corpus, after which only its distinct forms need a closer look."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import count

import numpy as np

from engine.em.corpus import Corpus
from engine.text.assembly import UNKNOWN, known
from engine.text.normalizer import fold
from engine.text.options import VocabularyOptions
from engine.text.repeats import Repeats
from engine.text.scan import Borders, Text, scan

# The language shows in the most frequent forms.
TELLING_FORMS = 5_000


class Forms:
    """A corpus in parts whose ids stand for forms, as `written` in strings or `given` as tokens.

    `training` is `parts` itself unless repeats are left out.
    """

    def __init__(self, texts: Iterable[Text], options: VocabularyOptions, borders: Borders) -> None:
        next_id = count().__next__
        self.written: dict[str, int] = defaultdict(next_id)
        self.given: dict[str, int] = defaultdict(next_id)
        self.parts: list[Corpus] = []
        self.training = [] if options.deduplicate else self.parts
        repeats = Repeats()
        for batch in scan(texts, options.skip, borders):
            every = batch.corpus(map((self.given if batch.given else self.written).__getitem__, batch.forms))
            self.parts.append(known(every))
            if options.deduplicate:
                every.words[repeats.tokens(batch)] = UNKNOWN
                self.training.append(known(every))

    def __len__(self) -> int:
        return len(self.written) + len(self.given)

    def frequent(self) -> Counter[str]:
        """The counts of the most frequent written forms, folded."""
        counts = np.zeros(len(self), np.int64)
        for part in self.parts:
            np.add.at(counts, part.words, 1)
        forms, counts = list(self.written), counts[list(self.written.values())]
        frequent: Counter[str] = Counter()
        for index in np.argsort(-counts, kind="stable")[:TELLING_FORMS].tolist():
            frequent[fold(forms[index])] += int(counts[index])
        return +frequent

    def renumber(self, ids: np.ndarray) -> None:
        """Replaces each id by its entry in `ids`, part by part, and drops the tokens that become unknown."""
        for parts in [self.parts] if self.training is self.parts else [self.parts, self.training]:
            for index, part in enumerate(parts):
                parts[index] = known(replace(part, words=ids.take(part.words)))
