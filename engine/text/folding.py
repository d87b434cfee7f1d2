"""One spelling for all the cases and Unicode forms of a word."""

from unicodedata import normalize

# Lower-casing İ leaves a combining dot; an acute that NFKC leaves standing is a stress mark.
_INVISIBLE = "\u00ad\u200d\u0307\u0301"
# Longer than any word. Normalising takes time that grows with the square of a run of accents.
LONGEST_FORM = 256


def fold(form: str) -> str:
    """The form in NFKC and lower case, without soft hyphens and stress marks."""
    return _fold(form[:LONGEST_FORM])


def fold_all(forms: list[str], at_once: int = 256) -> list[str]:
    """`fold` of each of these forms, which hold no line break; most runs are ASCII or need no normalising."""
    forms = [form[:LONGEST_FORM] for form in forms]
    runs = ("\n".join(forms[first : first + at_once]) for first in range(0, len(forms), at_once))
    return [word for run in runs for word in _fold(run).split("\n")]


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    text = normalize("NFKC", text).lower().replace("’", "'")
    for character in _INVISIBLE:
        text = text.replace(character, "")
    return text
