"""Text in, word ids out: tokens, languages and the vocabulary."""

from engine.text.build.encoding import Encoded, TextSizes, encode
from engine.text.options import VocabularyOptions
from engine.text.tokens import Borders, Text
from engine.text.vocabulary import Tokens, Vocabulary, without_noise

__all__ = [
    "Borders",
    "Encoded",
    "Text",
    "TextSizes",
    "Tokens",
    "Vocabulary",
    "VocabularyOptions",
    "encode",
    "without_noise",
]
