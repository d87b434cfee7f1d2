"""Reading a corpus again without running the encoder on it again."""

import numpy as np

from engine.corpus.arrays import Corpus
from engine.model.topic_model import TopicModel
from engine.text import Text


def reread(model: TopicModel, texts: list[Text], stored: Corpus) -> Corpus:
    """The texts with the clauses of `stored`. Only those that have gained a word since go to the encoder."""
    corpus = model.vocabulary.encode(texts, model.em.context.borders)
    if len(changed := np.flatnonzero(corpus.lengths != stored.lengths)):
        order = np.arange(len(corpus))
        order[changed] = len(corpus) + np.arange(len(changed))
        stored = Corpus.joined([stored, model.encode([texts[position] for position in changed])]).select(
            order
        )
    return corpus.with_clauses_of(stored)
