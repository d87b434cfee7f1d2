"""Which topics each regularizer of a request acts on."""

from engine.errors import InputError
from engine.training.regularizers.options import Background, Keep, RegularizerOptions, SeedWords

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
