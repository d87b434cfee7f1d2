"""From a corpus's texts to its words and vectors, spooled for the passes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from engine.corpus.arrays import Corpus
from engine.corpus.parts import TextParts
from engine.corpus.spool import SpooledCorpus
from engine.em.options import Context
from engine.encoder.corpus_vectors import parts_with_vectors
from engine.model.topic_model import TopicModel
from engine.text import TextSizes, Vocabulary, encode
from engine.text.build.stop_words import with_named_stop_words
from engine.threads import usable_cores
from engine.training.encoder_choice import EncoderChoice, choose_encoder
from engine.training.host import Host, StoredEncoding, TrainingSize
from engine.training.options import TrainingOptions


class ReadCorpus(NamedTuple):
    vocabulary: Vocabulary
    warnings: list[str]
    sizes: TextSizes
    choice: EncoderChoice
    corpus: SpooledCorpus


def read_corpus(
    texts: TextParts, options: TrainingOptions, context: Context, base: TopicModel | None, host: Host
) -> ReadCorpus:
    """This member's share of the corpus. Whatever `host.stored` already holds is not encoded again."""
    group, stored = host.group, host.stored
    known = _vocabulary_to_continue(base.vocabulary, options.vocabulary.extra_stop_words) if base else None
    encoded = stored or encode(
        texts,
        options.vocabulary,
        context.borders,
        known,
        group,
        lambda documents: host.report("encoding", documents),
        usable_cores(),
    )
    vocabulary = encoded.vocabulary
    host.check_size(TrainingSize(len(vocabulary), options.topics or 1, texts.documents))
    choice = _agreed_choice(encoded.sizes, options, vocabulary, base, host)
    has_vectors = bool(stored and choice.encoder and stored.encoder == choice.encoder.id)
    parts = (
        encoded.parts(texts, group, has_vectors) if isinstance(encoded, StoredEncoding) else encoded.parts()
    )
    if choice.encoder and not has_vectors:
        parts = parts_with_vectors(
            parts, texts, vocabulary, choice.encoder, partial(host.report, "embedding")
        )
    elif stored:
        parts = _reported(parts, host)
    corpus = SpooledCorpus(parts, len(texts), group)
    return ReadCorpus(vocabulary, encoded.warnings, encoded.sizes, choice, corpus)


def _agreed_choice(
    sizes: TextSizes, options: TrainingOptions, vocabulary: Vocabulary, base: TopicModel | None, host: Host
) -> EncoderChoice:
    """The leader chooses, and so has stored the encoder before the others look for it."""
    if host.group.leads or base:
        choice = choose_encoder(sizes, options, vocabulary, base, host.find_encoder)
        host.group.agreed(choice.encoder and choice.encoder.id.name)
        return choice
    name = host.group.agreed(None)
    return EncoderChoice(host.find_encoder(name) if name else None, "The leader chose it.")


def _reported(parts: Iterable[tuple[int, Corpus]], host: Host) -> Iterator[tuple[int, Corpus]]:
    done = 0
    for number, part in parts:
        yield number, part
        host.report("encoding", done := done + len(part))


def _vocabulary_to_continue(base: Vocabulary, stop_words: list[str]) -> Vocabulary:
    """The same, less any further stop words."""
    if not (further := [word for word in stop_words if word not in base.options.extra_stop_words]):
        return base
    options = base.options.model_copy(update={"extra_stop_words": [*base.options.extra_stop_words, *further]})
    stopped = set(map(base.index, further))
    kept = [word for word in range(len(base)) if word not in stopped]
    keys = [base.keys[word] for word in kept]
    gone = set(base.keys) - set(keys)
    phrases = [phrase for phrase in base.phrases if gone.isdisjoint(phrase.terms)]
    normalizer = with_named_stop_words(replace(base.normalizer, options=options))
    return Vocabulary([base.words[word] for word in kept], normalizer, keys, phrases)
