"""What a model remembers of its retired topics, so that it knows their subjects when they come back."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Self

import numpy as np
import orjson
from pydantic import Field, TypeAdapter

from engine.clustering.centres import Centres
from engine.em.em_model import EmModel
from engine.model.keywords import largest

REMEMBERED_WORDS = 1000
CLUSTERS = "sums", "sizes", "owners"

WordCounts = dict[int, dict[str, Annotated[float, Field(ge=0, lt=1e15)]]]
STORED, EMPTY = TypeAdapter(tuple[WordCounts, tuple[int, ...]]), TypeAdapter(WordCounts)


@dataclass(frozen=True)
class Retirement:
    """In the model itself a retired topic has n_t = 0, an even column of Φ and no cluster.

    `words` has the n_wt of each one's main words, by their keys, since a later vocabulary may lack them for
    a while; one that was merged into another has none. `removed` are those that a user does not want back.
    `empty` has the same for the live topics that the last corpus had no text for.
    """

    words: WordCounts = field(default_factory=dict)
    removed: tuple[int, ...] = ()
    centres: Centres | None = None
    empty: WordCounts = field(default_factory=dict)

    @property
    def remembered(self) -> WordCounts:
        return self.words | self.empty

    @classmethod
    def of(cls, em: EmModel, words: WordCounts, removed: Collection[int]) -> tuple[EmModel, Self]:
        """The model with the topics of `words` retired, and what is remembered of them."""
        retired, live, dormant = sorted(words), em.centres, None
        phi, counts = em.phi.copy(), em.topic_counts.copy()
        phi[:, retired], counts[retired] = 1 / len(phi), 0
        if em.centres and (leaving := np.isin(em.centres.owners, retired)).any():
            live, dormant = em.centres.only(~leaving), em.centres.only(leaving)
        background = tuple(topic for topic in em.background if topic not in words)
        smaller = replace(em, phi=phi, topic_counts=counts, centres=live, background=background)
        return smaller, cls({topic: words[topic] for topic in retired}, tuple(sorted(removed)), dormant)

    def revived(self, em: EmModel, keys: Sequence[str], topics: Collection[int]) -> tuple[EmModel, Self]:
        """The model with these topics back, as far as its vocabulary allows, and the rest of the retired."""
        phi, counts, centres, dormant = em.phi.copy(), em.topic_counts.copy(), em.centres, None
        ids = {key: word for word, key in enumerate(keys)}
        for topic in topics:
            known = {ids[key]: count for key, count in self.remembered[topic].items() if key in ids}
            if total := sum(known.values()):
                phi[:, topic], counts[topic] = 0, total
                phi[list(known), topic] = [count / total for count in known.values()]
        if centres and self.centres:
            back = np.isin(self.centres.owners, list(topics))
            centres, dormant = (
                joined(centres, self.centres.only(back)),
                None if back.all() else self.centres.only(~back),
            )
        words = {topic: own for topic, own in self.words.items() if topic not in topics}
        empty = {topic: own for topic, own in self.empty.items() if topic not in topics}
        rest = type(self)(words, tuple(topic for topic in self.removed if topic in words), dormant, empty)
        return replace(em, phi=phi, topic_counts=counts, centres=centres), rest

    @cached_property
    def removed_centres(self) -> Centres | None:
        """The clusters of the removed topics, if there are any."""
        if self.centres and (own := np.isin(self.centres.owners, self.removed)).any():
            return self.centres.only(own)
        return None

    def to_arrays(self) -> dict[str, np.ndarray]:
        text = orjson.dumps([self.words, self.removed], option=orjson.OPT_NON_STR_KEYS)
        clusters = {f"retired_{name}": getattr(self.centres, name) for name in CLUSTERS if self.centres}
        empty = orjson.dumps(self.empty, option=orjson.OPT_NON_STR_KEYS)
        return {"retired": np.frombuffer(text, np.uint8), "empty": np.frombuffer(empty, np.uint8), **clusters}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], live: Centres | None) -> Self:
        """A model of 0.1.0 has none of these arrays."""
        if "retired" not in arrays:
            return cls()
        centres = None
        if live and "retired_owners" in arrays:
            centres = Centres(live.mean, *(arrays[f"retired_{name}"] for name in CLUSTERS))
        empty = EMPTY.validate_json(arrays["empty"].tobytes()) if "empty" in arrays else {}
        return cls(*STORED.validate_json(arrays["retired"].tobytes()), centres, empty)


def main_words(counts: np.ndarray, keys: Sequence[str]) -> dict[str, float]:
    """What is remembered of a topic with these n_wt."""
    words = largest(counts, REMEMBERED_WORDS)
    return {keys[word]: round(float(counts[word]), 2) for word in words if counts[word] >= 0.01}


def joined(*parts: Centres) -> Centres:
    """All the clusters of some centres, about the mean of the first."""
    arrays = (np.concatenate([getattr(part, name) for part in parts]) for name in CLUSTERS)
    return Centres(parts[0].mean, *arrays)
