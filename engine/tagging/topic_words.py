"""Which words each topic's own texts use. A topic is named by no other."""

import numpy as np

from engine.corpus.arrays import Corpus, bags_of, passages
from engine.em.tagger import Tagger
from engine.means import Floats, members
from engine.model.topic_model import TopicModel
from engine.tagging.document_fit import judge_documents

SAMPLE_TOKENS = 200_000


def words_in_mentions(model: TopicModel, corpus: Corpus) -> Floats:
    """Words × topics: the tokens in the clauses or documents that have each topic, scaled up from a sample.

    Φ can say otherwise, since a token may go to a topic that its document does not. Of a long document, each
    passage counts by itself. A topic with no text in the sample has a column of zeros.
    """
    units, _ = corpus.units()
    texts = units if units.vectors else passages(units)
    order = np.random.default_rng(0).permutation(len(texts))
    sample = texts.select(np.sort(order[: texts.lengths[order].cumsum().searchsorted(SAMPLE_TOKENS) + 1]))
    topics = judge_documents(model, sample, Tagger(model.em).theta(sample)).topics
    holds = members(topics + 1, len(model.keywords) + 1)[1:]
    counts = (holds @ bags_of(sample, len(model.vocabulary))).T.toarray(order="C")
    return counts * np.float32(model.em.topic_counts.sum() / max(len(sample.words), 1))
