"""From the regularizers that a request names to the topics, arrays and functions that the engine takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from inspect import signature

import numpy as np

from engine import regularizer_options as asked
from engine.em import regularizers as effects
from engine.em.corpus import Corpus
from engine.em.regularizers import Effect, Guidance, Regularizer
from engine.errors import InputError
from engine.model import TopicModel
from engine.regularizer_options import RegularizerOptions
from engine.text import Vocabulary

EFFECTS: dict[str, Effect] = {
    "sparsing": effects.sparsing,
    "decorrelation": effects.decorrelation,
    "avoid": effects.avoidance,
    "topic_selection": "selection",
    "semantic_homogeneity": "homogeneity",
    "balancing": "balancing",
    **dict.fromkeys(("smoothing", "background", "seed_words", "keep"), effects.smoothing),
}


def least_topics(regularizers: list[RegularizerOptions]) -> int:
    """The fewest topics that leave room for all that the regularizers name."""
    named = [topic for each in regularizers for topic in named_topics(each, 0, set())]
    backgrounds = sum(
        each.count for each in regularizers if isinstance(each, asked.Background) and not each.topics
    )
    return max([0, *named]) + 1 + backgrounds


def named_topics(each: RegularizerOptions, count: int, taken: set[int]) -> list[int]:
    """The topics that the request gives this regularizer; seeds and backgrounds pass over `taken` ones."""
    if each.topics:
        return each.topics
    if isinstance(each, asked.Keep):
        return each.source_topics
    if isinstance(each, asked.SeedWords):
        return [topic for topic in range(len(each.words) + len(taken)) if topic not in taken][
            : len(each.words)
        ]
    if isinstance(each, asked.Background):
        return [topic for topic in range(count) if topic not in taken][-each.count :]
    return []


def assign_topics(regularizers: list[RegularizerOptions], count: int) -> list[RegularizerOptions]:
    """The regularizers, each with its topics spelled out and checked."""
    chosen: dict[int, list[int]] = {}
    owners: dict[int, str] = {}
    for number, each in sorted(enumerate(regularizers), key=lambda pair: claim_order(pair[1])):
        claims = isinstance(each, asked.Keep | asked.SeedWords | asked.Background)
        spared = {
            "avoid": ("background", "keep", "seed_words"),
            "sparsing": ("background",),
            "decorrelation": ("background",),
        }
        free = [topic for topic in range(count) if owners.get(topic) not in spared.get(each.name, ())]
        topics = chosen[number] = named_topics(each, count, set(owners)) or ([] if claims else free)
        if not topics or max(topics) >= count:
            raise InputError(
                f"The regularizer {each.name} needs more than the model's {count} topics: raise `topics`."
            )
        if len(set(topics)) < len(topics):
            raise InputError(f"The regularizer {each.name} names a topic twice: name each once.")
        if claims:
            owners |= dict.fromkeys(topics, each.name)
    return [each.model_copy(update={"topics": chosen[number]}) for number, each in enumerate(regularizers)]


def claim_order(each: RegularizerOptions) -> int:
    order = ("keep", "seed_words", "background")
    return len(order) if each.name not in order else -1 if each.topics else order.index(each.name)


@dataclass
class Guide:
    """Builds the engine's guidance for one vocabulary, and notes what the user should know."""

    vocabulary: Vocabulary
    corpus: Corpus
    earlier: Mapping[str, TopicModel]
    warnings: list[str] = field(default_factory=list)

    def build(self, regularizers: list[RegularizerOptions]) -> Guidance:
        built, anchors, shunned, background = [], {}, [], []
        for each in regularizers:
            topics, target = tuple(each.topics or ()), self.target(each)
            if isinstance(each, asked.SeedWords | asked.Keep):
                if target[0].shape[1] != len(topics):
                    raise InputError(
                        f"The regularizer {each.name} has {target[0].shape[1]} sources for {len(topics)} `topics`: give one for each."
                    )
                anchors |= dict(zip(topics, target[0].T, strict=True))
            shunned += list(target[0].T) if isinstance(each, asked.Avoid) else []
            background += topics if isinstance(each, asked.Background) else []
            effect = (
                load(each.name, *each.parameters.items())
                if isinstance(each, asked.Installed)
                else EFFECTS[each.name]
            )
            relative = getattr(each, "relative", True)
            built.append(
                Regularizer(
                    effect, len(self.vocabulary), topics, each.weight, target, relative, each.start, each.ramp
                )
            )
        return Guidance(tuple(built), anchors, tuple(shunned), tuple(background))

    def target(self, each: RegularizerOptions) -> tuple[np.ndarray, ...]:
        """The distributions over words, as columns, that the regularizer pulls towards or pushes from."""
        if isinstance(each, asked.Background):
            columns = np.bincount(self.corpus.words, minlength=len(self.vocabulary))[:, None]
        elif isinstance(each, asked.SeedWords):
            columns = np.stack([self.seeds(words) for words in each.words], axis=1)
        elif isinstance(each, asked.FromEarlier):
            columns = self.earlier_topics(each)
        else:
            return ()
        return ((columns / columns.sum(0)).astype(np.float32),)

    def seeds(self, words: list[str]) -> np.ndarray:
        ids = {word: self.vocabulary.index(word) for word in words}
        unknown = ", ".join(repr(word) for word, number in ids.items() if number is None)
        known = [number for number in ids.values() if number is not None]
        if not known:
            raise InputError(
                f"None of the seed words {unknown} is in the vocabulary: choose words that the corpus has."
            )
        if unknown:
            self.warnings.append(
                f"These seed words are unknown, being absent from the vocabulary: {unknown}."
            )
        return np.isin(np.arange(len(self.vocabulary)), known)

    def earlier_topics(self, each: asked.FromEarlier) -> np.ndarray:
        phi = self.earlier[each.model_id].phi_over(self.vocabulary)
        for topic in each.source_topics:
            if topic >= phi.shape[1]:
                raise InputError(
                    f"Model {each.model_id} has topics 0 to {phi.shape[1] - 1}, and no topic {topic}."
                )
            if not phi[:, topic].any():
                raise InputError(
                    f"Topic {topic} of model {each.model_id} has no word in this corpus: leave it out."
                )
        return phi[:, each.source_topics]


@cache
def load(name: str, *parameters: tuple[str, float]) -> Effect:
    """An installed function with its keyword arguments; cached, since compiled programs are kept by function."""
    function = asked.installed()[name].load()
    try:
        signature(function).bind("phi", **dict(parameters))
    except TypeError as error:
        raise InputError(f"The `parameters` do not suit the regularizer {name}: {error}.") from error
    return partial(function, **dict(parameters))
