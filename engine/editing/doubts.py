"""The documents whose answers would teach most: doubtful, typical of others, and unlike each other."""

from typing import NamedTuple

import numpy as np

from engine.clustering.links import NEIGHBOURS
from engine.corpus.arrays import Corpus
from engine.editing.texts import Texts
from engine.means import Floats, Integers
from engine.model.topic_model import TopicModel

CANDIDATES = 2000
# An answer settles the doubt about another text by this power of their cosine.
REACH = 2


class Doubts(NamedTuple):
    """Documents in the order in which to check them, and the doubt about each, from 0 to 1."""

    documents: Integers
    doubt: Floats


def worth_checking(model: TopicModel, corpus: Corpus, theta: Floats, count: int) -> Doubts:
    """Each next document is the one whose answer would settle most of the doubt that is left.

    The doubt about a document is (θ₂ / θ₁)^¼, of its two largest shares. Examples are not asked again.
    """
    top = np.sort(np.pad(theta, [(0, 0), (1, 0)]), axis=1)[:, -2:]
    doubt = (top[:, 0] / np.maximum(top[:, 1], 1e-9)) ** 0.25
    is_open = theta.sum(1) > 0
    is_open[list(model.em.pins.found_in(corpus)) if model.em.pins else []] = False
    order = np.argsort(-doubt, kind="stable")
    candidates = order[is_open[order]][:CANDIDATES]
    texts = Texts(corpus.select(candidates), candidates, len(model.vocabulary))
    if not len(texts):
        return Doubts(candidates, doubt[candidates])
    if model.em.centres:
        points = model.em.centres.centred(texts.vectors)
        cosines = points @ points.T
    else:
        cosines = (texts.weights @ texts.weights.T).toarray()
    nearest = np.sort(cosines, axis=1)[:, -min(NEIGHBOURS, len(texts)), None]
    reach = cosines.clip(0, 1) ** REACH * (cosines >= nearest)
    np.fill_diagonal(reach, 1)
    left, chosen = doubt[candidates].astype(np.float32) + 1e-6, list[int]()
    for _ in range(min(count, len(texts))):
        gains = left * (reach @ left)
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        left *= 1 - cosines[best].clip(0, 1) ** REACH
    return Doubts(candidates[chosen], doubt[candidates[chosen]])
