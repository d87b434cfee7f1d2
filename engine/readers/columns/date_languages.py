"""Which language a date is in, going by the name of its month.

One word can name two months: `listopada` is November in Polish and October in Croatian.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from typing import get_args

from engine.readers.columns.column_types import DateLanguage

LANGUAGES: tuple[DateLanguage, ...] = get_args(DateLanguage)
_MONTHS = "january february march april may june july august september october november december"
_WORD = re.compile(r"[^\W\d_]{3,}")
# Latvian says "in March" with another ending, which dateparser does not know.
_LATVIAN_ENDINGS = [(re.compile(r"(?<=\w[rl])ī\b"), "is"), (re.compile(r"(?<=\w\w[tj])ā\b"), "s")]
# These languages write a dot after the day, and the others don't.
_DOTTED = frozenset(["de", "da", "nb", "fi", "cs", "sk", "hu", "hr", "sl", "lv", "et"])
_DOT_AFTER_DAY = re.compile(r"\d\. ?[^\W\d_]{3}")


def with_plain_months(text: str) -> str:
    """The text with its month in the form that dateparser knows."""
    for pattern, ending in _LATVIAN_ENDINGS:
        text = pattern.sub(ending, text)
    return text


def months_in(text: str) -> dict[DateLanguage, int]:
    """The languages in which a word of the text names a month, with that month, ordered as `LANGUAGES`."""
    found: dict[DateLanguage, int] = {}
    for word in _WORD.findall(with_plain_months(text.lower())):
        found |= _month_names().get(word, {})
    return {language: found[language] for language in LANGUAGES if language in found}


def fitting_languages(texts: Mapping[str, int]) -> list[DateLanguage]:
    """The languages that name the months of most of these counted texts, the likeliest first.

    Of those that read every text alike, only the first is given.
    """
    months = {text: months_in(text) for text in texts}
    votes: Counter[DateLanguage] = Counter()
    for text, count in texts.items():
        votes.update(dict.fromkeys(months[text], count))
    is_dotted = 2 * sum(n for text, n in texts.items() if _DOT_AFTER_DAY.search(text)) > sum(texts.values())
    best = [language for language in LANGUAGES if votes[language] == max(votes.values(), default=-1)]
    readings: dict[tuple, DateLanguage] = {}
    for language in sorted(best, key=lambda language: is_dotted and language not in _DOTTED):
        reading = (each.get(language, next(iter(each.values()))) for each in months.values() if each)
        readings.setdefault(tuple(reading), language)
    return [*readings.values()]


@cache
def _month_names() -> dict[str, dict[DateLanguage, int]]:
    from dateparser.languages.loader import default_loader

    names: dict[str, dict[DateLanguage, int]] = defaultdict(dict)
    for language in LANGUAGES:
        words = default_loader.get_locale(language).info
        for number, month in enumerate(_MONTHS.split(), 1):
            for name in words[month]:
                names[name.lower()][language] = number
    return names
