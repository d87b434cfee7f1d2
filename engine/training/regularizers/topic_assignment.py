"""Which topics each regularizer of a request acts on."""

from engine.errors import InputError
from engine.training.regularizers import options as asked
from engine.training.regularizers.options import RegularizerOptions

# These give their topics a meaning, and choose in this order.
CLAIMANTS = ("keep", "seed_words", "background")
SPARED = {"avoid": CLAIMANTS, "sparsing": ("background",), "decorrelation": ("background",)}


def least_topics(regularizers: list[RegularizerOptions]) -> int:
    """The fewest topics that leave room for all that the regularizers name."""
    named = [topic for each in regularizers for topic in named_topics(each, 0, set())]
    backgrounds = [each for each in regularizers if isinstance(each, asked.Background) and not each.topics]
    return max([0, *named]) + 1 + sum(each.count for each in backgrounds)


def assign_topics(regularizers: list[RegularizerOptions], count: int) -> list[RegularizerOptions]:
    """The regularizers, each with its topics spelled out and checked."""
    assigned, owners = list(regularizers), dict[int, str]()
    for number, each in sorted(enumerate(regularizers), key=lambda pair: turn(pair[1])):
        topics = named_topics(each, count, set(owners))
        if each.name in CLAIMANTS:
            owners |= dict.fromkeys(topics, each.name)
        elif not topics:
            topics = [topic for topic in range(count) if owners.get(topic) not in SPARED.get(each.name, ())]
        if not topics or max(topics) >= count:
            raise InputError(f"The regularizer {each.name} needs more than {count} topics: raise `topics`.")
        if len(set(topics)) < len(topics):
            raise InputError(f"The regularizer {each.name} names a topic twice: name each once.")
        assigned[number] = each.model_copy(update={"topics": topics})
    return assigned


def named_topics(each: RegularizerOptions, count: int, taken: set[int]) -> list[int]:
    """The topics that the request gives this regularizer; seeds and backgrounds pass over `taken` ones."""
    if each.topics:
        return each.topics
    if isinstance(each, asked.Keep):
        return each.source_topics
    if isinstance(each, asked.SeedWords):
        return sorted(set(range(len(each.words) + len(taken))) - taken)[: len(each.words)]
    if isinstance(each, asked.Background):
        return sorted(set(range(count)) - taken)[-each.count :]
    return []


def turn(each: RegularizerOptions) -> int:
    """Claimants that name their topics go first, and those that claim nothing last."""
    if each.name not in CLAIMANTS:
        return len(CLAIMANTS)
    return -1 if each.topics else CLAIMANTS.index(each.name)
