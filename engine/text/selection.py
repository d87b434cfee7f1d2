"""Chooses a vocabulary's words by how often they occur."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.corpus import Corpus
from engine.errors import InputError
from engine.text.options import VocabularyOptions

# The default min_df rises by one at each of these numbers of documents.
MIN_DF_STEPS = (100, 2_000, 5_000, 10_000)
# The default filters never leave fewer words than this, nor remove more than these shares of the tokens.
SMALL_VOCABULARY = 500
RARE_TOKENS, COMMON_TOKENS = 0.25, 0.1
COMMON_DF_SHARE = 0.8


@dataclass(frozen=True)
class WordFrequencies:
    """For each candidate word, how many tokens it has and how many documents it is in."""

    tokens: NDArray[np.int64]
    df: NDArray[np.int64]
    documents: int

    @classmethod
    def count(cls, parts: Iterable[Corpus], words: int) -> Self:
        """The frequencies in these parts of a corpus. Empty documents don't count."""
        tokens, df, documents = np.zeros(words, np.int64), np.zeros(words, np.int64), 0
        for part in parts:
            pairs = np.sort(np.repeat(np.arange(len(part)) << 32, part.lengths) | part.words)
            np.add.at(df, pairs[np.diff(pairs, prepend=-1) != 0] & 0xFFFFFFFF, 1)
            np.add.at(tokens, part.words, 1)
            documents += int(np.count_nonzero(part.lengths))
        return cls(tokens, df, documents)

    def with_defaults(self, options: VocabularyOptions, given: bool) -> VocabularyOptions:
        """The options with filters that suit the corpus; none if it was `given` as tokens."""
        min_df, max_df_share = 1, 1.0
        if not given and self.documents >= MIN_DF_STEPS[0]:
            wanted = 1 + sum(self.documents >= step for step in MIN_DF_STEPS)
            min_df = next((df for df in range(wanted, 1, -1) if self._can_lose(self.df < df, RARE_TOKENS)), 1)
            if self._can_lose(self.df > COMMON_DF_SHARE * self.documents, COMMON_TOKENS):
                max_df_share = COMMON_DF_SHARE
        filters = {"min_df": options.min_df or min_df, "max_df_share": options.max_df_share or max_df_share}
        return options.model_copy(update=filters)

    def select(self, options: VocabularyOptions, kept: int) -> NDArray[np.int64]:
        """The first `kept` words, then the others that pass the document filters, most frequent first."""
        rare = self.df < (options.min_df or 1)
        common = self.df > (options.max_df_share or 1) * self.documents + 1e-9
        new = kept + np.flatnonzero((~rare & ~common)[kept:])
        if not len(new) and not self.tokens[:kept].any():
            raise InputError(self._why_none(options, rare, common))
        return np.append(np.arange(kept), new[np.argsort(-self.tokens[new], kind="stable")])

    def _can_lose(self, words: NDArray[np.bool_], share: float) -> bool:
        left = np.count_nonzero(self.df[~words])
        return bool(left >= SMALL_VOCABULARY and self.tokens[words].sum() <= share * self.tokens.sum())

    def _why_none(self, options: VocabularyOptions, rare: NDArray, common: NDArray) -> str:
        seen = self.df > 0
        if not seen.any():
            return (
                "The corpus has no words besides stop words, numbers and markup. Check that the right column "
                'was read as the text, or set vocabulary.stop_words to "none" and vocabulary.skip to [].'
            )
        remedies = ["lower vocabulary.min_df"] if (rare & seen).any() else []
        remedies += ["raise vocabulary.max_df_share"] if common.any() else []
        return (
            f"No word is left of the {seen.sum()} in {self.documents} documents: min_df={options.min_df} "
            f"removes {(rare & seen).sum()} and max_df_share={options.max_df_share} removes {common.sum()}; "
            f"the most widespread word is in {self.df.max()}. To keep some, {' or '.join(remedies)}."
        )
