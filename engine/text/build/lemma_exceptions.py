"""Where a corpus knows better than the lemma tables and the stop lists: names, acronyms and nouns."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from engine.text.languages.lemmas import lemmatizer, look_up
from engine.text.normalizer import Normalizer

# Capitals are evidence only in a corpus with at least this many forms, and this share of tokens in lower
# case.
ENOUGH_FORMS, LOWER_CASE_SHARE = 2_000, 0.5
NAME_SHARE, NAME_TOKENS = 0.8, 3
# A short form is an acronym if this share of its tokens is in capitals. The ACRONYMS are so at any share.
ACRONYM_SHARE, ACRONYM_LETTERS = 0.3, 5
ACRONYMS = {"us", "who", "led", "it"}
NO_ACRONYMS = {"ok", "mr"}
# In German that capitalises its nouns, a form this often in lower case is also a verb or an adjective.
GERMAN_CAPITALS, GERMAN_VERB_SHARE = 0.2, 0.4
# With fewer capitals than this, they are those of sentences' starts.
GERMAN_NOUN_SHARE = 0.15


def with_exceptions(plain: Normalizer, counts: Mapping[str, int]) -> Normalizer:
    """The normalizer with the exceptions that these counts of written forms call for."""
    cases = _CaseCounts(plain, counts)
    exceptions, capitals = {}, {}
    if cases.share(cases.upper) < LOWER_CASE_SHARE:
        for form, word in cases.acronyms():
            capitals[form] = word.upper() if word in plain.stop_words else plain.orthography.key(word)
            if cases.upper[word] > cases.total[word] / 2 and word not in plain.stop_words:
                exceptions[word] = word
    if plain.options.lemmatize:
        if len(counts) >= ENOUGH_FORMS and cases.share(cases.capitalised) <= 1 - LOWER_CASE_SHARE:
            exceptions |= cases.names()
        if "en" in plain.options.languages:
            exceptions |= cases.doubled_letters()
            exceptions |= cases.plural_acronyms()
        if "de" in plain.options.languages and cases.share(cases.capitalised) >= GERMAN_CAPITALS:
            verbs = dict(cases.german_verbs())
            exceptions |= verbs
            nouns = [
                word for word, verb in verbs.items() if verb in plain.stop_words or cases.is_noun_too(word)
            ]
            capitals |= {word.capitalize(): key for word in nouns if (key := plain.word(word))}
    return replace(plain, exceptions=exceptions, capitals=capitals)


class _CaseCounts:
    """How often each folded form is written at all, with a capital, and all in capitals."""

    def __init__(self, plain: Normalizer, counts: Mapping[str, int]) -> None:
        self.plain, self.languages = plain, plain.options.languages
        self.lemma = lemmatizer(self.languages, nouns_first=True)
        self.total: Counter[str] = Counter()
        self.capitalised: Counter[str] = Counter()
        self.upper: Counter[str] = Counter()
        self.forms: dict[str, list[str]] = {}  # those with a capital, the most frequent first
        for (form, count), word in zip(counts.items(), plain.orthography.fold_all(list(counts)), strict=True):
            self.total[word] = self.total.get(word, 0) + count
            if form[0].isupper() and len(word) > 1:
                self.forms.setdefault(word, []).append(form)
                self.capitalised[word] = self.capitalised.get(word, 0) + count
                if form.isupper():
                    self.upper[word] = self.upper.get(word, 0) + count

    def share(self, counts: Counter[str]) -> float:
        return counts.total() / max(self.total.total(), 1)

    def acronyms(self) -> Iterator[tuple[str, str]]:
        """Forms in capitals that would be lost, with their folded forms: `AWS` is not `aw`, nor `US` `us`."""
        own_stop_list = self.plain.options.stop_words != "auto"
        for word, count in self.upper.items():
            usual = count >= max(ACRONYM_SHARE * self.total[word], 2) and len(word) <= ACRONYM_LETTERS
            if word in self.plain.stop_words and own_stop_list:
                continue
            if (usual or word in ACRONYMS) and word not in NO_ACRONYMS and self.plain.term(word) != word:
                yield from ((form, word) for form in self.forms[word] if form.isupper())

    def names(self) -> Iterator[tuple[str, str]]:
        """`Sox` is not `sock`, nor `МОК` `мокнуть`; but `Americans` is `american`, and `Путина` `путин`."""
        for word, count in self.capitalised.items():
            if count >= max(NAME_SHARE * self.total[word], NAME_TOKENS):
                form = self.forms[word][0]
                lemmas = filter(None, (look_up(form, code) for code in self.languages))
                name = next((lemma.lower() for lemma in lemmas if lemma[0].isupper()), word)
                if name != self.lemma(word):
                    yield word, name

    def doubled_letters(self) -> Iterator[tuple[str, str]]:
        """The English table takes `travelling` to `travell`, where the corpus has only `travel`."""
        for word in self.total:
            if word.endswith(("lled", "lling", "ssed", "ssing", "tted", "tting")):
                lemma = self.lemma(word)
                if lemma[-1] == lemma[-2] and lemma not in self.total and lemma[:-1] in self.total:
                    yield lemma, lemma[:-1]

    def plural_acronyms(self) -> Iterator[tuple[str, str]]:
        """`ATMs` is `ATM`."""
        for word, (form, *_) in self.forms.items():
            if form.endswith("s") and len(form) > 3 and form[:-1].isupper() and word[:-1] in self.upper:
                yield word, word[:-1]

    def is_noun_too(self, word: str) -> bool:
        return self.capitalised[word] >= GERMAN_NOUN_SHARE * self.total[word]

    def german_verbs(self) -> Iterator[tuple[str, str]]:
        """`macht` is `machen`, although `Macht` is a noun."""
        for word, count in self.total.items():
            lower = count - self.capitalised[word]
            if len(self.total) >= ENOUGH_FORMS and lower >= max(GERMAN_VERB_SHARE * count, 2):
                verb = look_up(word, "de")
                if verb and verb.islower() and verb != self.lemma(word):
                    yield word, verb
