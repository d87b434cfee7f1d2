"""The new themes of a later corpus, described for people, and ready to be adopted."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.corpus.parts import TextParts
from engine.corpus.spool import SAMPLE_TOKENS, SpooledCorpus
from engine.editing.draft import Draft
from engine.editing.placement import read
from engine.editing.texts import CLUSTERED_TEXTS, Texts
from engine.model.fit_scale import LEAST_FIT
from engine.model.keywords import KEYWORDS, Ranking, largest
from engine.model.topic_model import TopicModel
from engine.tagging.document_fit import NO_TOPIC
from engine.text import Vocabulary, encode

UNKNOWN_WORDS, MOST_NEW_WORDS = 50, 20_000


class Theme(NamedTuple):
    """`positions` are its documents, the most typical first. `new_words` are spellings by their keys."""

    label: str
    words: list[str]
    positions: list[int]
    nearest_topic: int | None
    new_words: dict[str, str]


class UnknownWord(NamedTuple):
    word: str
    tokens: int
    documents: int


class Discovered(NamedTuple):
    themes: list[Theme]
    unknown_words: list[UnknownWord]
    unfit_documents: int


def read_with_new_words(
    model: TopicModel, texts: TextParts, report: Callable[[int], None]
) -> tuple[Vocabulary, SpooledCorpus]:
    """The texts as the model reads them, but with a vocabulary that their own words are added to.

    The model's filters suited its own corpus. Here a word that every text has may be the news.
    """
    known = model.vocabulary
    filters = {"min_df": None, "max_df_share": 1.0, "max_words": len(known) + MOST_NEW_WORDS}
    encoded = encode(texts, known.options.model_copy(update=filters), model.em.context.borders, known)
    parts = encoded.parts()
    if (reader := replace(model.clause_reader, vocabulary=encoded.vocabulary, sentiment=None)).is_needed:
        parts = reader.read_parts(parts, texts, report)
    return encoded.vocabulary, SpooledCorpus(parts, len(texts))


def discover(model: TopicModel, vocabulary: Vocabulary, corpus: SpooledCorpus, ordered: bool) -> Discovered:
    """The themes of a sample that has the worst-fitting documents, and the counts of the whole corpus.

    The vocabulary starts with the model's own. A subject that a user removed is no news.
    """
    wider, known = model.over(vocabulary), len(model.vocabulary)
    tokens, documents = np.zeros((2, len(vocabulary)), np.int64)
    fits, lengths = [], []
    for part in _parts(corpus, len(vocabulary)):
        tokens += np.bincount(part.corpus.words, minlength=len(vocabulary))
        documents += np.bincount(part.bags.indices, minlength=len(vocabulary))
        fits.append(read(wider, part, themes="none").fit)
        lengths.append(part.corpus.lengths)
    fit = np.concatenate(fits)
    worst = np.argsort(fit, kind="stable")[:CLUSTERED_TEXTS]
    sample = corpus.sample(including=worst[np.concatenate(lengths)[worst].cumsum() <= SAMPLE_TOKENS].tolist())
    texts = Texts(sample.corpus.shuffled_unless(ordered), sample.documents, len(vocabulary))
    unknown = [
        UnknownWord(vocabulary.words[word], int(tokens[word]), int(documents[word]))
        for word in known + largest(documents[known:].astype(float), UNKNOWN_WORDS)
    ]
    return Discovered(_themes(wider, texts, corpus, known), unknown, int((fit < LEAST_FIT).sum()))


def _parts(corpus: SpooledCorpus, words: int) -> Iterator[Texts]:
    """Whole documents, each with its position in the corpus."""
    for number in corpus.numbers:
        part = corpus.part(number)
        yield Texts(part, corpus.firsts[number] + np.arange(len(part)), words)


def _themes(model: TopicModel, sample: Texts, corpus: SpooledCorpus, known: int) -> list[Theme]:
    """The themes that the sample shows. The model's first `known` words are those that it was trained on."""
    groups = read(model.revived(model.retirement.removed), sample, themes="for users").themes
    if not groups:
        return []
    draft, vocabulary = Draft(model, sample), model.vocabulary
    own = [sample.bags[group].sum(0) for group in groups]
    places = list(map(draft.append, groups))
    present = read(model, sample, themes="none").largest
    adopted, tokens = draft.finished().relabelled(places), sample.bags.sum(0)
    # A document outside the sample is of a theme if it would go there once the theme is adopted.
    unsampled = np.full(len(corpus), NO_TOPIC)
    for part in _parts(corpus, len(vocabulary)) if len(sample) < len(corpus) else ():
        unsampled[part.documents] = read(adopted, part, themes="none").topics
    unsampled[sample.documents] = NO_TOPIC
    ranking, themes = Ranking(adopted.em.phi, adopted.em.topic_counts), []
    for group, counts, place in zip(groups, own, places, strict=True):
        near = present[group][present[group] != NO_TOPIC]
        mostly_its_own = known + np.flatnonzero(2 * counts[known:] > tokens[known:])
        themes.append(
            Theme(
                adopted.labels[place],
                [vocabulary.words[word] for word in ranking.top(place, KEYWORDS)],
                [*sample.documents[group].tolist(), *np.flatnonzero(unsampled == place).tolist()],
                int(np.bincount(near).argmax()) if len(near) else None,
                {vocabulary.keys[word]: vocabulary.words[word] for word in mostly_its_own},
            )
        )
    return sorted(themes, key=lambda theme: -len(theme.positions))


def with_words(model: TopicModel, new_words: Mapping[str, str]) -> TopicModel:
    """The model with these words, by their keys, at the end of its vocabulary. No topic has them yet."""
    own = model.vocabulary
    taken = {*own.keys, *own.words}
    new = {key: word for key, word in new_words.items() if not {key, word} & taken}
    if not new:
        return model
    return model.over(Vocabulary([*own.words, *new.values()], own.normalizer, [*own.keys, *new], own.phrases))
