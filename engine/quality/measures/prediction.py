"""Measures of how well the model predicts words."""

from collections import deque
from dataclasses import replace
from typing import Literal

import numpy as np

from engine.em.corpus import Corpus
from engine.em.holdout import hold_out
from engine.em.infer import Tagger
from engine.em.perplexity import scores
from engine.errors import InputError
from engine.quality.matching import match_topics
from engine.quality.means import FLOOR, Floats, defined_mean, group_sums, ratio
from engine.quality.options import Perplexity
from engine.quality.study import Scores, Study

ALL_SEEN = (
    "The model was trained on every document that has known words, so only the flattering in-sample "
    "figure exists. Evaluate on another corpus, or set `holdout`."
)


def perplexity(study: Study, options: Perplexity) -> Scores:
    """Documents that the model was trained on are scored apart, as `in_sample_perplexity`."""
    if options.holdout:
        return _of_retrained(study, options.holdout, options.form)
    seen = study.seen() if study.seen else np.zeros(len(study.corpus), bool)
    documents, topics = _loss_sums(study, seen, options.form)
    (loss, tokens), known = documents[:, ~seen].sum(axis=1), study.corpus.lengths > 0
    why = ALL_SEEN if (seen & known).any() else "No word of the corpus is in the model's vocabulary."
    model = {
        "perplexity": float(np.exp(ratio(loss, tokens))),
        "why_no_perplexity": None if tokens else why,
        "in_sample_perplexity": float(np.exp(ratio(*documents[:, seen].sum(axis=1)))),
        "scored_tokens": int(tokens),
        "unknown_tokens": None if study.unknown is None else int(study.unknown.sum()),
        "seen_documents": int((seen & known).sum()) if study.seen else None,
    }
    each = np.exp(ratio(*documents))
    by_document = {
        "perplexity": np.where(seen, np.nan, each),
        "in_sample_perplexity": np.where(seen, each, np.nan),
    }
    return Scores(model, {"perplexity": np.exp(ratio(*topics))}, by_document)


def _loss_sums(study: Study, seen: np.ndarray, form: Literal["halves", "context"]) -> tuple[Floats, Floats]:
    """The sums of −ln p(w_i) for each document, and for each topic over the unseen documents."""
    documents, topics = np.zeros((2, len(study.corpus))), np.zeros((2, study.tagger.topics))
    for owners, likelihood, p in scores(study.tagger, study.corpus, form):
        study.tick()
        weights_and_losses = np.stack([-np.log(likelihood, dtype=float), np.ones(len(owners))])
        np.add.at(documents, (slice(None), owners), weights_and_losses)
        topics += weights_and_losses * ~seen[owners] @ p
    return documents, topics


def _of_retrained(study: Study, share: float, form: Literal["halves", "context"]) -> Scores:
    """The published model has seen its whole corpus, so a twin that has not stands in for it."""
    if study.training is None:
        raise InputError("`holdout` needs the model's own corpus. Leave it out, or leave `corpus_id` out.")
    training = study.training()
    kept, held = hold_out(training.trained_on, share)
    if held is None:
        raise InputError(
            f"The corpus is too small to hold out {share:.0%} of it. Evaluate on another corpus."
        )
    states = replace(training, trained_on=kept).passes()
    twin = training.model(deque((study.tick() or state for state in states), maxlen=1)[0])
    known = held.keep(np.isin(held.words, kept.words))
    unknown = held.lengths - known.lengths
    found = perplexity(
        Study(twin, Tagger(twin.em), known, unknown=unknown, tick=study.tick), Perplexity(form=form)
    )
    model = study.model
    matching = match_topics(model.em.phi, model.vocabulary.words, twin.em.phi, twin.vocabulary.words)
    return Scores(found.model, {"perplexity": found.topics["perplexity"][matching.second]})


def gain(study: Study, tokens: int | None) -> Scores:
    """The mean of ln(p(w_i | context) / p(w_i)): 0 where topics predict no better than word frequencies."""
    chance = np.log(np.maximum(study.lexicon.p_w, FLOOR))

    def of_documents(corpus: Corpus) -> Floats:
        sums, done = np.zeros((2, len(corpus))), 0
        for owners, likelihood, _ in scores(study.tagger, corpus, "context"):
            gains = np.log(likelihood) - chance[corpus.words[done : done + len(owners)]]
            sums += group_sums(owners, np.ones(len(owners)), gains, len(corpus))
            done += len(owners)
        return ratio(*sums)

    gains = study.by_document(tokens, of_documents)
    return Scores({"gain": defined_mean(gains)}, {}, {"gain": gains})
