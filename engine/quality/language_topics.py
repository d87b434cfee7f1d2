"""Finding the topics that hold a language instead of a subject."""

from collections import Counter

import numpy as np

from engine.quality.lexicon import Lexicon
from engine.text import Vocabulary
from engine.text.languages.lemmas import has_lemmas, look_up
from engine.text.languages.stop_lists import known_languages, stop_words

TOP_WORDS = 50
# Names and jargon are in no dictionary either, but they are no language's function words.
FUNCTION_WORD_SHARE = 0.2


def language_topics(lexicon: Lexicon, vocabulary: Vocabulary) -> list[int]:
    """The topics that are all of a further language of the corpus, or are of a language that it lacks."""
    languages = [code for code in vocabulary.options.languages if has_lemmas(code)]
    tops = {
        topic: [vocabulary.words[word].lower() for word in top]
        for topic, top in enumerate(lexicon.top_words(TOP_WORDS))
        if len(top) and languages
    }
    if len(tops) < 2:
        return []
    foreign = frozenset().union(*map(stop_words, known_languages().difference(languages)))
    found = {topic: _language_of(words, languages) for topic, words in tops.items()}
    topics_in = Counter(found.values())

    def is_language(topic: int) -> bool:
        # Several topics in one language are its subjects.
        if found[topic] != languages[0] and topics_in[found[topic]] == 1:
            return True
        # A language too rare to have its stop words removed gathers round them.
        strange = [word for word in foreign.intersection(tops[topic]) if not _is_in(word, found[topic])]
        return len(strange) >= FUNCTION_WORD_SHARE * max(len(tops[topic]), TOP_WORDS / 2)

    return list(filter(is_language, tops))


def _language_of(words: list[str], languages: list[str]) -> str:
    """The one whose dictionary has most of the words."""
    if len(languages) == 1:
        return languages[0]
    return languages[int(np.argmax([sum(_is_in(word, code) for word in words) for code in languages]))]


def _is_in(word: str, language: str) -> bool:
    return bool(look_up(word, language) or look_up(word.capitalize(), language))
