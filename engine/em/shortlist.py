"""The few topics in play in each span, so that the cost of training follows those and not T.

Sharpening leaves next to nothing of a token to the topics that its context hardly has. So each word votes for
its most telling topics, and the tokens of a span are shared among those with the most votes there.

A vote counts by its lead over the word's next topic, and a shortlisted topic by its lead over the first one
left out. A tie is therefore of no consequence, whichever way rounding breaks it.
"""

import math

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from engine.corpus.arrays import PASSAGE, Corpus, passages
from engine.em import devices
from engine.em.blocks import SPANS_PER_BATCH, Block, Tile
from engine.em.em_model import TINY
from engine.em.estep import UNCHECKED, Shortlist, Table, cells_of, flattened
from engine.em.guidance import Guidance
from engine.em.options import Context, FitOptions
from engine.em.ranks import largest

# Four in play would be quicker still, but lose most topics of a text that changes subject every 20 tokens.
TOPICS_IN_PLAY, VOTES_A_WORD = 8, 4
# A shortlisted topic counts in full once the first one left out has this much less of the votes.
CLEAR_LEAD = 0.25
# Up to this many topics, counting them all is about as fast. Up to this many tokens × topics, it is quick.
FEW_TOPICS, LITTLE_WORK = 32, 50_000_000
# `passages` makes none longer than this.
LONGEST_SPAN = PASSAGE * 3 // 2


def suits(options: FitOptions, guidance: Guidance, words: int, tokens: int) -> bool:
    """Whether shortlists save time, a passage's words can choose them, and little is lost at its ends."""
    context, cells = options.context, math.prod(devices.padded_shape(words, options.topics))
    is_sharp = context.sharpening >= Context.sharpening and context.smoothing > 0
    is_passage_wide = 0 < context.reach <= 2 * Context.window and context.borders != "sentence"
    # Random words tell nothing yet, and any token may go to a background topic or to an encoder's choice.
    words_decide = options.start != "random" and not guidance.background and guidance.centres is None
    # The other regularizers act on the sizes of all topics in each context.
    only_on_phi = all(callable(each.effect) for each in guidance.regularizers)
    # Online, the updates of all of Φ are much of the cost, and a topic that a batch misses may not recover.
    pays = options.topics > FEW_TOPICS and tokens * options.topics > LITTLE_WORK and not options.batches
    suits_context = is_sharp and is_passage_wide
    return pays and suits_context and words_decide and only_on_phi and cells < 1 << 31


def short_spans(corpus: Corpus) -> Corpus:
    """The same tokens with each span as a document, and long ones cut into passages."""
    edges = corpus.offsets if corpus.borders is None else np.union1d(corpus.offsets, corpus.borders)
    return passages(Corpus(corpus.words, edges))


def votes_of(phi: Array, word_counts: Array, topic_counts: Array, gain: Array) -> Array:
    """Each word's most telling topics, then the weight of its vote for each: one row, so one memory access.

    At κ = 3, topic t takes about θ_t⁴/p(t)³ of a span, so it scores p(t|w) / p(t)^¾. Smoothing is left out,
    or all rare words would vote for the smallest topics.
    """
    topics, scores = largest(phi * lax.optimization_barrier(topic_counts * gain**0.75), VOTES_A_WORD + 1)
    leads = jnp.maximum(scores[:, :-1] - scores[:, -1:], 0) / (word_counts[:, None] + TINY)
    return jnp.hstack([topics[:, :-1].astype(jnp.float32), leads])


def least_tokens(words: int, context: Context) -> float:
    """The size below which no topic may shrink for missing the shortlists.

    Smoothing gives every topic the same counts, so one that had far fewer of its own would draw all tags.
    """
    return context.smoothing * words / 8


def shortlist_of(block: Block, votes: Array, table: Table) -> Shortlist:
    """On one device: the topics in play in each span of its strip. The margins hold any span's rest."""
    width = len(table.gain)

    def add_votes(scores: Array, tokens: Tile) -> Array:
        topics, weights = jnp.hsplit(lax.optimization_barrier(votes.at[tokens.words].get(**UNCHECKED)), 2)
        cells = scores.at[cells_of(tokens.spans, topics.astype(jnp.int32), width)]
        return cells.add(flattened(weights), mode="drop", wrap_negative_indices=False)

    def choose(scores: Array) -> Shortlist:
        # With p(t) added, the places that votes leave open go to the largest topics.
        topics, scores = largest(scores + table.topic_shares, TOPICS_IN_PLAY + 1)
        topics, lead = topics[:, :-1], 1 - scores[:, -1:] / (scores[:, :-1] + TINY)
        return Shortlist(
            topics, jnp.clip(lead / CLEAR_LEAD, 1e-6, 1) ** 2, table.topic_shares[topics], table.gain[topics]
        )

    # Consecutive tiles overlap by both margins, so each adds what follows those.
    overlap = 2 * block.reach
    scores = add_votes(jnp.zeros(SPANS_PER_BATCH * width), Tile(*block.strips[0, :, :overlap]))
    scores = block.fold(lambda sums, _, tile: add_votes(sums, tile.after(overlap)), scores)
    spans = block.strips[0, 1]
    last = jnp.where(spans < SPANS_PER_BATCH, spans, 0).max()
    return devices.by_rows(choose, scores.reshape(-1, width), first=spans[block.reach], end=last + 1)
