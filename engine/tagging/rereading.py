"""Reading a corpus again without running the encoder on it again."""

from dataclasses import replace

import numpy as np

from engine.corpus.arrays import Corpus, Vectors
from engine.model.topic_model import TopicModel
from engine.text import Text


def reread(model: TopicModel, texts: list[Text], stored: Corpus) -> Corpus:
    """The texts with the vectors of `stored`. Only those that have gained a word since go to the encoder."""
    assert stored.vectors
    corpus = model.vocabulary.encode(texts, model.em.context.borders)
    changed = corpus.lengths != stored.lengths
    clauses, rows = stored.vectors.clauses, np.empty(len(corpus.words), np.int32)
    rows[np.repeat(~changed, corpus.lengths)] = stored.vectors.rows[np.repeat(~changed, stored.lengths)]
    if changed.any():
        again = model.encode([texts[position] for position in np.flatnonzero(changed)]).vectors
        assert again
        rows[np.repeat(changed, corpus.lengths)] = len(clauses) + again.rows
        clauses = np.concatenate([clauses, again.clauses])
    return replace(corpus, vectors=Vectors(clauses, rows, stored.vectors.documents))
