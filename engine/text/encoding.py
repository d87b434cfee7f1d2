"""Raw text to a vocabulary and an encoded corpus."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from numpy.typing import NDArray

from engine.corpus import Corpus
from engine.text import language
from engine.text.assembly import UNKNOWN, concatenate
from engine.text.folding import LONGEST_FORM
from engine.text.forms import Forms
from engine.text.lemmas import has_lemmas
from engine.text.normalizer import Normalizer
from engine.text.options import VocabularyOptions
from engine.text.scan import Borders, Text
from engine.text.selection import WordFrequencies
from engine.text.vocabulary import Vocabulary

_FILTERS = {"min_df", "max_df_share", "max_words", "deduplicate"}


@dataclass(frozen=True)
class Encoded:
    """`corpus` holds every document; `trained` marks the tokens that are no repeats, or is None for all."""

    vocabulary: Vocabulary
    corpus: Corpus
    trained: NDArray[np.bool_] | None
    warnings: list[str]

    @property
    def training(self) -> Corpus:
        """The same documents, less any repeats that are left out."""
        return self.corpus if self.trained is None else self.corpus.keep(self.trained)


def encode(
    texts: Iterable[Text],
    options: VocabularyOptions,
    borders: Borders = "document",
    base: Vocabulary | None = None,
) -> Encoded:
    """Reads the texts once and numbers their words by falling frequency.

    With `base`, text is read as it reads text and its words keep their ids; `options` only filter new words.
    """
    if base:
        options = base.options.model_copy(update=options.model_dump(include=_FILTERS))
    forms = Forms(texts, options, borders)
    normalizer = replace(base.normalizer, options=options) if base else _normalizer(options, forms)
    kept = base.words if base else []
    candidates = _to_words(forms, normalizer, kept)
    frequencies = WordFrequencies.count(forms.training(), len(candidates))
    options = frequencies.with_defaults(normalizer.options, given=not forms.written)
    passing = frequencies.select(options, len(kept))
    chosen = passing[: max(options.max_words, len(kept))]

    ids = np.full(len(candidates), UNKNOWN, np.int32)
    ids[chosen] = np.arange(len(chosen))
    forms.renumber(ids)
    corpus = concatenate(forms.parts, borders)
    words = [candidates[index] for index in chosen.tolist()]
    vocabulary = Vocabulary(words, replace(normalizer, options=options))
    return Encoded(
        vocabulary, corpus, forms.trained(), _warnings(options, corpus, len(passing) - len(chosen))
    )


def _normalizer(options: VocabularyOptions, forms: Forms) -> Normalizer:
    """Settles the language, the stop words and the lemmas."""
    frequent = forms.frequent()
    if options.language == "auto":
        found = language.detect(frequent) or ["und"]
        options = options.model_copy(update={"language": found if len(found) > 1 else found[0]})
    if options.lemmatize is None:
        possible = bool(forms.written) and any(map(has_lemmas, options.languages))
        options = options.model_copy(update={"lemmatize": possible})
    if options.stop_words == "auto" and forms.given and not forms.written:
        options = options.model_copy(update={"stop_words": "none"})
    return Normalizer.of(options, frequent)


def _to_words(forms: Forms, normalizer: Normalizer, kept: list[str]) -> list[str]:
    """Renumbers the corpus from forms to candidate words, which start with the `kept` ones."""
    options = normalizer.options
    named = {*options.extra_stop_words, *(options.stop_words if isinstance(options.stop_words, list) else [])}
    given = [form if 0 < len(form) <= LONGEST_FORM and form not in named else None for form in forms.given]
    words = normalizer.words(forms.written) + given
    numbers: dict = defaultdict(count(len(kept)).__next__, zip([None, *kept], count(UNKNOWN)))
    forms.renumber(np.fromiter(map(numbers.__getitem__, words), np.int32, len(words)))
    return list(numbers)[1:]


def _warnings(options: VocabularyOptions, corpus: Corpus, cut: int) -> list[str]:
    warnings = []
    if cut:
        warnings.append(
            f"The {cut:,} rarest words were left out: vocabulary.max_words is {options.max_words:,}."
        )
    if empty := int(np.count_nonzero(corpus.lengths == 0)):
        warnings.append(
            f"{empty:,} of {len(corpus):,} documents have no word of the vocabulary, and so no topics."
        )
    return warnings
