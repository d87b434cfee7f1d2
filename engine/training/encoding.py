"""From a corpus's texts to its words and vectors, spooled for the passes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from engine.corpus.arrays import Corpus
from engine.corpus.parts import TextParts
from engine.corpus.spool import SpooledCorpus
from engine.em.options import Context
from engine.model.clause_reader import ClauseReader
from engine.model.topic_model import TopicModel
from engine.text import TextSizes, Vocabulary, encode
from engine.text.build.stop_words import with_named_stop_words
from engine.threads import usable_cores
from engine.training.host import Host, StoredEncoding, TrainingSize
from engine.training.options import TrainingOptions
from engine.training.predicting import PredictionPlan, fit_predictor
from engine.training.reader_choice import ReaderChoice, choose_reader


class ReadCorpus(NamedTuple):
    vocabulary: Vocabulary
    warnings: list[str]
    sizes: TextSizes
    choice: ReaderChoice
    corpus: SpooledCorpus


def read_corpus(
    texts: TextParts,
    options: TrainingOptions,
    context: Context,
    base: TopicModel | None,
    host: Host,
    has_categories: bool = False,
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
    choice = _agreed_choice(texts, encoded.sizes, options, vocabulary, base, host, has_categories)
    reader = choice.reader
    if stored and stored.clause_settings == reader.settings:
        parts = _reported(stored.parts(texts, group, bool(reader.encoder)), host)
    else:
        parts = encoded.bare_parts(texts, group) if isinstance(encoded, StoredEncoding) else encoded.parts()
        if reader.is_needed:
            parts = reader.read_parts(parts, texts, partial(host.report, "embedding"))
        elif stored:
            parts = _reported(parts, host)
    corpus = SpooledCorpus(parts, len(texts), group)
    return ReadCorpus(vocabulary, encoded.warnings, encoded.sizes, choice, corpus)


def _agreed_choice(
    texts: TextParts,
    sizes: TextSizes,
    options: TrainingOptions,
    vocabulary: Vocabulary,
    base: TopicModel | None,
    host: Host,
    has_categories: bool,
) -> ReaderChoice:
    """The leader chooses, and so has stored any encoder before the others look for it."""
    group = host.group
    if group.leads:
        choice = choose_reader(texts, sizes, options, vocabulary, base, host.find_encoder, has_categories)
        group.leaders(choice.reader.to_arrays())
    else:
        reader = ClauseReader.from_arrays(group.leaders({}), vocabulary, host.identify_encoder)
        choice = ReaderChoice(reader, {}, [])
    if plan := group.agreed(choice.plan):
        host.report("embedding", 0)
        choice = choice._replace(reader=_with_predictor(texts, choice.reader, PredictionPlan(*plan), host))
    return choice


def _with_predictor(texts: TextParts, reader: ClauseReader, plan: PredictionPlan, host: Host) -> ClauseReader:
    """An earlier model that read the corpus alike has the very predictor that would be fitted."""
    if (stored := host.stored) and stored.predictor:
        earlier = replace(reader, predictor=stored.predictor)
        if earlier.settings == stored.clause_settings:
            return earlier
    keep_alive = partial(host.report, "embedding", 0)
    return replace(reader, predictor=fit_predictor(texts, reader, plan, host.group, keep_alive))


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
