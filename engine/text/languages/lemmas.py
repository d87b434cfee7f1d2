"""Dictionary forms, from simplemma's tables. A table is loaded when the first word needs it."""

from collections.abc import Callable, Mapping
from functools import cache
from importlib.resources import files
from itertools import chain

from engine.text.languages.stop_lists import FIRST_CLASS

# Where simplemma's name for a language is not its ISO 639-1 code.
TABLES = {"no": "nb", "hr": "hbs"}
PLURAL_IN_S = {"fr", "es", "pt", "ca", "gl"}


def has_lemmas(language: str) -> bool:
    """Whether there is a table for this language."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return TABLES.get(language, language) in SUPPORTED_LANGUAGES


def look_up(form: str, language: str) -> str | None:
    """The table's lemma for a form in exactly this case."""
    found = _table(language).get(form)
    # These tables take some words for forms of the phrase that they start: `крем` gives `для`.
    if found and language in FIRST_CLASS and found[0] != form[0]:
        return found if found[0].lower() == form[0].lower().replace("ё", "е") else None
    return found


def lemmatizer(languages: list[str], nouns_first: bool) -> Callable[[str], str]:
    """The function from a folded form to its lemma. Text in no known language may be English or Russian.

    With `nouns_first`, a form that may be a noun is one: `Miete` is not `mieten`, nor `prise` `priser`.
    """
    if languages == ["en"]:
        english = _english().get
        return lambda word: english(word, word)
    return _from_tables(FIRST_CLASS if languages == ["und"] else languages, nouns_first)


def _from_tables(codes: list[str], nouns_first: bool) -> Callable[[str], str]:
    for_latin, for_cyrillic = ([code for code in codes if code != other] for other in ("ru", "en"))
    corrected = _corrections().get

    def lemma(word: str) -> str:
        if found := corrected(word):
            return found
        for code in for_cyrillic if "а" <= word[0] <= "ё" else for_latin:
            found = _as_noun(word, code) if nouns_first and code != "en" else None
            # The tables keep the capitals of German nouns and of names, which English doesn't inflect.
            found = (
                found or look_up(word, code) or (look_up(word.capitalize(), code) if code != "en" else None)
            )
            if found:
                return corrected(found) or found.lower()
        return word

    return lemma


def _as_noun(word: str, language: str) -> str | None:
    if language == "de":
        return look_up(word.capitalize(), language)
    return word if language in PLURAL_IN_S and look_up(f"{word}s", language) == word else None


@cache
def _english() -> dict[str, str]:
    """The lemma of every form that has another. It is small, and five times faster than asking the table."""
    lemma = _from_tables(["en"], nouns_first=False)
    return {form: found for form in chain(_table("en"), _corrections()) if (found := lemma(form)) != form}


@cache
def _table(language: str) -> Mapping[str, str]:
    from simplemma.strategies.dictionaries.dictionary_factory import DEFAULT_DICTIONARY_FACTORY

    name = TABLES.get(language, language)
    return DEFAULT_DICTIONARY_FACTORY.get_dictionary(name) if has_lemmas(language) else {}


@cache
def _corrections() -> dict[str, str]:
    lines = (files("engine.text.languages") / "lemmas.txt").read_text("utf-8").splitlines()
    return {form: line.split()[0] for line in lines if not line.startswith("#") for form in line.split()}
