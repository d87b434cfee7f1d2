"""The new themes of a later corpus, described for people, and ready to be adopted."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.corpus.arrays import Corpus
from engine.corpus.parts import TextParts
from engine.editing.draft import Draft
from engine.editing.pieces import Texts
from engine.editing.placement import read
from engine.encoder.corpus_vectors import corpus_vectors
from engine.model.fit_scale import LEAST_FIT
from engine.model.keywords import KEYWORDS, Ranking, largest
from engine.model.topic_model import TopicModel
from engine.tagging.document_fit import NO_TOPIC
from engine.text import Text, Vocabulary, encode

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
    model: TopicModel, texts: list[Text], report: Callable[[int], None]
) -> tuple[Vocabulary, Corpus]:
    """The texts as the model reads them, but with a vocabulary that their repeated words are added to."""
    known = model.vocabulary
    options = known.options.model_copy(update={"min_df": 2, "max_words": len(known) + MOST_NEW_WORDS})
    encoded = encode(TextParts.of(texts), options, model.em.context.borders, known)
    vocabulary = encoded.vocabulary
    vectors = corpus_vectors(texts, vocabulary, model.encoder, report) if model.encoder else None
    return vocabulary, replace(encoded.joined(), vectors=vectors)


def discover(model: TopicModel, vocabulary: Vocabulary, corpus: Corpus) -> Discovered:
    """A subject that a user removed is no news. The vocabulary starts with the model's own."""
    texts, known = Texts(corpus, np.arange(len(corpus)), len(vocabulary)), len(model.vocabulary)
    wider = model.over(vocabulary)
    reading = read(wider.revived(model.retirement.removed), texts, themes="for users")
    plain = read(wider, texts, themes="none") if model.retirement.removed else reading
    tokens, documents = texts.bags.sum(0), np.bincount(texts.bags.indices, minlength=len(vocabulary))

    draft = Draft(wider, texts)
    own = [texts.bags[theme].sum(0) for theme in reading.themes]
    places = [
        draft.append(counts, texts.vectors[theme] if corpus.vectors else None)
        for theme, counts in zip(reading.themes, own, strict=True)
    ]
    adopted = draft.finished().relabelled(places)
    ranking, themes = Ranking(adopted.em.phi, adopted.em.topic_counts), []
    for theme, counts, place in zip(reading.themes, own, places, strict=True):
        near = plain.largest[theme][plain.largest[theme] != NO_TOPIC]
        mostly_its_own = known + np.flatnonzero(2 * counts[known:] > tokens[known:])
        themes.append(
            Theme(
                adopted.labels[place],
                [vocabulary.words[word] for word in ranking.top(place, KEYWORDS)],
                theme.tolist(),
                int(np.bincount(near).argmax()) if len(near) else None,
                {vocabulary.keys[word]: vocabulary.words[word] for word in mostly_its_own},
            )
        )
    unknown = [
        UnknownWord(vocabulary.words[word], int(tokens[word]), int(documents[word]))
        for word in known + largest(documents[known:].astype(float), UNKNOWN_WORDS)
    ]
    return Discovered(themes, unknown, int((plain.fit < LEAST_FIT).sum()))


def with_words(model: TopicModel, new_words: Mapping[str, str]) -> TopicModel:
    """The model with these words, by their keys, at the end of its vocabulary. No topic has them yet."""
    own = model.vocabulary
    taken = {*own.keys, *own.words}
    new = {key: word for key, word in new_words.items() if not {key, word} & taken}
    if not new:
        return model
    return model.over(Vocabulary([*own.words, *new.values()], own.normalizer, [*own.keys, *new], own.phrases))
