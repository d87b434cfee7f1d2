"""A new model's stop words and stop phrases, from its languages and its options."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import replace

from engine.text.languages import stop_lists
from engine.text.normalizer import NOTHING, Normalizer, is_word
from engine.text.tokens import WrittenTokens

NAMED_IN_WARNING = 20


def with_stop_list(normalizer: Normalizer) -> Normalizer:
    """The normalizer with the languages' stop words, or the user's list in their place."""
    options, orthography = normalizer.options, normalizer.orthography
    words = options.stop_words if isinstance(options.stop_words, list) else []
    if options.stop_words == "auto":
        words = [word for code in options.languages for word in stop_lists.stop_words(code)]
        # English turns up in text of every other script, where it can't be mistaken for a local word.
        if sum(map(str.isascii, words)) <= len(words) / 2:
            words += stop_lists.stop_words("en")
    folded = orthography.fold_all(words)
    return replace(normalizer, stop_words=frozenset([*folded, *map(orthography.key, folded)]))


def with_named_stop_words(normalizer: Normalizer) -> Normalizer:
    """The normalizer with the stop words that its options name.

    Each entry is cut as text is, so `"chelsea"` is a stop word and `hip-hop` a stop phrase.
    """
    fold, extra = normalizer.orthography.fold, set(normalizer.options.extra_stop_words)
    words, phrases = set(), []
    for entry, forms in _cut(normalizer.options.named_stop_words):
        if len(forms) == 1:
            words.add(fold(forms[0]))
            if entry in extra:
                words.update(filter(is_word, normalizer.terms(forms)))
        elif forms:
            phrases.append(forms)
    capitals = {form: key for form, key in normalizer.capitals.items() if not {key, fold(form)} & words}
    normalizer = replace(normalizer, stop_words=normalizer.stop_words | words, capitals=capitals)
    return replace(normalizer, stop_phrases=[normalizer.terms(forms) for forms in phrases])


def written_stop_words(normalizer: Normalizer, written: Iterable[list[str]]) -> dict[str, bool]:
    """For each term that the extra stop words are made of, whether it is among these runs of forms."""
    reading_all = _reading_all(normalizer)
    forms = [form for _, forms in _cut(normalizer.options.extra_stop_words) for form in forms]
    terms = dict.fromkeys(reading_all.terms(forms), False)
    for run in written:
        terms |= dict.fromkeys((terms.keys() & reading_all.terms(run)) - {NOTHING}, True)
    return terms


def unknown_stop_words(normalizer: Normalizer, seen: set[str], given: Container[str]) -> list[str]:
    """A warning that names the extra stop words which the corpus lacks, and which may be misspelt."""
    reading_all = _reading_all(normalizer)
    unknown = [
        repr(entry)
        for entry, forms in _cut(normalizer.options.extra_stop_words)
        if entry not in given and not (forms and seen.issuperset(reading_all.terms(forms)))
    ]
    more = f" and {len(unknown) - NAMED_IN_WARNING:,} more" if len(unknown) > NAMED_IN_WARNING else ""
    named = ", ".join(unknown[:NAMED_IN_WARNING]) + more
    return [f"These extra stop words are unknown, being absent from the corpus: {named}."] if unknown else []


def _reading_all(normalizer: Normalizer) -> Normalizer:
    options = normalizer.options.model_copy(update={"stop_words": "none", "skip": []})
    return replace(normalizer, options=options, stop_words=frozenset(), capitals={})


def _cut(entries: list[str]) -> Iterator[tuple[str, list[str]]]:
    return ((entry, WrittenTokens(f" {entry} ").forms) for entry in entries)
