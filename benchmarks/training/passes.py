"""The time of one pass over whole 20 Newsgroups: beside BigARTM, and with more topics."""

from pathlib import Path
from statistics import median

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.processes import apart, peak_megabytes
from benchmarks.tables import seconds, show
from benchmarks.training.ours import prepared
from benchmarks.training.peers import artm_batches
from benchmarks.training.protocol import whole
from engine.corpus.arrays import Corpus
from engine.em import devices
from engine.em.blocks import STRIPS, Block, lay_out
from engine.em.devices import SPLIT, WHOLE
from engine.em.estep import UNCHECKED

PASSES, ROUNDS = 6, 3
FASTEST_BIGARTM = {"num_document_passes": 1, "reuse_theta": True, "cache_theta": True}


def compare(folder: Path) -> None:
    """The tools take turns, so that a slow minute of the machine falls on all of them."""
    words, corpus = whole(folder / "20ng.jsonl.gz")
    batches, rows = artm_batches(corpus, len(words)), []
    for topics in 10, 30, 70, 100:
        rounds = [
            [
                *apart(our_pass, corpus, topics=topics, preset="thesis"),
                *apart(our_pass, corpus, topics=topics),
                bigartm_pass(batches, topics),
                bigartm_pass(batches, topics, **FASTEST_BIGARTM),
                floor(corpus, len(words), topics),
            ]
            for _ in range(ROUNDS)
        ]
        thesis, memory, default, _, theirs, fastest, least = np.median(rounds, axis=0)
        rows.append(
            {"Topics": topics, "BigARTM, s": theirs, "Its fastest, s": fastest, "Floor, s": least}
            | {"`thesis`, s": thesis, "`thesis`, times faster": theirs / thesis, "`thesis`, MB": memory}
            | {"`default`, s": default, "`default`, times faster": theirs / default}
        )
    show(f"A pass over {len(corpus.words):,} tokens of {len(words):,} words", rows)


def default_pass(folder: Path) -> None:
    """The default preset at 100 topics: one figure of `compare`, in a small part of its time."""
    words, corpus = whole(folder / "20ng.jsonl.gz")
    batches = artm_batches(corpus, len(words))
    rounds = [(apart(our_pass, corpus, topics=100)[0], bigartm_pass(batches, 100)) for _ in range(ROUNDS)]
    default, theirs = np.median(rounds, axis=0)
    show(
        "A pass at 100 topics",
        [{"BigARTM, s": theirs, "`default`, s": default, "Times faster": theirs / default}],
    )


def with_more_topics(folder: Path) -> None:
    """Over the words that five documents have, as in a default job."""
    corpus, rows = whole(folder / "20ng.jsonl.gz", min_df=5)[1], []
    for topics in 100, 1000:
        taken, memory = np.median([apart(our_pass, corpus, topics=topics) for _ in range(ROUNDS)], 0)
        size = {"Tokens": f"{len(corpus.words):,}", "Topics": topics}
        rows.append(size | {"A pass, s": taken, "Peak, MB": memory})
    show("The default preset", [row | {"Growth": row["A pass, s"] / rows[0]["A pass, s"]} for row in rows])


def our_pass(corpus: Corpus, **request: object) -> tuple[float, float]:
    """The median seconds of a pass, with its M-step and its perplexity, and the process's peak memory."""
    devices.configure(None, training=True)
    states = prepared(corpus, passes=PASSES + 3, **request).passes()
    times = [seconds(lambda: jax.block_until_ready(next(states).parameters)) for _ in range(1 + PASSES)]
    return median(times[1:]), peak_megabytes()


def bigartm_pass(batches: object, topics: int, **options: object) -> float:
    import artm

    model = artm.ARTM(num_topics=topics, dictionary=batches.dictionary, **options)
    times = [seconds(lambda: model.fit_offline(batches, num_collection_passes=1)) for _ in range(4)]
    model.dispose()
    return median(times[1:])


def floor(corpus: Corpus, words: int, topics: int) -> float:
    """The least for an E-step on all topics: read each token's row of one W × T array, add it to another."""
    shape = devices.padded_shape(words, topics)
    blocks = [devices.put(piece.block, SPLIT) for piece in lay_out(corpus, shape, 0, STRIPS[-1:]).pieces]
    table = devices.put(jnp.ones(shape))
    counts = devices.put(jnp.zeros((devices.mesh().size * shape[0], shape[1])), SPLIT)

    def run() -> None:
        nonlocal counts
        for block in blocks:
            counts = gather_and_scatter(counts, block, table)
        counts.block_until_ready()

    return median(seconds(run) for _ in range(PASSES))


@devices.kernel(donate_argnames="counts")
def gather_and_scatter(counts: jax.Array, block: Block, table: jax.Array) -> jax.Array:
    def on_device(counts: jax.Array, block: Block, table: jax.Array) -> jax.Array:
        return block.fold(
            lambda sums, _, tile: sums.at[tile.words].add(table.at[tile.words].get(**UNCHECKED), **UNCHECKED),
            counts,
        )

    return devices.spread(on_device, (SPLIT, SPLIT, WHOLE))(counts, block, table)
