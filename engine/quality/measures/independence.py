"""The independence statistics of a corpus, beside those of text that obeys the model."""

import numpy as np

from engine.corpus.arrays import Corpus
from engine.means import Floats, Integers, defined_mean, ratio
from engine.quality.evaluation_context import EvaluationContext, Scores
from engine.quality.independence import (
    Simulator,
    Sums,
    TaggedSample,
    statistic_sums,
    token_losses,
    upper_threshold,
)
from engine.quality.options import Independence

LISTED = 10
# A word is a topic's own if p(t|w) is this far along the way from p(t) to 1.
OWN_WORD = 0.25


def statistics(context: EvaluationContext, options: Independence) -> Scores:
    """A run is the corpus itself, which comes first, or one simulation of it."""
    phi, top = context.lexicon.phi, context.lexicon.top_words(options.words)
    simulator, slots = Simulator(phi, np.random.default_rng(0)), _slots(top, len(phi))
    by_topic, by_word = [], []

    def sums_of(tagged: TaggedSample, main: Integers) -> Sums:
        context.tick()
        losses = token_losses(tagged, phi, options.loss, options.alpha, options.ignore_counts)
        return statistic_sums(tagged, *losses, slots, main)

    def of_documents(corpus: Corpus) -> Floats:
        real = context.tag(corpus)
        main = real.theta.argmax(axis=1)
        runs = [sums_of(real, main)]
        runs += [
            sums_of(TaggedSample.of(context.tagger, simulator.rewrite(real)), main)
            for _ in range(options.simulations)
        ]
        topics, words, documents, in_topic = (np.stack(sums, axis=1) for sums in zip(*runs, strict=True))
        by_topic.append(topics)
        by_word.append(words)
        return np.stack([main, *judged(documents), *judged(in_topic)])

    def judged(sums: Floats) -> tuple[Floats, Floats]:
        values = ratio(*sums)
        return values[0], upper_threshold(values[1:], options.level)

    names = ("topic", "s_d", "s_d_threshold", "s_td", "s_td_threshold")
    documents = dict(zip(names, context.by_document(options.max_tokens, of_documents), strict=True))
    s_t, threshold = np.where(context.lexicon.p_t > 0, judged(np.sum(by_topic, axis=0)), np.nan)
    words = _words(context, top, *judged(np.sum(by_word, axis=0)))
    best = [_best_documents(topic, documents) for topic in range(len(top))]
    main = documents["topic"]
    documents["topic"] = np.where(np.isnan(main), np.array(None), np.nan_to_num(main).astype(int))
    topics = {"s_t": s_t, "s_t_threshold": threshold, **words, "best_documents": best}
    return Scores({"s_t": defined_mean(s_t)}, topics, documents)


def _slots(top: list[Integers], words: int) -> Integers:
    sizes = [len(each) for each in top]
    slots = np.zeros((words, len(top)), np.int32)
    slots[np.concatenate(top), np.repeat(np.arange(len(top)), sizes)] = np.arange(1, sum(sizes) + 1)
    return slots


def _words(
    context: EvaluationContext, top: list[Integers], s_wt: Floats, thresholds: Floats
) -> dict[str, list]:
    """Core words have a low S_wt and are the topic's own; common ones a high S_wt, and are shared."""
    found: dict[str, list] = {"words": [], "core_words": [], "common_words": []}
    least = OWN_WORD + (1 - OWN_WORD) * context.lexicon.p_t
    edges = np.cumsum([len(words) for words in top])
    for topic, words in enumerate(top):
        values, limits = (each[edges[topic] - len(words) : edges[topic]] for each in (s_wt, thresholds))
        rows = zip(context.spell(words), values.tolist(), limits.tolist(), strict=True)
        found["words"].append(
            [dict(zip(("word", "s_wt", "s_wt_threshold"), row, strict=True)) for row in rows]
        )
        ranked = words[np.argsort(values, kind="stable")]
        own = context.lexicon.p_tw[ranked] >= least
        found["core_words"].append(context.spell(ranked[own[:, topic]][:LISTED]))
        found["common_words"].append(context.spell(ranked[~own.any(axis=1)][::-1][:LISTED]))
    return found


def _best_documents(topic: int, documents: dict[str, Floats]) -> list[int]:
    members = np.flatnonzero(documents["topic"] == topic)
    return members[np.argsort(documents["s_td"][members], kind="stable")[:5]].tolist()
