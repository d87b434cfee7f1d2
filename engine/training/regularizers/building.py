"""From the regularizers that a request names to the topics, arrays and functions that the engine takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from engine.corpus.arrays import Corpus
from engine.em.guidance import Effect, Guidance, Regularizer
from engine.errors import InputError
from engine.model.topic_model import TopicModel
from engine.text import Vocabulary
from engine.training.regularizers import functions
from engine.training.regularizers import options as asked
from engine.training.regularizers.options import Background, Keep, RegularizerOptions, SeedWords

EFFECTS: dict[str, Effect] = {
    "sparsing": functions.sparsing,
    "decorrelation": functions.decorrelation,
    "avoid": functions.avoidance,
    "topic_selection": "selection",
    "semantic_homogeneity": "homogeneity",
    "balancing": "balancing",
    **dict.fromkeys(("smoothing", "background", "seed_words", "keep"), functions.smoothing),
}


@dataclass
class GuidanceBuilder:
    """Builds the engine's guidance for one vocabulary, and notes what the user should know."""

    topics: int
    vocabulary: Vocabulary
    corpus: Corpus
    earlier: Mapping[str, TopicModel]
    warnings: list[str] = field(default_factory=list)

    def build(self, regularizers: list[RegularizerOptions]) -> Guidance:
        """The regularizers must have their topics assigned."""
        built = tuple(map(self.regularizer, regularizers))

        def of(*names: str) -> list[Regularizer]:
            return [made for each, made in zip(regularizers, built, strict=True) if each.name in names]

        sources = of("seed_words", "keep")
        return Guidance(
            built,
            anchors={t: each.arguments[0][:, k] for each in sources for k, t in enumerate(each.topics or ())},
            shunned=tuple(column for each in of("avoid") for column in each.arguments[0].T),
            background=tuple(topic for each in of("background") for topic in each.topics or ()),
        )

    def regularizer(self, each: RegularizerOptions) -> Regularizer:
        topics, target = tuple(each.topics or ()), self.target(each)
        if isinstance(each, asked.SeedWords | asked.Keep) and target[0].shape[1] != len(topics):
            raise InputError(
                f"The regularizer {each.name} has {target[0].shape[1]} sources for {len(topics)} `topics`: "
                "give one for each."
            )
        effect = each.load() if isinstance(each, asked.InstalledRegularizer) else EFFECTS[each.name]
        settings = each.model_dump(include={"weight", "relative", "start", "ramp", "limit"})
        if callable(effect) and effect is not functions.decorrelation:
            return Regularizer(effect, len(self.vocabulary), topics, arguments=target, **settings)
        # Padding, which is all zeros, does these no harm.
        return Regularizer(effect, None, None if len(topics) == self.topics else topics, **settings)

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
        ids = {word: self.vocabulary.indexes(word) for word in words}
        unknown = ", ".join(repr(word) for word, found in ids.items() if not found)
        known = [number for found in ids.values() for number in found]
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


# These own their topics, since they give them a meaning. They choose in this order.
OWNERS = ("keep", "seed_words", "background")
SPARED = {"avoid": OWNERS, "sparsing": ("background",), "decorrelation": ("background",)}


def least_topics(regularizers: list[RegularizerOptions]) -> int:
    """The fewest topics that give each regularizer the indexes that it prefers."""
    highest = max((topic for each in regularizers for topic in _preferred(each)), default=0)
    needs_a_free_topic = any(each.name in ("avoid", "background") for each in regularizers)
    return max(highest + 1, sum(map(_owned_count, regularizers)) + needs_a_free_topic)


def assign_topics(regularizers: list[RegularizerOptions], count: int) -> list[RegularizerOptions]:
    """The regularizers, each with its topics spelled out and checked."""
    assigned, owners = list(regularizers), dict[int, str]()
    for number, each in sorted(enumerate(regularizers), key=lambda pair: _turn(pair[1])):
        topics = each.topics or _usual_topics(each, count, owners)
        if len(topics) < max(_owned_count(each), 1) or max(topics) >= count:
            raise InputError(f"The regularizer {each.name} needs more than {count} topics: raise `topics`.")
        if len(set(topics)) < len(topics):
            raise InputError(f"The regularizer {each.name} names a topic twice: name each once.")
        for topic in topics if each.name in OWNERS else ():
            if topic in owners:
                raise InputError(
                    f"Both {owners[topic]} and {each.name} name topic {topic}: move one of them."
                )
            owners[topic] = each.name
        assigned[number] = each.model_copy(update={"topics": topics})
    return assigned


def _usual_topics(each: RegularizerOptions, count: int, owners: dict[int, str]) -> list[int]:
    """A kept topic keeps its index if that is free. Seeds take the first free ones, backgrounds the last."""
    free = [topic for topic in range(count) if topic not in owners]
    if isinstance(each, Keep):
        spare = (topic for topic in free if topic not in each.source_topics)
        return [topic if topic in free else next(spare, count) for topic in each.source_topics]
    if each.name in OWNERS:
        return free[-each.count :] if isinstance(each, Background) else free[: _owned_count(each)]
    return [topic for topic in range(count) if owners.get(topic) not in SPARED.get(each.name, ())]


def _preferred(each: RegularizerOptions) -> list[int]:
    return each.topics or (each.source_topics if isinstance(each, Keep) else [])


def _owned_count(each: RegularizerOptions) -> int:
    if each.name in OWNERS and _preferred(each):
        return len(_preferred(each))
    return (
        len(each.words) if isinstance(each, SeedWords) else each.count if isinstance(each, Background) else 0
    )


def _turn(each: RegularizerOptions) -> int:
    """Owners that name their topics go first, and those that own nothing last."""
    if each.name not in OWNERS:
        return len(OWNERS)
    return -1 if each.topics else OWNERS.index(each.name)
