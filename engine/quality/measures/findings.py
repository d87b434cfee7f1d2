"""What follows from the measures, in plain words, each with the edit that would fix it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field
from scipy.special import rel_entr

from engine.clustering.centres import Centres
from engine.clustering.ward import groups_after, ward_joins
from engine.corpus.arrays import bags_of, passages
from engine.em.start import counts_by_meaning
from engine.means import FLOOR, Integers, members, ratio, unit
from engine.model.distances import hellinger
from engine.model.keywords import largest
from engine.model.opinion_words import COMMONEST_WORDS, are_whole_things
from engine.quality.evaluation_context import EvaluationContext, Scores
from engine.quality.language_topics import language_topics
from engine.quality.measures.independence import statistics
from engine.quality.options import Findings, Independence
from engine.quality.splits import GROUP, Meetings, cohesion, split
from engine.tagging.document_fit import NO_TOPIC

# Real text fails every test of independence, so a finding needs an effect of some size too.
DEAD_SHARE_OF_EVEN, DEAD_OWNERSHIP = 0.15, 0.15
DUPLICATE_DISTANCE = 0.5
BACKGROUND_CONCENTRATION = 0.15
MIXED_CONTRAST, MIXED_CONTRAST_WITH_HIGH_S_T = 5, 3
INCOHERENT_LIFT = 1.1
WINDOW, WORDS, TAGGED_TOKENS = 20, 30, 40_000
# With an encoder, cosines decide: between two topics, and between a topic's halves.
DUPLICATE_COSINE, MIXED_COSINE = 0.75, 0.25
# A topic is a bin if its texts exceed the likeness of any two by under this share of what the median topic's
# do, and no word stands in this share of them.
BIN_LIKENESS, SHARED_WORD = 0.2, 0.3
SMALLEST_HALF = 0.15


class Finding(BaseModel):
    """Something about a topic that deserves attention."""

    kind: Literal["dead", "duplicate", "background", "mixed", "incoherent", "language"]
    message: str = Field(examples=["This topic mixes two subjects that keep apart: …"])
    other_topic: int | None = Field(default=None, description="The topic that a duplicate repeats.")
    groups: list[list[str]] | None = Field(
        default=None, description="The words of a mixed topic's two subjects."
    )
    edit: dict[str, Any] | None = Field(
        default=None,
        description="The edit that would fix it.",
        examples=[{"op": "split", "topic": 3, "into": 2}],
    )


Found = Iterator[tuple[int, Finding]]


def findings(context: EvaluationContext, options: Findings) -> Scores:
    tokens = options.max_tokens
    return judge(
        context, statistics(context, Independence(max_tokens=tokens, simulations=options.simulations)), tokens
    )


def judge(context: EvaluationContext, scores: Scores, tokens: int | None) -> Scores:
    """The statistics, with each topic's findings and the documents that fit no topic."""
    found: list[list[Finding]] = [[] for _ in context.lexicon.p_t]
    high_s_t, centres = scores.topics["s_t"] > scores.topics["s_t_threshold"], context.model.em.centres
    disjointed = (
        _disjointed_in_meaning(context, centres)
        if centres
        else _disjointed_in_words(context, high_s_t, tokens)
    )
    defined = {example.topic for example in context.model.examples.items}
    for topic, finding in chain(
        _dead(context),
        _languages(context),
        _whole_things(context),
        _duplicates(context),
        _background(context),
        disjointed,
    ):
        # The topic of bare opinions is meant to have no subject, and a user's own may be broad.
        is_wanted = finding.kind == "incoherent" and topic in defined
        if topic not in (*context.model.retirement.remembered, context.model.general) and not is_wanted:
            found[topic] = found[topic] or [finding]  # The first explains those that would follow.
    topics = {"findings": [[finding.model_dump() for finding in each] for each in found]}
    return scores | Scores({"flagged_topics": sum(map(bool, found))}, topics) | misfits(context)


def _dead(context: EvaluationContext) -> Found:
    """Topics that are tiny, and whose words mostly belong to other topics."""
    lexicon, centres = context.lexicon, context.model.em.centres
    for topic in np.flatnonzero(lexicon.p_t * len(lexicon.p_t) < DEAD_SHARE_OF_EVEN).tolist():
        if centres:
            is_unused = not context.every_document.topic_documents[topic]
        else:
            is_unused = float(lexicon.p_tw[:, topic] @ lexicon.phi[:, topic]) < DEAD_OWNERSHIP
        if (is_unused or lexicon.topic_counts[topic] < 1) and topic not in context.model.examples.made:
            yield _to_remove(topic, "dead", "This topic is unused: almost no text belongs to it. Remove it.")


def _languages(context: EvaluationContext) -> Found:
    """Topics that hold texts for their language, and not for their subject."""
    for topic in language_topics(context.lexicon, context.model.vocabulary):
        message = "This topic is a language, not a subject: it holds the texts that are not in the main one."
        yield _to_remove(topic, "language", message)


def _whole_things(context: EvaluationContext) -> Found:
    """Topics of opinions whose label names nothing but what the whole corpus is about."""
    model = context.model
    if model.general is None or model.encoder is None:
        return
    for topic, label in enumerate(model.automatic_labels()):
        words = model.vocabulary.encode([label]).words.tolist()
        is_common = min(words, default=COMMONEST_WORDS) < COMMONEST_WORDS
        if (
            is_common
            and are_whole_things(model.encoder, [model.vocabulary.keys[word] for word in words]).all()
        ):
            message = "This topic is about the whole, not a part of it. Merge it into the general opinions."
            edit = {"op": "merge", "topics": [model.general, topic]}
            yield topic, Finding(kind="background", message=message, edit=edit)


def _duplicates(context: EvaluationContext) -> Found:
    """The smaller of two topics that are close. In words, they must be closer than to the whole corpus."""
    lexicon, centres = context.lexicon, context.model.em.centres
    if centres:
        directions = centres.of_topics(len(lexicon.p_t))
        distances, limits = 1 - directions @ directions.T, np.full(len(directions), 1 - DUPLICATE_COSINE)
    else:
        from_corpus = hellinger(lexicon.phi, lexicon.p_w[:, None])[:, 0]
        distances, limits = context.distances, from_corpus.clip(0.05, DUPLICATE_DISTANCE)
    order = np.argsort(-lexicon.p_t, kind="stable")[: np.count_nonzero(lexicon.topic_counts >= 1)]
    for rank, topic in enumerate(order[1:].tolist(), 1):
        other = int(order[distances[topic, order[:rank]].argmin()])
        if distances[topic, other] <= limits[other]:
            message = f"This topic repeats topic {other}: they are about much the same. Merge them."
            edit = {"op": "merge", "topics": [other, topic]}
            yield topic, Finding(kind="duplicate", message=message, other_topic=other, edit=edit)


def _background(context: EvaluationContext) -> Found:
    """Topics that were trained as such, or that nearly every passage has the same share of."""
    corpus, topics, p, _ = context.tag(context.sample(TAGGED_TOKENS).corpus)
    corpus, count = passages(corpus), len(context.lexicon.p_t)
    cells = corpus.token_documents[:, None] * count + topics
    counts = np.bincount(cells.ravel(), p.ravel(), len(corpus) * count).reshape(-1, count)
    theta, weights = counts / corpus.lengths[:, None], corpus.lengths / max(len(corpus.words), 1)
    shares = weights @ theta
    concentration = ratio(weights @ rel_entr(theta, shares), -rel_entr(shares, 1))
    even = (concentration < BACKGROUND_CONCENTRATION) & (len(corpus) >= 10) & (len(shares) > 1)
    for topic in {*context.model.em.background, *np.flatnonzero(even).tolist()}:
        message = "This topic is background: its words turn up everywhere, and make no subject of their own."
        yield _to_remove(topic, "background", message)


def _disjointed_in_words(context: EvaluationContext, high_s_t: np.ndarray, tokens: int | None) -> Found:
    """Topics whose top words fall into two groups that keep apart, or do not go together at all."""
    shares, pairs = context.pair_frequencies(tokens, WORDS, WINDOW)
    for topic, words in enumerate(context.lexicon.top_words(WORDS)):
        meetings = Meetings.of(shares[topic], pairs)
        contrast = MIXED_CONTRAST_WITH_HIGH_S_T if high_s_t[topic] else MIXED_CONTRAST
        if (halves := split(meetings)) and halves.is_clear(contrast):
            yield _mixed(context, topic, words[halves.first], words[halves.second])
        # The words of a topic that fills most of the text cannot meet much more often than by chance.
        elif cohesion(meetings) < min(INCOHERENT_LIFT, max(context.lexicon.p_t[topic], FLOOR) ** -0.1) - 0.01:
            message = "This topic has no clear subject: its top words appear together no more than by chance."
            yield _to_remove(topic, "incoherent", message)


def _disjointed_in_meaning(context: EvaluationContext, centres: Centres) -> Found:
    """Topics whose clusters fall into two unrelated halves, after those that are bins."""
    topics = np.unique(centres.owners).tolist()
    for topic in _bins(context):
        yield _to_remove(
            topic, "incoherent", "This topic has no clear subject: its texts have little in common."
        )
    for topic in topics if len(topics) > 1 else ():
        own = centres.only(centres.owners == topic)
        halves = groups_after(ward_joins(own.sums / own.sizes[:, None], own.sizes, 2), len(own.sizes))
        first, second = unit(members(halves, 2) @ own.sums)
        smaller = np.bincount(halves, own.sizes, 2).min() / own.sizes.sum()
        if first @ second < MIXED_COSINE and smaller >= SMALLEST_HALF:
            yield _mixed(
                context,
                topic,
                *_words_of_halves(context, topic, replace(own, owners=halves.astype(np.int32))),
            )


def _bins(context: EvaluationContext) -> list[int]:
    """Topics of unrelated texts. Less the corpus's mean, strays would all point one way, so it stays in."""
    (units, topics), count = context.units, len(context.lexicon.p_t)
    assert units.vectors
    vectors, holds = units.vectors.documents, members(topics, count)
    sizes = holds @ vectors.any(1)
    if np.count_nonzero(sizes > 1) < 3:
        return []
    sums = holds @ vectors
    excess = ratio((sums**2).sum(1) - sizes, sizes * (sizes - 1)) - ((sums.sum(0) / sizes.sum()) ** 2).sum()
    holders = (holds @ bags_of(units, len(context.model.vocabulary)).sign()).max(1).toarray()
    return np.flatnonzero(
        (excess < BIN_LIKENESS * np.nanmedian(excess)) & (holders < SHARED_WORD * sizes)
    ).tolist()


def _words_of_halves(context: EvaluationContext, topic: int, halves: Centres) -> list[Integers]:
    """The words that each half of a topic's documents uses more than the other."""
    units, topics = context.units
    documents = units.select(np.flatnonzero(topics == topic)[:2000])
    counts = counts_by_meaning(documents, len(context.model.vocabulary), 2, halves)
    excess = counts * np.log((counts + 1) / (counts[:, ::-1] + 1))
    return [largest(column, min(GROUP, int(np.sum(column > 0)))) for column in excess.T]


def _mixed(context: EvaluationContext, topic: int, *halves: Integers) -> tuple[int, Finding]:
    groups = [context.spell(words) for words in halves]
    first, second = (", ".join(group) for group in groups)
    message = f"This topic mixes two subjects that keep apart: “{first}” and “{second}”. Split it."
    edit = {"op": "split", "topic": topic, "into": 2}
    return topic, Finding(kind="mixed", message=message, groups=groups, edit=edit)


def _to_remove(topic: int, kind: Any, message: str) -> tuple[int, Finding]:
    return topic, Finding(kind=kind, message=message, edit={"op": "remove", "topic": topic})


LISTED = 100


def misfits(context: EvaluationContext) -> Scores:
    """Each topic's documents, and those that have none. Only a document with a θ is judged."""
    (fit, topics, judged), lengths, sizes, unanswered = context.every_document
    unfit = np.flatnonzero(judged & (topics == NO_TOPIC))
    summary = {
        "total": len(fit),
        "without_known_words": np.count_nonzero(lengths == 0),
        "no_answer": np.count_nonzero(unanswered),
        "judged": np.count_nonzero(judged),
        "fit_no_topic": len(unfit),
        "worst": unfit[np.argsort(fit[unfit], kind="stable")[:LISTED]].tolist(),
    }
    by_document = {
        "fit": np.where(judged, fit, np.nan),
        "fits_no_topic": np.where(judged, topics == NO_TOPIC, np.array(None)),
    }
    return Scores({"documents": summary}, {"documents": sizes}, by_document)
