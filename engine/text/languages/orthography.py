"""One spelling for all the cases and Unicode forms of a word, and the rules that differ by language."""

import html
import re
from collections.abc import Sequence
from unicodedata import normalize

# Longer than any word. Normalising takes time that grows with the square of a run of accents.
LONGEST_FORM = 256
# Lower-casing İ leaves a combining dot; an acute that NFKC leaves standing is a stress mark.
_INVISIBLE = re.compile("[\u00ad\u200d\u0307\u0301]")
_LINE_END_HYPHEN = re.compile(r"- ?\r?\n[ \t]*")
# Hebrew and Arabic vowel marks, and the Arabic stroke that only stretches a word.
_OPTIONAL_MARKS = re.compile("[\u0591-\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670]")
# Letters that writers use for one another.
_VARIANTS = str.maketrans(
    {"ß": "ss", "œ": "oe", "ё": "е", "ʼ": "'", "ş": "ș", "ţ": "ț"}
    | dict(zip("ςάέήίόύώϊϋΐΰ", "σαεηιουωιυιυ", strict=True))
    | dict.fromkeys("\u0622\u0623\u0625\u0671", "\u0627")  # alef, with and without hamza
    | {"\u0649": "\u064a", "\u06cc": "\u064a", "\u06a9": "\u0643"}  # Arabic and Persian yeh and kaf
)
_NO_VARIANT = re.compile(f"[^{''.join(map(chr, _VARIANTS))}]*+")

# In any language: an English clitic, or a Romance one before a word that is too long to be a name's end.
_CLITICS = r"^(?:[cdjlmnst]|qu|un|[dn]?[ae]ll|sull)'(?=...)|'(?:s|d|m|ll|re|ve)$"
_ELISIONS = {
    "fr": r"^(?:(?:[cçdjlmnst]|(?:jus|lors|puis|quoi|pres|quel)?qu)')+",
    "it": r"^(?:(?:[cdlmnstv]|gl|un|(?:a|co|da|de|ne|su|que)ll"
    r"|quest|nessun|ciascun|anch|com|cos|dov|senz|tutt)')+",
    "ca": r"^[dlmnst]'|'(?:[lmnst]|hi|ho|ls|ns)$",
    "tr": r"'.*",
}


def unescaped(text: str) -> str:
    """The text with characters in place of HTML's entities, which exports often escape twice."""
    return html.unescape(text.replace("&amp;", "&")) if ";" in text else text


def as_read(text: str) -> str:
    """The text as a reader sees it: in NFKC, without entities, stress marks or hyphens at line ends."""
    text = unescaped(text)
    if "\n" in text:
        text = _LINE_END_HYPHEN.sub("", text)
    if text.isascii():
        return text
    return _INVISIBLE.sub("", normalize("NFKC", text)).replace("’", "'")


class Orthography:
    """How these languages, the main one first, write a word. With none, only Unicode's own rules apply."""

    def __init__(self, languages: Sequence[str] = ()) -> None:
        self._by_language = bool(languages)
        self._dotless_i = [*languages[:1]] == ["tr"]
        elisions = [_ELISIONS[code] for code in languages if code in _ELISIONS]
        self.clitics = re.compile("|".join([*elisions, _CLITICS]), re.IGNORECASE)

    def lower(self, text: str) -> str:
        return (text.replace("I", "ı") if self._dotless_i else text).replace("İ", "i").lower()

    def fold(self, form: str) -> str:
        """The form in lower case, without the marks and inner punctuation that writers may leave out."""
        return self._fold(form[:LONGEST_FORM])

    def fold_all(self, forms: Sequence[str], at_once: int = 256) -> list[str]:
        """`fold` of each of these forms, which hold no NUL; most runs are ASCII or need no normalising."""
        if max(map(len, forms), default=0) > LONGEST_FORM:
            forms = [form[:LONGEST_FORM] for form in forms]
        runs = ("\0".join(forms[first : first + at_once]) for first in range(0, len(forms), at_once))
        return [word for run in runs for word in self._fold(run).split("\0")]

    def key(self, word: str) -> str:
        """One spelling for a folded word's variant letters: `Straße` and `STRASSE`, `ёлка` and `елка`."""
        if word.isascii() or not self._by_language or _NO_VARIANT.fullmatch(word):
            return word
        return word.translate(_VARIANTS)

    def written(self, form: str) -> str:
        """The form as it would be listed: `l'Économie` gives `Économie`."""
        if form.isascii() and form.isalpha():
            return form
        form = self.without_marks(as_read(form[:LONGEST_FORM]))
        return self.clitics.sub("", form) if "'" in form else form

    def without_marks(self, text: str) -> str:
        return _OPTIONAL_MARKS.sub("", text) if self._by_language and not text.isascii() else text

    def _fold(self, text: str) -> str:
        return self.lower(self.without_marks(as_read(text))).replace("-", "").replace(".", "")


NEUTRAL = Orthography()
