"""Finds a corpus's own phrases in a sample of its tokens, by how often their words stand side by side."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.text.build.spelling import TokenSample, heaviest
from engine.text.languages.orthography import Orthography
from engine.text.neighbour_rules import NOT
from engine.text.normalizer import STOP
from engine.text.phrases import LONGEST, MOST_PHRASES, Phrase
from engine.text.tokens import APART

# A phrase must occur between at least this many different pairs of neighbours, so that copies of one text or
# title make none.
LEAST_CONTEXTS = 3
# Each of its words follows the earlier ones this many times as often as by chance.
LEAST_LIFT = 4
# count(side by side) ≥ count(NEARBY words apart, in either order) + LEAST_LEAD.
LEAST_LEAD, NEARBY = 2, (2, 3)
# It is only part of a longer phrase if one word precedes or follows this share of its occurrences.
CONTINUED_SHARE = 0.8
# The only stop words that may stand inside a phrase, and those that may also end one.
LINKS = (
    "of on in for to and not my a an the de du des en à au la le aux sur et pas mon ma mes der von für und "
    "am im zu nicht mein meine del el y do da dos das em di della per e van voor в на по и о с не の 的"
)
PARTICLES = ["up", "out", "off", "down", "in", "back"]
# A verb has a particle if that follows at least PARTICLE_SHARE of the verb's tokens, and ends the clause in
# at least FINAL_SHARE of those.
PARTICLE_SHARE, FINAL_SHARE = 0.3, 0.1

Indexes = NDArray[np.intp]


class PhraseOccurrence(NamedTuple):
    """The tokens `start:end` of a sample, which spell a phrase in its usual way, and its `share`."""

    start: int
    end: int
    share: float


def find_phrases(sample: TokenSample, keys: list[str]) -> list[PhraseOccurrence]:
    """The phrases that the sample makes of the words with these keys, the most frequent first."""
    tokens = _CollocationFinder(sample, keys)
    found: list[tuple[int, PhraseOccurrence]] = []
    for length, starts, runs in tokens.collocations():
        usual, numbers = tokens.usual_spellings(length, starts, runs)
        inside = usual[:, None] + np.arange(length)
        of_words = np.where(tokens.is_word[inside], tokens.counts[tokens.terms[inside]], len(tokens.terms))
        counts = np.bincount(runs)[numbers]
        shares = (counts / of_words.min(axis=1)).tolist()
        found += zip(
            counts.tolist(),
            map(PhraseOccurrence, usual.tolist(), (usual + length).tolist(), shares),
            strict=True,
        )
    return [run for _, run in sorted(found, key=lambda each: -each[0])[:MOST_PHRASES]]


def spell_phrases(
    occurrences: list[PhraseOccurrence],
    sample: TokenSample,
    spellings: dict[str, str],
    orthography: Orthography,
) -> list[Phrase]:
    """The phrases that occur there, given each word's spelling by its key."""
    phrases = []
    for start, end, share in occurrences:
        terms = [sample.names[term] for term in sample.terms[start:end].tolist()]
        text = sample.text(start, end, orthography)
        lower_case = [spellings[term].islower() for term in terms if term in spellings]
        # Capitals may be only those of shouting, or of a sentence's start.
        if (text.isupper() and any(lower_case)) or (sample.gaps[start] == APART and all(lower_case)):
            text = orthography.lower(text)
        phrases.append(Phrase(text, terms, round(share, 4)))
    return phrases


class _CollocationFinder:
    """Finds the runs of terms in a sample that are phrases."""

    def __init__(self, sample: TokenSample, keys: list[str]) -> None:
        def among(names: Iterable[str]) -> NDArray[np.bool_]:
            return sample.numbers.among(names).take(self.terms)

        self.sample, self.terms = sample, sample.terms.astype(np.int64)
        self.counts = np.bincount(self.terms, minlength=len(sample.names))
        self.is_word = among(keys)
        self.is_particle = among({STOP + word for word in PARTICLES})
        self.opens = self.is_word & ~among(key for key in keys if key.startswith(NOT))
        is_link = among({STOP + word for word in LINKS.split()})
        self.continues = np.append(
            (sample.gaps != APART) & (self.is_word | self.is_particle | is_link), False
        )
        self._closes = self.is_word.copy()  # The particles of verbs join these once they are found.
        self._words, self._words_before = self.terms[self.is_word], self.is_word.cumsum() - self.is_word
        self._nearby = _nearby_pairs(self._words, (sample.gaps == APART).cumsum()[self.is_word])

    def collocations(self) -> Iterator[tuple[int, Indexes, Indexes]]:
        """For each length, where its phrases start, and a number for the run of terms that starts there."""
        starts = np.flatnonzero(self.opens)
        runs = self.terms[starts]
        # How often the run of each length that starts at a token occurs. Each length extends the last.
        counts = {1: self.counts[self.terms]}
        for length in range(2, LONGEST + 1):
            going_on = self.continues[starts + length - 1]
            starts, runs = starts[going_on], runs[going_on]
            _, runs, sizes = np.unique(
                runs << 32 | self.terms[starts + length - 1], return_inverse=True, return_counts=True
            )
            counts[length] = np.zeros(len(self.terms), np.int64)
            counts[length][starts] = sizes[runs]
            kept = sizes[runs] >= LEAST_CONTEXTS
            starts, runs = starts[kept], runs[kept]
            kept = self._holds_together(starts, length, counts)
            starts, runs = starts[kept], runs[kept]
            if length == 2:
                self._closes[starts[self._ends_in_particle(starts, runs)] + 1] = True
            whole = self._closes[starts + length - 1]
            whole[whole] = self._stands_alone(starts[whole], runs[whole], length)
            yield length, starts[whole], runs[whole]

    def _ends_in_particle(self, starts: Indexes, runs: Indexes) -> NDArray[np.bool_]:
        """Whether each pair of terms is like `log in`, and not like `interested in`."""
        sizes, gaps_after = np.bincount(runs)[runs], self.sample.gaps.take(starts + 2, mode="clip")
        is_usual = sizes >= PARTICLE_SHARE * self.counts[self.terms[starts]]
        is_final = np.bincount(runs, gaps_after == APART)[runs] >= FINAL_SHARE * sizes
        return self.is_particle[starts + 1] & is_usual & is_final

    def usual_spellings(self, length: int, starts: Indexes, runs: Indexes) -> tuple[Indexes, Indexes]:
        """For each run, where it is written in its commonest way, if possible inside a clause."""
        variants, inner = runs, self.sample.gaps[starts] != APART
        for step in range(length):
            gaps = self.sample.gaps[starts + step] if step else inner
            variants = np.unique(
                (variants << 32 | self.sample.forms[starts + step]) << 2 | gaps, return_inverse=True
            )[1]
        best = heaviest(runs, np.bincount(variants)[variants] * (inner + 0.1))
        return starts[best], runs[best]

    def _holds_together(self, starts: Indexes, length: int, counts: dict[int, Indexes]) -> NDArray[np.bool_]:
        """Whether each run's last word follows the rest more often than chance or a shared topic explain."""
        last, together = starts + length - 1, counts[length][starts]
        lifted = together * len(self.terms) >= LEAST_LIFT * counts[length - 1][starts] * counts[1][last]
        before = self._words_before[last] - 1
        pairs, is_next = self._words[before] << 32 | self.terms[last], self.is_word[last - 1]
        beside = np.maximum(counts[2][last - 1] * is_next, together)
        ordered = beside >= _occurrences(pairs, self._nearby) + LEAST_LEAD
        return ~self.is_word[last] | (lifted & ordered)

    def _stands_alone(self, starts: Indexes, runs: Indexes, length: int) -> NDArray[np.bool_]:
        """Whether each run has varied neighbours, and no word that nearly always continues it."""
        sizes, sides = np.bincount(runs), []
        alone = np.ones(len(sizes), bool)
        for neighbour, joint in ((starts - 1, starts), (starts + length, starts + length)):
            in_clause = self.sample.gaps.take(joint, mode="wrap") != APART
            sides.append(np.where(in_clause, self.terms.take(neighbour, mode="wrap"), -1))
            joined = self._closes.take(neighbour, mode="wrap") & self.continues[joint]
            pairs, counts = np.unique(runs[joined] << 32 | sides[-1][joined], return_counts=True)
            alone[pairs[counts >= CONTINUED_SHARE * sizes[pairs >> 32]] >> 32] = False
        contexts = np.unique(runs << 32 | (sides[0] * len(self.counts) + sides[1]) % (1 << 32))
        return (alone & (np.bincount(contexts >> 32, minlength=len(sizes)) >= LEAST_CONTEXTS))[runs]


def _nearby_pairs(words: Indexes, clauses: Indexes) -> Indexes:
    """The pairs of words that stand NEARBY in one clause, in both orders, sorted."""
    pairs = []
    for step in NEARBY:
        at = np.flatnonzero(clauses[:-step] == clauses[step:])
        pairs += [words[at] << 32 | words[at + step], words[at + step] << 32 | words[at]]
    return np.sort(np.concatenate(pairs))


def _occurrences(values: Indexes, ordered: Indexes) -> Indexes:
    """How often each value is in a sorted array."""
    distinct, places = np.unique(values, return_inverse=True)
    return (ordered.searchsorted(distinct, "right") - ordered.searchsorted(distinct))[places]
