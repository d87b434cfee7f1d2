"""Encoding for tests, whose texts are in a list."""

from engine.corpus.parts import TextParts
from engine.text import encode


def encode_list(texts, *arguments, **named):
    return encode(TextParts.of(texts), *arguments, **named)
