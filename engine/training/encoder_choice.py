"""Whether a run reads its texts with a sentence encoder, and with which."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from engine.encoder.encoder import Encoder
from engine.encoder.sources import ENGLISH, encoder_for
from engine.errors import InputError
from engine.model.topic_model import TopicModel
from engine.text import TextSizes, Vocabulary
from engine.text.languages.lemmas import look_up
from engine.training.options import TrainingOptions

# Mean lengths of a corpus's texts. Up to the first, an encoder reads every clause; up to the second too, if
# topics are found from clauses, as in long reviews. Up to the third, a text's opening tells its subject.
SHORT_CHARACTERS, REVIEW_CHARACTERS, ARTICLE_CHARACTERS = 800, 2000, 5000
# Titles and keywords lack the function words that tell a language. They are English if most of this many are.
TELLING_WORDS, ENGLISH_SHARE = 300, 0.6
ENGLISH_ONLY = "The English encoder was used, so texts in other languages may not join their subjects."
FELL_BACK = "The model was trained on words alone, which gives weaker topics on short texts."

FindEncoder = Callable[[str], Encoder]


class EncoderChoice(NamedTuple):
    """`reason` says why, in words. `warning` is set where an encoder would have suited but is missing."""

    encoder: Encoder | None
    reason: str
    warning: str | None = None


def choose_encoder(
    texts: TextSizes,
    options: TrainingOptions,
    vocabulary: Vocabulary,
    base: TopicModel | None,
    find: FindEncoder,
) -> EncoderChoice:
    """A named encoder that cannot be had is an error; `auto` then does without."""
    if options.encoder == "none":
        return EncoderChoice(None, "The request asked for none, or that of a model which it replaces did.")
    if base:
        return _of_continued(options, base)
    if options.encoder != "auto":
        return EncoderChoice(
            find(options.encoder), "The request named it, or a model which it replaces had it."
        )
    is_mixed = len(vocabulary.options.languages) > 1
    if reason := _why_words_alone(texts, options, is_mixed):
        return EncoderChoice(None, reason)
    name = ENGLISH if _is_english_word_list(vocabulary) else encoder_for(vocabulary.options.languages)
    if name is None:
        return EncoderChoice(None, "The texts are in no language that an encoder here was trained on.")
    reason = "It knows the texts' language."
    reason = "The texts are in several languages, which words alone would keep apart." if is_mixed else reason
    try:
        return EncoderChoice(find(name), reason)
    except InputError as error:
        is_short = texts.characters <= SHORT_CHARACTERS * texts.documents
        if is_mixed and is_short and vocabulary.options.languages[0] == "en":
            with suppress(InputError):
                return EncoderChoice(find(ENGLISH), str(error), f"{ENGLISH_ONLY} {error}")
        return EncoderChoice(None, str(error), f"{FELL_BACK} {error}")


def _of_continued(options: TrainingOptions, base: TopicModel) -> EncoderChoice:
    own = base.encoder.id.name if base.encoder else "none"
    if options.encoder not in ("auto", own):
        raise InputError(
            f"A continued model keeps its encoder, {own}: leave `encoder` out, or use `replaces`."
        )
    return EncoderChoice(base.encoder, "A continued model reads text as before.")


def _why_words_alone(texts: TextSizes, options: TrainingOptions, is_mixed: bool) -> str | None:
    if options.preset == "thesis" or options.start == "random":
        return "The thesis preset and a random start use words alone."
    if texts.has_tokens:
        return "The documents came as tokens."
    if texts.characters > ARTICLE_CHARACTERS * texts.documents and not is_mixed:
        return f"The texts average over {ARTICLE_CHARACTERS:,} characters, which is enough for words alone."
    return None


def _is_english_word_list(vocabulary: Vocabulary) -> bool:
    if vocabulary.options.languages != ["und"] or len(vocabulary) < TELLING_WORDS:
        return False
    known = sum(bool(look_up(word, "en")) for word in vocabulary.keys[:TELLING_WORDS])
    return known >= ENGLISH_SHARE * TELLING_WORDS


def no_encoders(name: str) -> Encoder:
    raise InputError(f"The encoder {name} is not available here.")
