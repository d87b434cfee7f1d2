"""Korean joins particles and endings to its words. MeCab, from the `korean` extra, takes them off."""

import re
from functools import cache
from importlib.util import find_spec
from threading import Lock
from typing import Any

from engine.errors import InputError

INSTALL = "install contopic's `korean` extra"
HANGUL = re.compile("[가-힣]")
# MeCab's tags for common and proper nouns, prefixes, roots, foreign words and numbers; and for verbs.
_NOMINAL, _VERBAL = {"NNG", "NNP", "XPN", "XR", "SL", "SH", "SN"}, {"VV", "VA"}
_one_at_a_time = Lock()


def is_installed() -> bool:
    return find_spec("mecab_ko") is not None


def stem(form: str) -> str:
    """The noun that the form starts with, or its verb as dictionaries list it; empty for a function word."""
    with _one_at_a_time:
        morphemes = _tagger().parse(form).splitlines()[:-1]
    noun = ""
    for morpheme in morphemes:
        surface, features = morpheme.split("\t")
        tag = features.split(",")[0].split("+")[0]
        if tag in _VERBAL and not noun:
            parts = features.split(",")[-1]
            return (surface if parts == "*" else parts.split("/")[0]) + "다"
        if tag not in _NOMINAL:
            break
        noun += surface
    return noun


@cache
def _tagger() -> Any:
    if not is_installed():
        raise InputError(f"This model reads Korean with a segmenter that this server lacks: {INSTALL}.")
    from mecab_ko import Tagger

    return Tagger()
