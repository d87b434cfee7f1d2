"""One pass of EM over a corpus, whole or batch by batch."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.em import devices
from engine.em.blocks import STRIPS, Batch, batches_of, lay_out
from engine.em.collect import whole_span_sums
from engine.em.corpus import Corpus
from engine.em.devices import SPLIT, WHOLE
from engine.em.infer import Tagger
from engine.em.options import FitOptions
from engine.em.regularizers import Regularizer
from engine.em.steps import Parameters, Problem, count_block, m_step, prepare


class Trainer:
    """The parameters and the tokens on the devices."""

    def __init__(
        self,
        parameters: Parameters,
        options: FitOptions,
        regularizers: Sequence[Regularizer],
        training: Corpus,
        held: Corpus | None,
        passes: int,
        remembered: np.ndarray | None = None,
    ) -> None:
        phi, topic_counts, running = parameters
        self.options, self.shape = options, devices.padded_shape(*phi.shape)
        if options.batches and running is None:
            running = phi * topic_counts
        self.parameters = Parameters(self.put(phi), self.put(topic_counts), self.put(running))
        self.problem = devices.put(Problem(*phi.shape, tuple(regularizers), None))._replace(
            remembered=self.put(remembered)
        )
        self.size = phi.shape
        self.corpora = [training, held] if held else [training]
        self.resident = None
        if not options.batches and len(training.words) <= devices.resident_tokens():
            self.resident = [list(self.lay_out(corpus)) for corpus in self.corpora]
        self.workspace = prepare(self.parameters, self.problem, passes + 1, options.context.smoothing, None)

    @property
    def tagger(self) -> Tagger:
        """The current model, good until the next pass."""
        return Tagger.in_training(
            self.workspace.table, self.parameters.topic_counts, *self.size, self.options.context
        )

    def run_pass(self, number: int, joined: bool) -> float | None:
        """Run pass `number`, with the held-out passages if they have `joined`; its in-sample perplexity."""
        corpora = self.corpora[: 1 + joined]
        tokens = sum(len(corpus.words) for corpus in corpora)
        if self.options.batches:
            log_likelihood = self.online_pass(corpora, tokens, number)
        else:
            laid = self.resident[: 1 + joined] if self.resident else map(self.lay_out, corpora)
            log_likelihood = self.update((batch for batches in laid for batch in batches), number, number + 1)
        return float(np.exp(-log_likelihood / tokens)) if len(self.corpora) == 1 else None

    def online_pass(self, corpora: list[Corpus], tokens: int, number: int) -> float:
        assert self.options.batches
        size, step = self.options.batches.size, self.options.batches.step
        parts = list(shuffled(corpora, size, np.random.default_rng([self.options.seed, number])))
        log_likelihood = 0.0
        for index, (corpus, documents) in enumerate(parts, 1):
            part = corpus.select(documents)
            share = len(part.words) / tokens
            rate = (
                step * min(len(part.words) / min(size, tokens), 1)
                if step
                else min(share * (1 + 4 / number), 1)
            )
            upcoming = number + (index == len(parts))
            log_likelihood += self.update(self.lay_out(part), number, upcoming, 1 / share, rate)
        return log_likelihood

    def update(
        self, batches: Iterable[Batch], number: int, upcoming: int, scale: float = 1.0, step: float = 1.0
    ) -> float:
        """An E-step over the batches and an M-step; the log-likelihood."""
        context, (table, emphasis, counts) = self.options.context, self.workspace
        for batch in batches:
            sums = whole_span_sums(batch, table, context)
            for piece in batch.pieces:
                counts = count_block(
                    counts, piece.block, table, emphasis, sums, context, len(self.corpora) == 1
                )
        log_likelihood = float(np.asarray(counts.log_likelihood).sum())
        self.parameters = m_step(self.parameters, counts, self.problem, number, scale, step)
        spent = self.workspace._replace(counts=counts)
        self.workspace = prepare(self.parameters, self.problem, upcoming, context.smoothing, spent)
        return log_likelihood

    def lay_out(self, corpus: Corpus) -> Iterator[Batch]:
        for part in batches_of(corpus):
            batch = lay_out(part, self.shape, self.options.context.reach, STRIPS[-1:])
            yield replace(
                batch,
                pieces=[piece._replace(block=devices.put(piece.block, SPLIT)) for piece in batch.pieces],
            )

    def put(self, array):
        if array is None:
            return None
        return devices.put(devices.pad(array, self.shape[-array.ndim :]), SPLIT if array.ndim == 2 else WHOLE)


def shuffled(
    corpora: list[Corpus], size: int, random: np.random.Generator
) -> Iterator[tuple[Corpus, np.ndarray]]:
    """Each corpus's documents in random order, in groups of about `size` tokens."""
    for corpus in corpora:
        order = random.permutation(np.flatnonzero(corpus.lengths))
        ends = np.cumsum(corpus.lengths[order])
        groups = (ends - 1) * max(round(ends[-1] / size), 1) // ends[-1]
        for documents in np.split(order, np.flatnonzero(np.diff(groups)) + 1):
            yield corpus, documents
