"""One pass of EM over a corpus, whole or batch by batch."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from engine.corpus.arrays import Corpus
from engine.corpus.spool import SpooledCorpus
from engine.em import devices, shortlist
from engine.em.allocator import use_huge_pages
from engine.em.blocks import STRIPS, BlockBatch, batches_of, lay_out
from engine.em.collect import whole_span_sums
from engine.em.devices import SPLIT, WHOLE
from engine.em.estep import background_mask
from engine.em.guidance import Guidance
from engine.em.online import schedule
from engine.em.options import FitOptions
from engine.em.steps import (
    Constants,
    Parameters,
    Step,
    TopicCounts,
    Workspace,
    count_block,
    distance,
    first_workspace,
    update_model,
)
from engine.em.tagger import Tagger

# So many blocks' worth of parts are read from the spool at once, which leaves few blocks half full.
BLOCKS_AT_ONCE = 2
# Arrays of the shape of Φ that a pass holds at once.
SHARED_ARRAYS, ARRAYS_A_DEVICE = 4, 2
# With an encoder, a block also holds q for each clause and topic. Past so many tokens × topics, that is
# worked out again in each pass.
RESIDENT_MEANING = 200_000_000


class Trainer:
    """The parameters and the tokens on the devices. `corpora` are the training part and any held-out one."""

    def __init__(
        self,
        parameters: Parameters,
        options: FitOptions,
        guidance: Guidance,
        corpora: list[SpooledCorpus],
        passes: int,
    ) -> None:
        phi, topic_counts, running = parameters
        self.options, self.corpora, self.size = options, corpora, (len(phi), options.topics)
        self.centres, self.group = guidance.centres, corpora[0].group
        self.shape = devices.padded_shape(*self.size)
        use_huge_pages(4 * math.prod(self.shape) * (SHARED_ARRAYS + ARRAYS_A_DEVICE * devices.mesh().size))
        self.shortlisted = shortlist.suits(options, guidance, len(phi), corpora[0].tokens)
        if options.batches and running is None:
            running = phi * topic_counts
        self.parameters = Parameters(self.put(phi), self.put(topic_counts), self.put(running))
        remembered = None if guidance.continued is None else guidance.memory * guidance.continued
        background = background_mask(guidance.background, self.shape[1])
        constants = devices.put(Constants(*self.size, guidance.regularizers, background, None))
        self.constants = constants._replace(remembered=self.put(remembered))
        self.workspace = first_workspace(
            self.parameters, self.constants, passes + 1, options.context, self.shortlisted
        )
        fits = not options.batches and corpora[0].tokens <= devices.resident_tokens() * self.group.size
        if self.centres and corpora[0].tokens * self.shape[1] > RESIDENT_MEANING * self.group.size:
            fits = False
        self.resident = [list(self.stream(corpus)) for corpus in corpora] if fits else None

    @property
    def tagger(self) -> Tagger:
        """The current model by its words alone, good until the next pass."""
        table, topic_counts = self.workspace.lookup.table, self.parameters.topic_counts
        return Tagger.in_training(table, topic_counts, *self.size, self.options.context)

    def change_since(self, old: Parameters) -> float:
        return float(distance(old, self.parameters))

    def run_pass(self, number: int, joined: bool) -> float | None:
        """Run pass `number`, with any held-out passages if they have `joined`; its in-sample perplexity."""
        corpora = self.corpora[: 1 + joined]
        if self.options.batches:
            log_likelihood = sum(
                self.update(self.lay_out(batch), Step(number, number + last, scale, step))
                for batch, scale, step, last in schedule(
                    corpora, self.options.batches, self.options.seed, number
                )
            )
        else:
            laid = self.resident[: 1 + joined] if self.resident else map(self.stream, corpora)
            log_likelihood = self.update(chain.from_iterable(laid), Step(number, number + 1))
        return float(np.exp(-log_likelihood / corpora[0].tokens)) if len(self.corpora) == 1 else None

    def update(self, batches: Iterable[BlockBatch], step: Step) -> float:
        """An E-step over the batches and an M-step; returns the log-likelihood if nothing is held out."""
        (lookup, counts), context = self.workspace, self.options.context
        for batch in batches:
            sums = whole_span_sums(batch, lookup.table, context)
            if not self.resident:
                # Dispatch runs ahead of the devices, and would otherwise queue up the whole corpus.
                counts.words.block_until_ready()
            for piece in batch.pieces:
                counts = count_block(counts, piece.block, lookup, sums, context, len(self.corpora) == 1)
        log_likelihood = float(self.group.total(np.asarray(counts.log_likelihood).sum(keepdims=True))[0])
        if self.group.size > 1:
            counts = self.of_all_members(counts)
        self.parameters, self.workspace = update_model(
            self.parameters, Workspace(lookup, counts), self.constants, step, context
        )
        return log_likelihood

    def of_all_members(self, counts: TopicCounts) -> TopicCounts:
        """The sums of the whole group's counts, as if this member's first device had counted them all."""

        def pooled(own: Any) -> Any:
            # Members with other numbers of devices pad their rows differently.
            by_device = np.asarray(own).reshape(devices.mesh().size, -1, self.shape[1])
            total = self.group.total(by_device[:, : self.size[0]].sum(0))
            return devices.put(devices.pad(total, own.shape), SPLIT)

        topics = None if counts.topics is None else pooled(counts.topics)
        return counts._replace(words=pooled(counts.words), topics=topics)

    def stream(self, corpus: SpooledCorpus) -> Iterator[BlockBatch]:
        """This member's share of a corpus."""
        for run in corpus.runs(BLOCKS_AT_ONCE * STRIPS[-1] * devices.mesh().size):
            yield from self.lay_out(run)

    def lay_out(self, corpus: Corpus) -> Iterator[BlockBatch]:
        reach, in_play = self.options.context.reach, None
        if self.shortlisted:
            corpus, reach, in_play = (
                shortlist.short_spans(corpus),
                shortlist.LONGEST_SPAN,
                shortlist.TOPICS_IN_PLAY,
            )
        for part in batches_of(corpus):
            batch = lay_out(
                part, self.shape, reach, STRIPS[-1:], self.centres, in_play, self.options.context.meaning
            )
            pieces = [piece._replace(block=devices.put(piece.block, SPLIT)) for piece in batch.pieces]
            yield replace(batch, pieces=pieces)

    def put(self, array: Any) -> Any:
        """A W × T array split by words, or a vector of topics whole; None stays None."""
        if array is None:
            return None
        return devices.put(devices.pad(array, self.shape[-array.ndim :]), SPLIT if array.ndim == 2 else WHOLE)
