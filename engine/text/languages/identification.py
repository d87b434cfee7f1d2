"""The language of single texts, by py3langid. Its tables take half a second and 75 MB to load."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import chain
from typing import Any

from engine.text.languages.lemmas import has_lemmas, look_up
from engine.text.languages.stop_lists import known_languages

# A language counts if so many of the texts are surely in it, and this share of them.
LEAST_TEXTS, LEAST_SHARE, SURE = 3, 0.025, 0.5
# A text is judged by so many characters.
GLANCE = 300
MOST_LANGUAGES = 10
_WORD = re.compile(r"[^\W\d_]{2,}")


def further_languages(texts: list[str], known: list[str]) -> list[str]:
    """The other languages that some of the texts are in, the commonest first."""
    texts = [text.strip()[:GLANCE] for text in texts if text.strip()]
    least = max(LEAST_TEXTS, LEAST_SHARE * len(texts))
    tables = [code for code in known if has_lemmas(code)]
    strange = _strange_texts(texts, tables)
    if len(strange) < least:
        return []
    counts = Counter(code for code, p in map(_identifier().classify, strange) if p > SURE)
    found = [code for code, count in counts.most_common() if count >= least and code in known_languages()]
    return [code for code in found if code not in known][: MOST_LANGUAGES - len(known)]


def likeliest_languages(texts: Iterable[str], among: list[str]) -> list[int]:
    """For each text, the index of its language."""
    ranks = (dict(_identifier().rank(text[:GLANCE])) for text in texts)
    return [max(range(len(among)), key=lambda index: rank.get(among[index], 0)) for rank in ranks]


def _strange_texts(texts: list[str], tables: list[str]) -> list[str]:
    """Those of whose first words these languages' dictionaries lack a third."""
    openings = [_WORD.findall(text)[:12] for text in texts]
    lacking = {
        word
        for word in set(chain.from_iterable(openings))
        if not any(look_up(form, code) for code in tables for form in (word, word.lower()))
    }
    return [
        text
        for text, words in zip(texts, openings, strict=True)
        if 3 * sum(word in lacking for word in words) > len(words)
    ]


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
