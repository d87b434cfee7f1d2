"""Stop words and lemmas by language, and which languages a text is in."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

OWN_LISTS = files("engine.text") / "stop_words"
# Function words make up 25 to 60% of running text in their own language.
MAIN_LANGUAGE_SHARE = 0.05
FURTHER_LANGUAGE_SHARE = 0.03
FURTHER_LANGUAGE_WORDS = 15


@cache
def known_languages() -> frozenset[str]:
    """The codes of the languages that have a stop list."""
    import stopwordsiso

    return frozenset(stopwordsiso.langs())


@cache
def stop_words(language: str) -> frozenset[str]:
    """The function words of a language. Our own lists replace those that also hold topic words."""
    import stopwordsiso

    own = OWN_LISTS / f"{language}.txt"
    return frozenset(own.read_text("utf-8").split() if own.is_file() else stopwordsiso.stopwords(language))


@cache
def lemmas(language: str) -> Mapping[str, str]:
    """A language's table from form to lemma; empty if there is none."""
    from simplemma.strategies.dictionaries import dictionary_factory as tables

    known = language in tables.SUPPORTED_LANGUAGES
    return tables.DEFAULT_DICTIONARY_FACTORY.get_dictionary(language) if known else {}


def detect(counts: Mapping[str, int]) -> list[str]:
    """The languages whose stop words explain these counts of lower-case words, the main one first."""
    total = sum(counts.values())
    hits = {
        code: {word for word in stop_words(code) if word in counts and _is_telling(word)}
        for code in sorted(known_languages(), key=lambda code: (code not in ("en", "ru"), code))
    }
    found: list[str] = []
    while True:
        best = max(hits, key=lambda code: sum(counts[word] for word in hits[code]))
        words = hits[best]
        share, variety = (
            (FURTHER_LANGUAGE_SHARE, FURTHER_LANGUAGE_WORDS) if found else (MAIN_LANGUAGE_SHARE, 2)
        )
        if len(words) < variety or sum(counts[word] for word in words) < share * total:
            return found
        found.append(best)
        hits = {code: others - words for code, others in hits.items()}


def _is_telling(word: str) -> bool:
    """Some lists hold digits and the whole Latin alphabet, which any language has."""
    return not (word.isascii() and (len(word) == 1 or word.isdigit()))
