"""Where a run starts: from clusters of its corpus, or from the topics of its parent."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from engine.clustering.centres import Centres
from engine.clustering.clusters import distinct_rows
from engine.corpus.arrays import Corpus
from engine.corpus.group import Arrays
from engine.editing.inheritance import Inheritance, RetrainOptions
from engine.editing.lineage import AnnotatedModel
from engine.editing.pieces import Texts
from engine.editing.subjects import Subject
from engine.em.guidance import Guidance
from engine.model.topic_model import TopicModel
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

    def from_parent(self, parent: AnnotatedModel) -> Start:
        """Afresh if none of its subjects lasts. The parent must read as the corpus was read."""
        options = self.options
        seeds = options.seeds
        asked = RetrainOptions(
            options.topics,
            sum(
                len(each.topics or ()) or each.count
                for each in options.regularizers
                if isinstance(each, Background)
            ),
            [Subject.of(parent.model, [", ".join(words)], words) for words in seeds],
            options.memory if options.continue_from else 0,
        )
        texts = judged_texts(self.corpus, self.vocabulary)
        if (found := Inheritance.of(parent, texts, asked)) is None:
            return self.afresh()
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
        clustered = (
            Clustered(found.centres, found.documents, found.clusters, general) if found.centres else None
        )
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
    seeded, background, taken = iter(found.seeded), iter(found.background), set[int | None]([None])
    for each in regularizers:
        update: dict[str, list] = {}
        if isinstance(each, SeedWords):
            lists = {
                topic: words for words, topic in zip(each.words, seeded, strict=False) if topic not in taken
            }
            taken |= set(lists)
            update = {"topics": list(lists), "words": list(lists.values())}
        elif isinstance(each, Background):
            update = {"topics": list(islice(background, len(each.topics or ()) or each.count))}
        elif each.topics:
            update = {
                "topics": [found.indexes.index(index) for index in each.topics if index in found.indexes]
            }
        if update.get("topics") != []:
            yield each.model_copy(update=update)
