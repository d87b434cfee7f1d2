"""Measures of how well the model predicts words."""

from dataclasses import replace
from typing import Literal

import numpy as np

from engine.em.holdout import hold_out
from engine.em.perplexity import scores
from engine.em.tagger import Tagger
from engine.errors import InputError
from engine.means import Floats, ratio
from engine.model.matching import match_models
from engine.quality.evaluation_context import EvaluationContext, Scores
from engine.quality.options import Perplexity

ALL_SEEN = (
    "The model was trained on every document that has known words, so only the flattering in-sample "
    "figure exists. Evaluate on another corpus, or set `holdout`."
)


def perplexity(context: EvaluationContext, options: Perplexity) -> Scores:
    """Documents that the model was trained on are scored apart, as `in_sample_perplexity`."""
    if options.holdout:
        return _of_retrained(context, options.holdout, options.form)
    seen = context.seen() if context.seen else np.zeros(context.document_count, bool)
    documents, topics = _loss_sums(context, seen, options.form)
    (loss, tokens), known = documents[:, ~seen].sum(axis=1), documents[1] > 0
    why = ALL_SEEN if (seen & known).any() else "No word of the corpus is in the model's vocabulary."
    model = {
        "perplexity": float(np.exp(ratio(loss, tokens))),
        "why_no_perplexity": None if tokens else why,
        "in_sample_perplexity": float(np.exp(ratio(*documents[:, seen].sum(axis=1)))),
        "scored_tokens": int(tokens),
        "unknown_tokens": context.unknown_tokens() if context.unknown_tokens else None,
        "seen_documents": int((seen & known).sum()) if context.seen else None,
    }
    each = np.exp(ratio(*documents))
    by_document = {
        "perplexity": np.where(seen, np.nan, each),
        "in_sample_perplexity": np.where(seen, each, np.nan),
    }
    return Scores(model, {"perplexity": np.exp(ratio(*topics))}, by_document)


def _loss_sums(
    context: EvaluationContext, seen: np.ndarray, form: Literal["halves", "context"]
) -> tuple[Floats, Floats]:
    """The sums of −ln p(w_i) for each document, and for each topic over the unseen documents."""
    documents, topics = np.zeros((2, context.document_count)), np.zeros((2, context.tagger.topics))
    for part, positions in context.batches(None):
        for owners, likelihood, p in scores(context.tagger, part, form):
            terms = np.stack([-np.log(likelihood, dtype=float), np.ones(len(owners))])
            np.add.at(documents.T, positions[owners], terms.T)
            topics += (terms * ~seen[positions[owners]]) @ p
    return documents, topics


def _of_retrained(context: EvaluationContext, share: float, form: Literal["halves", "context"]) -> Scores:
    """The published model has seen its whole corpus, so a twin that has not stands in for it."""
    if context.training is None:
        raise InputError("`holdout` needs the model's own corpus. Leave it out, or leave `corpus_id` out.")
    training = context.training()
    kept, apart = hold_out(training.trained_on, share)
    if apart is None:
        raise InputError(
            f"The corpus is too small to hold out {share:.0%} of it. Evaluate on another corpus."
        )
    for state in replace(training, trained_on=kept).passes():  # noqa: B007
        context.tick()
    twin, held = training.model(state), apart.sample().corpus
    known = held.keep(kept.word_counts(len(twin.vocabulary))[held.words] > 0)
    unseen = EvaluationContext(
        twin,
        Tagger(twin.em),
        known,
        unknown_tokens=lambda: len(held.words) - len(known.words),
        tick=context.tick,
    )
    found = perplexity(unseen, Perplexity(form=form))
    matching = match_models(context.model, twin)
    by_topic = np.full(len(context.model.keywords), np.nan)
    by_topic[matching.first] = found.topics["perplexity"][matching.second]
    return Scores(found.model, {"perplexity": by_topic})
