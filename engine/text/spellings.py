"""Where a corpus knows better than the lemma tables: names, acronyms and the letter ё."""

from collections import Counter
from collections.abc import Callable, Mapping

from engine.text.folding import fold_all
from engine.text.lemmas import lemmatizer, look_up

# With fewer forms than this, or fewer of them in lower case, capitals say nothing about a word.
ENOUGH_FORMS, LOWER_CASE_SHARE = 2_000, 0.5
NAME_SHARE, NAME_TOKENS = 0.8, 3


def spellings(counts: Mapping[str, int], languages: list[str]) -> dict[str, str]:
    """The words of the folded forms that must not get their usual lemma, from counts of written forms."""
    folded = fold_all(list(counts))
    total: Counter[str] = Counter()
    capitalised: dict[str, dict[str, int]] = {}
    for (form, count), word in zip(counts.items(), folded, strict=True):
        total[word] += count
        if form[0].isupper():
            capitalised.setdefault(word, {})[form] = count
    lemma = lemmatizer(languages)
    found = _with_yo(total, lemma)
    lower_case = total.total() - sum(sum(forms.values()) for forms in capitalised.values())
    if len(counts) >= ENOUGH_FORMS and lower_case >= LOWER_CASE_SHARE * total.total():
        for word, forms in capitalised.items():
            if sum(forms.values()) >= max(NAME_SHARE * total[word], NAME_TOKENS):
                name = _name(max(forms, key=forms.__getitem__), word, languages)
                if name and name != lemma(word):
                    found[word] = name
    return found


def _name(form: str, word: str, languages: list[str]) -> str | None:
    """`Sox` is not `sock`, nor `МОК` `мокнуть`; but `Americans` is `american`, and `Путина` `путин`."""
    for code in languages:
        if (lemma := look_up(form, code)) and lemma[0].isupper():
            return lemma.lower()
    return word if form.isupper() or languages == ["en"] else None


def _with_yo(total: Counter[str], lemma: Callable[[str], str]) -> dict[str, str]:
    """Russian lemmas have е for ё. Where the corpus mostly writes ё, so does the word."""
    dotless = {word: word.replace("ё", "е") for word in total if "ё" in word}
    return {
        plain: word for word, plain in dotless.items() if total[word] >= total[plain] and lemma(word) == plain
    }
