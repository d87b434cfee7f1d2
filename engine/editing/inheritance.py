"""Where a retrained model starts: from its parent's topics, edited to suit the new corpus."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from engine.clustering.centres import Centres
from engine.clustering.ward import joining_costs, squared_distances
from engine.editing.draft import Draft, filled_up
from engine.editing.lineage import AnnotatedModel
from engine.editing.placement import Placement, read
from engine.editing.subjects import moves_to_subject, topic_covering, topic_showing
from engine.editing.teaching import teach
from engine.editing.texts import Texts
from engine.means import Floats
from engine.model.examples import Examples, TopicExample
from engine.model.hierarchy import topic_points
from engine.model.retirement import joined
from engine.tagging.document_fit import NO_TOPIC

# A subject is there if it has this many texts and this share of its usual number; more if it is retired.
LEAST_TEXTS, LEAST_SHARE, RETURNING_SHARE = 3, 0.3, 0.5
# Strays from other subjects fit loosely, so a text counts from the first fit on, and in full from the second.
COUNTING_FITS = 0.7, 0.95
# Without memory, a topic's old words still weigh this many times its new texts', or its texts would
# drift to other topics. One that is marked as good is held twice as firmly.
HOLD = 2.0
# Topics get further clusters once most have this many times the texts that made their own.
OUTGROWN = 2
NO_TEXTS = np.empty(0, np.int64)


class RetrainOptions(NamedTuple):
    """What the request asks of the topics. `memory` is how much a token of the parent counts.

    `examples` are of the parent's topics, or of new ones that follow its indexes. `others` allows new themes.
    """

    topics: int | None = None
    backgrounds: int = 0
    seeds: Sequence[list[str]] = ()
    memory: float = 0
    examples: Sequence[TopicExample] = ()
    others: bool = True


@dataclass(frozen=True)
class Inheritance:
    """Topic k of a training run starts as `indexes[k]` of the parent, or as a new one beyond its indexes."""

    indexes: list[int]
    counts: Floats  # n_wt to start from
    memory: Floats  # for each topic, how much those counts weigh in every pass
    background: list[int]
    seeded: list[int | None]  # the topic of each list of seed words, if the corpus has its subject
    centres: Centres | None
    examples: Examples  # by the same indexes
    empty: set[int]  # the topics that a user made and that have hardly any text, which are not trained

    @classmethod
    def of(cls, parent: AnnotatedModel, texts: Texts, options: RetrainOptions) -> Self | None:
        """None if no subject lasts. The parent must read as the texts were read.

        Unwanted subjects are trained too, beyond the topics that are asked for, so that their text spoils no
        other topic.
        """
        model = parent.model.revived(parent.model.retirement.remembered)
        draft, background = Draft(model, texts), list(model.em.background)
        reading, made = read(model, texts), parent.made | {each.topic for each in options.examples}
        draft.examples = replace(draft.examples, made=frozenset(made))
        gone = _gone(parent, reading, options.memory) - {*background, *(e.topic for e in options.examples)}
        if not (options.examples or set(range(draft.size)) - gone - set(background) - parent.unwanted):
            return None
        # What is left of a subject that has shrunk may yet make a theme, and so keep its index. A user's
        # topic keeps those texts, but is not trained on them: strays would draw it to another subject.
        empty = gone & made
        draft.retired = gone - (empty & {*reading.largest[reading.fit >= reading.least_fit].tolist()})
        reading = read(draft.finished(), texts) if draft.retired else reading
        reading.largest[np.isin(reading.largest, [*empty])] = NO_TOPIC
        draft.retired, draft.owners = gone, reading.largest
        _learn(draft, options.examples)
        for theme in reading.themes if options.others else ():
            if len(theme := theme[draft.owners[theme] == reading.largest[theme]]) >= LEAST_TEXTS:
                draft.owners[theme] = draft.append(theme)
        seeded = [_seeded(words, draft) for words in options.seeds]
        background += [draft.append(NO_TEXTS) for _ in range(options.backgrounds - len(background))]
        newcomers = range(len(model.keywords), draft.size)
        if options.topics:
            count = options.topics + len(parent.unwanted - draft.retired) - len(empty)
            _resize(draft, count, {*parent.unwanted, *background}, {*draft.examples.made, *newcomers})

        indexes = draft.live
        memory = np.where(np.isin(indexes, newcomers), 0, options.memory).astype(np.float32)
        counts, weights = _counts(draft, memory, parent.marked("good"))
        return cls(
            indexes,
            counts,
            weights,
            [indexes.index(topic) for topic in background],
            [indexes.index(topic) if topic in indexes else None for topic in seeded],
            _centres(draft),
            draft.examples,
            empty,
        )


def _gone(parent: AnnotatedModel, reading: Placement, memory: float) -> set[int]:
    """The parent's topics that have too little text, new or remembered."""
    model, topics = parent.model, reading.topics
    given = topics != NO_TOPIC
    weights = np.interp(reading.fit[given], COUNTING_FITS, (0, 1))
    weights[np.isin(topics[given], [*parent.made])] = 1  # A user's topic may be broad, and so fit loosely.
    found = np.bincount(topics[given], weights, len(model.keywords))
    former = model.revived(model.retired).em.topic_counts
    usual = former / max(former[found >= 1].sum(), 1) * found.sum()
    least = np.where(model.em.topic_counts > 0, LEAST_SHARE, RETURNING_SHARE)
    lasting = (found >= np.minimum(LEAST_TEXTS, usual / 2)) & (found > least * usual)
    return set(np.flatnonzero(~lasting & (memory * model.em.topic_counts < 1)).tolist())


def _learn(draft: Draft, examples: Sequence[TopicExample]) -> None:
    """Teaches the topics their new examples, and gives each new category the texts on its subject."""
    old = draft.size
    draft.new_indexes(max([old - 1, *(each.topic for each in examples)]) + 1 - old)
    held = {(each.topic, str(each.text)) for each in draft.examples.items}
    examples = [each for each in examples if (each.topic, str(each.text)) not in held]
    if texts := [each for each in examples if each.kind == "text" and each.topic < old]:
        teach(draft, texts)
    described = [each for each in examples if each.kind != "text" and each.topic < old]
    draft.examples = replace(draft.examples, items=(*draft.examples.items, *described))
    for topic in range(old, draft.size):
        if moves := moves_to_subject(draft, [each for each in examples if each.topic == topic]):
            draft.move(*moves)


def _seeded(words: list[str], draft: Draft) -> int | None:
    """The topic that these words are an example of. New words get one that no other list has."""
    lists = [each for each in draft.examples.items if each.kind == "words"]
    if (earlier := next((each.topic for each in lists if each.text == words), None)) is not None:
        return earlier if earlier in draft.live else None
    before, topic = draft.examples, draft.size
    if not (moves := moves_to_subject(draft, [TopicExample(topic, "words", words)])):
        draft.examples = before
        return None
    covering = topic_covering(moves.rows, draft)
    covering = topic_showing(words, moves.rows, draft) if covering is None else covering
    if covering is None or covering in (each.topic for each in lists):
        draft.new_indexes(1)
    else:
        draft.examples, topic = draft.examples.moved({topic: covering}), covering
    draft.move(*moves._replace(topics=np.full_like(moves.topics, topic)))
    draft.examples = replace(draft.examples, made=draft.examples.made | {topic})
    return topic


def _resize(draft: Draft, count: int, apart: set[int], spared: set[int]) -> None:
    """Merges the most alike topics, the `spared` ones last, or splits the largest. Those `apart` stay."""
    free = [topic for topic in draft.live if topic not in apart]
    if (surplus := min(len(draft.live) - count, len(free) - 1)) > 0:
        em = draft.finished().em
        squares, sizes = (
            squared_distances(topic_points(em, free)).clip(0).astype(float),
            em.topic_counts[free] + 1e-9,
        )
        is_spared = np.isin(free, list(spared)).astype(float)
        for _ in range(surplus):
            # A merged topic stays at the place of its main part.
            costs = joining_costs(squares, sizes) + 8 * sizes.sum() * is_spared * is_spared[:, None]
            pair = divmod(int(costs.argmin()), len(free))
            kept, gone = sorted(pair, key=lambda k: (-is_spared[k], -sizes[k]))
            draft.merge([free[kept], free[gone]])
            sizes[kept] += sizes[gone]
            squares[gone] = squares[:, gone] = np.inf
    whole = set(apart)
    while len(draft.live) < count:
        texts = np.bincount(draft.owners[draft.owners != NO_TOPIC], minlength=draft.size)
        free = [topic for topic in draft.live if topic not in whole]
        if not free:
            whole.add(draft.append(NO_TEXTS))
            continue
        largest = max(free, key=lambda topic: texts[topic] / (1 + (topic in spared)))
        if not draft.split(largest, 2):
            whole.add(largest)


def _counts(draft: Draft, memory: Floats, good: set[int]) -> tuple[Floats, Floats]:
    """n_wt and their weights. With no memory, a topic has its old words at the size of its new texts."""
    live, given = draft.live, draft.owners != NO_TOPIC
    counts, holds = draft.counts[:, live], np.where(np.isin(live, list(good)), 2 * HOLD, HOLD)
    sizes = np.bincount(draft.owners[given], draft.texts.corpus.lengths[given], draft.size)[live]
    counts *= np.where(memory > 0, 1, sizes / np.maximum(counts.sum(0), 1e-9))
    wordless = np.isin(live, list(draft.examples.made)) & (counts.sum(0) < 1)
    return filled_up(counts, np.flatnonzero(wordless)), np.where(memory > 0, memory, holds).astype(np.float32)


def _centres(draft: Draft) -> Centres | None:
    """A topic's clusters stay as they are, so it keeps its texts. In a far larger corpus, all get more."""
    texts = draft.texts
    if not texts.corpus.vectors:
        return None
    mean = texts.vectors.sum(0) / (len(texts) + 1)
    centres = draft.centres = draft.centres or Centres.of(mean, texts.vectors[:0], NO_TEXTS, NO_TEXTS)
    rows = np.flatnonzero((draft.owners != NO_TOPIC) & (texts.corpus.lengths > 0))
    sizes = np.bincount(centres.owners, centres.sizes, draft.size)
    is_outgrown = np.bincount(draft.owners[rows], minlength=draft.size) > OUTGROWN * sizes
    if np.count_nonzero(is_outgrown & (sizes > 0)) * 2 > len(draft.live):
        is_outgrown[:] = True  # Or those that have grown a little less would lose their texts to the others.
    else:
        is_outgrown &= sizes == 0
    if len(rows := rows[is_outgrown[draft.owners[rows]]]):
        centres = joined(centres, draft.clusters(rows, draft.owners[rows]))
    centres = centres.only(np.isin(centres.owners, draft.live))
    return replace(centres, owners=np.searchsorted(draft.live, centres.owners).astype(np.int32))
