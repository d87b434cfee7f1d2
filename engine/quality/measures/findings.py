"""What follows from the measures, in plain words."""

from collections.abc import Iterator
from itertools import chain
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field
from scipy.special import rel_entr

from engine.em.holdout import passages
from engine.means import FLOOR, ratio
from engine.model.distances import SAME_TOPIC, hellinger
from engine.quality.measures.independence import statistics
from engine.quality.measures.misfits import gain, misfits
from engine.quality.options import Findings, Independence
from engine.quality.scores import Scores
from engine.quality.splits import Meetings, cohesion, split
from engine.quality.study import Study

# Real text fails every test of independence, so a finding needs an effect of some size too.
DEAD_SHARE_OF_EVEN, DEAD_OWNERSHIP = 0.15, 0.15
BACKGROUND_CONCENTRATION = 0.15
MIXED_CONTRAST, MIXED_CONTRAST_WITH_HIGH_S_T = 5, 3
INCOHERENT_LIFT = 1.1
WINDOW, WORDS, TAGGED_TOKENS = 20, 30, 40_000


class Finding(BaseModel):
    """Something about a topic that deserves attention."""

    kind: Literal["dead", "duplicate", "background", "mixed", "incoherent"]
    message: str = Field(examples=["This topic mixes two subjects that rarely appear together: …"])
    other_topic: int | None = Field(default=None, description="The topic that a duplicate repeats.")
    groups: list[list[str]] | None = Field(
        default=None, description="The words of a mixed topic's two subjects."
    )


def findings(study: Study, options: Findings) -> Scores:
    tokens = options.max_tokens
    tested = statistics(study, Independence(max_tokens=tokens, simulations=options.simulations))
    return judge(study, tested | gain(study, tokens), tokens)


def judge(study: Study, scores: Scores, tokens: int | None) -> Scores:
    """The statistics and gains, with each topic's findings and the documents that fit no topic."""
    found: list[list[Finding]] = [[] for _ in study.lexicon.p_t]
    high_s_t = scores.topics["s_t"] > scores.topics["s_t_threshold"]
    for topic, finding in chain(
        _dead(study), _duplicates(study), _background(study), _disjointed(study, high_s_t, tokens)
    ):
        found[topic] = found[topic] or [finding]  # The first explains those that would follow.
    topics = {"findings": [[finding.model_dump() for finding in each] for each in found]}
    verdicts = Scores({"flagged_topics": sum(map(bool, found))}, topics)
    return scores | verdicts | misfits(study, scores.documents)


def _dead(study: Study) -> Iterator[tuple[int, Finding]]:
    """Topics that are tiny, and whose words mostly belong to other topics."""
    lexicon = study.lexicon
    for topic in np.flatnonzero(lexicon.p_t * len(lexicon.p_t) < DEAD_SHARE_OF_EVEN).tolist():
        if lexicon.topic_counts[topic] < 1 or lexicon.p_tw[:, topic] @ lexicon.phi[:, topic] < DEAD_OWNERSHIP:
            message = "This topic is unused: almost no text belongs to it. Try fewer topics."
            yield topic, Finding(kind="dead", message=message)


def _duplicates(study: Study) -> Iterator[tuple[int, Finding]]:
    """The smaller of two topics that are close, and closer to each other than to the whole corpus."""
    lexicon = study.lexicon
    order = np.argsort(-lexicon.p_t, kind="stable")[: np.count_nonzero(lexicon.topic_counts >= 1)]
    distances, from_corpus = study.distances, hellinger(lexicon.phi, lexicon.p_w[:, None])[:, 0]
    for rank, topic in enumerate(order[1:], 1):
        other = order[distances[topic, order[:rank]].argmin()]
        if distances[topic, other] <= min(SAME_TOPIC, max(from_corpus[other], 0.05)):
            message = f"This topic repeats topic {other}: they use much the same words. Try fewer topics."
            yield topic, Finding(kind="duplicate", message=message, other_topic=other)


def _background(study: Study) -> Iterator[tuple[int, Finding]]:
    """Topics that were trained as such, or that nearly every passage has the same share of."""
    corpus, topics, p, _ = study.tag(study.sample(TAGGED_TOKENS).corpus)
    corpus, count = passages(corpus), len(study.lexicon.p_t)
    cells = corpus.token_documents[:, None] * count + topics
    counts = np.bincount(cells.ravel(), p.ravel(), len(corpus) * count).reshape(-1, count)
    theta, weights = counts / corpus.lengths[:, None], corpus.lengths / max(len(corpus.words), 1)
    shares = weights @ theta
    concentration = ratio(weights @ rel_entr(theta, shares), -rel_entr(shares, 1))
    even = (concentration < BACKGROUND_CONCENTRATION) & (len(corpus) >= 10) & (len(shares) > 1)
    for topic in {*study.model.em.background, *np.flatnonzero(even)}:
        message = "This topic is background: its words turn up everywhere, and make no subject of their own."
        yield topic, Finding(kind="background", message=message)


def _disjointed(study: Study, high_s_t: np.ndarray, tokens: int | None) -> Iterator[tuple[int, Finding]]:
    """Topics whose top words fall into two groups that keep apart, or do not go together at all."""
    shares, pairs = study.pair_frequencies(tokens, WORDS, WINDOW)
    for topic, words in enumerate(study.lexicon.top_words(WORDS)):
        meetings = Meetings.of(shares[topic], pairs)
        contrast = MIXED_CONTRAST_WITH_HIGH_S_T if high_s_t[topic] else MIXED_CONTRAST
        if (halves := split(meetings)) and halves.is_clear(contrast):
            groups = [study.spell(words[halves.first]), study.spell(words[halves.second])]
            first, second = (", ".join(group) for group in groups)
            message = (
                f"This topic mixes two subjects that rarely appear together: “{first}” and “{second}”. "
                "Try more topics, or give each subject seed words."
            )
            yield topic, Finding(kind="mixed", message=message, groups=groups)
        # The words of a topic that fills most of the text cannot meet much more often than by chance.
        elif cohesion(meetings) < min(INCOHERENT_LIFT, max(study.lexicon.p_t[topic], FLOOR) ** -0.1) - 0.01:
            message = "This topic has no clear subject: its top words appear together no more than by chance."
            yield topic, Finding(kind="incoherent", message=message)
