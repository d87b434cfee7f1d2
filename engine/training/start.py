"""Where a run starts: from clusters of its corpus, from a user's categories, or from its parent's topics."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from engine.clustering.centres import Centres
from engine.clustering.clusters import distinct_rows
from engine.corpus.arrays import Corpus
from engine.corpus.group import Arrays
from engine.editing.categories import Categorized, FoundTopics, categorize
from engine.editing.inheritance import HOLD, Inheritance, RetrainOptions
from engine.editing.lineage import AnnotatedModel
from engine.editing.texts import CLUSTERED_TEXTS, Texts
from engine.em.guidance import Guidance
from engine.errors import InputError
from engine.model.examples import TopicExample
from engine.model.topic_model import TopicModel
from engine.tagging.document_fit import NO_TOPIC
from engine.text import Vocabulary
from engine.training.first_clusters import Clustered, FindBare, SampleClusters
from engine.training.options import TrainingOptions
from engine.training.regularizers.building import GuidanceBuilder, assign_topics, least_topics
from engine.training.regularizers.options import Background, RegularizerOptions, SeedWords

# A parent's topics are fitted to, and judged on, at most this many texts.
JUDGED_TEXTS = 20_000
REGULARIZERS = TypeAdapter(list[RegularizerOptions])


class Start(NamedTuple):
    """The regularizers have their topics assigned."""

    topics: int
    regularizers: list[RegularizerOptions]
    guidance: Guidance
    clustered: Clustered | None
    inheritance: Inheritance | None
    warnings: list[str]
    categorized: Categorized | None = None

    def to_arrays(self) -> Arrays:
        """What the other members of a group need of it, for `Starter.following`."""
        guidance = self.guidance
        arrays = {
            "topics": np.array(self.topics),
            "regularizers": np.array(REGULARIZERS.dump_json(self.regularizers).decode()),
            "background": np.array(guidance.background, int),
            "memory": np.array(guidance.memory, np.float32),
        }
        if guidance.continued is not None:
            arrays["continued"] = guidance.continued
        return arrays | (guidance.centres.to_arrays() if guidance.centres else {})


@dataclass(frozen=True)
class Starter:
    """`check_topics` is told the number of topics before any array of that size is made."""

    options: TrainingOptions
    vocabulary: Vocabulary
    corpus: Corpus
    earlier: Mapping[str, TopicModel]
    check_topics: Callable[[int], None]
    find_bare: FindBare | None = None

    def afresh(self) -> Start:
        options = self.options
        clusters = SampleClusters(self.corpus, self.vocabulary, options.seed, options.topics, self.find_bare)
        start = self._guided(
            options.topics or max(clusters.count(), least_topics(options.regularizers)), options.regularizers
        )
        if not self.corpus.vectors:
            return start
        clustered = clusters.centres(start.topics, start.guidance)
        return start._replace(
            guidance=replace(start.guidance, centres=clustered.centres), clustered=clustered
        )

    def from_categories(self, reader: TopicModel, examples: Sequence[TopicExample]) -> Start:
        """Category k is topic k. Of `reader`, only the way that it reads text matters."""
        options, count = self.options, max(each.topic for each in examples) + 1
        further = None if options.topics is None else options.topics - count - self._backgrounds
        if further is not None and (further < 0 or (further and not options.others)):
            raise InputError(
                f"There are {count} categories, so `topics` cannot be {options.topics}. Leave it out."
            )
        if options.seeds:
            raise InputError(
                "Categories and seed words do not go together. Put the words in a `description`."
            )
        self.check_topics(options.topics or count)
        found = self._found_topics() if options.others and further != 0 else None
        made = categorize(reader, self.corpus, examples, found, further)
        start = self._guided(made.topics + self._backgrounds, options.regularizers)
        if made.centres:
            guidance = replace(start.guidance, centres=made.centres)
            clustered = Clustered(made.centres, made.units, made.clusters, made.general)
            return start._replace(guidance=guidance, clustered=clustered, categorized=made)
        counts = np.pad(made.counts, [(0, 0), (0, self._backgrounds)])
        guidance = replace(start.guidance, continued=counts, memory=HOLD)
        return start._replace(guidance=guidance, categorized=made)

    def _found_topics(self) -> FoundTopics:
        """Those of a fresh start, which has at least as many as are asked for."""
        units, _ = self.corpus.units()
        plain = replace(self, options=self.options.model_copy(update={"topics": None, "regularizers": []}))
        if (start := plain.afresh()).topics < (self.options.topics or 0):
            start = replace(
                plain, options=plain.options.model_copy(update={"topics": self.options.topics})
            ).afresh()
        if start.clustered and units.vectors:
            centres = start.clustered.centres
            return FoundTopics(
                centres.owners[centres.nearest(units.vectors.documents)], start.clustered.general
            )
        texts, topics = (
            Texts(units, np.arange(len(units)), len(self.vocabulary)),
            np.full(len(units), NO_TOPIC),
        )
        chosen = np.sort(
            np.random.default_rng(0).permutation(np.flatnonzero(units.lengths))[:CLUSTERED_TEXTS]
        )
        topics[chosen] = texts.divide(chosen, start.topics)
        return FoundTopics(topics)

    @property
    def _backgrounds(self) -> int:
        asked = (each for each in self.options.regularizers if isinstance(each, Background))
        return sum(len(each.topics or ()) or each.count for each in asked)

    def from_parent(self, parent: AnnotatedModel, examples: Sequence[TopicExample] = ()) -> Start | None:
        """None if none of its subjects lasts. The parent must read as the corpus was read."""
        options = self.options
        seeds, memory = options.seeds, options.memory if options.continue_from else 0
        asked = RetrainOptions(options.topics, self._backgrounds, seeds, memory, examples, options.others)
        texts = judged_texts(self.corpus, self.vocabulary)
        if (found := Inheritance.of(parent, texts, asked)) is None:
            return None
        start = self._guided(len(found.indexes), list(_moved(options.regularizers, found)))
        guidance = replace(
            start.guidance,
            continued=found.counts,
            memory=found.memory,
            background=tuple(found.background),
            centres=found.centres,
        )
        lacking = [
            f"The corpus lacks the subject of the seed words {', '.join(words)}, so they have no topic."
            for words, topic in zip(seeds, found.seeded, strict=True)
            if topic is None
        ]
        general = found.indexes.index(parent.model.general) if parent.model.general in found.indexes else None
        clustered = None
        if centres := found.centres:
            clustered = Clustered(centres, texts.documents, centres.nearest(texts.vectors), general)
        return start._replace(
            guidance=guidance, clustered=clustered, inheritance=found, warnings=start.warnings + lacking
        )

    def following(self, leaders: Arrays) -> Start:
        """The leader's start. On another processor, rounding alone could lead to other clusters."""
        start = self._guided(
            int(leaders["topics"]), REGULARIZERS.validate_json(leaders["regularizers"].item())
        )
        guidance = replace(
            start.guidance,
            continued=leaders.get("continued"),
            memory=leaders["memory"],
            background=tuple(leaders["background"].tolist()),
            centres=Centres.from_arrays(leaders) if self.corpus.vectors else None,
        )
        return start._replace(guidance=guidance)

    def _guided(self, topics: int, asked: list[RegularizerOptions]) -> Start:
        self.check_topics(topics)
        regularizers = assign_topics(asked, topics)
        builder = GuidanceBuilder(topics, self.vocabulary, self.corpus, self.earlier)
        return Start(topics, regularizers, builder.build(regularizers), None, None, builder.warnings)


def judged_texts(corpus: Corpus, vocabulary: Vocabulary) -> Texts:
    """They are numbered as the corpus's `units`."""
    units, _ = corpus.units()
    if units.vectors and units is not corpus:
        # Many people write the same short clause, and its copies would pass for a theme.
        distinct = np.sort(distinct_rows(units.vectors.documents, np.random.default_rng(0)))
        return Texts(units.select(distinct), distinct, len(vocabulary)).sample(JUDGED_TEXTS)
    return Texts.of(units, len(vocabulary)).sample(JUDGED_TEXTS)


def _moved(regularizers: list[RegularizerOptions], found: Inheritance) -> Iterator[RegularizerOptions]:
    """Seed words go to their subjects' topics, and other `topics` are the parent's indexes."""
    seeded, background = iter(found.seeded), iter(found.background)
    for each in regularizers:
        update: dict[str, list] = {}
        if isinstance(each, SeedWords):
            lists: dict[int, list[str]] = {}
            for words, topic in zip(each.words, seeded, strict=False):
                if topic is not None:
                    lists[topic] = list(dict.fromkeys([*lists.get(topic, ()), *words]))
            update = {"topics": list(lists), "words": list(lists.values())}
        elif isinstance(each, Background):
            update = {"topics": list(islice(background, len(each.topics or ()) or each.count))}
        elif each.topics:
            update = {
                "topics": [found.indexes.index(index) for index in each.topics if index in found.indexes]
            }
        if update.get("topics") != []:
            yield each.model_copy(update=update)
