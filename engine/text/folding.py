"""One spelling for all the cases and Unicode forms of a word."""

from unicodedata import normalize

# Lower-casing İ leaves a combining dot; an acute that NFKC leaves standing is a stress mark.
_INVISIBLE = "\u00ad\u200d\u0307\u0301"


def fold(form: str) -> str:
    """The form in NFKC and lower case, without soft hyphens and stress marks."""
    if form.isascii():
        return form.lower()
    form = normalize("NFKC", form).lower().replace("’", "'")
    for character in _INVISIBLE:
        form = form.replace(character, "")
    return form


def fold_all(forms: list[str], at_once: int = 256) -> list[str]:
    """`fold` of each of these forms, which hold no line break; most runs are ASCII or need no normalising."""
    runs = ("\n".join(forms[first : first + at_once]) for first in range(0, len(forms), at_once))
    return [word for run in runs for word in fold(run).split("\n")]
