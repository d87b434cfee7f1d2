"""An evaluation holds only a sample of a large corpus, and still measures every document."""

from dataclasses import replace

import numpy as np
import pytest

from engine.corpus.spool import SpooledCorpus
from engine.quality import options
from engine.quality.measures import measure


@pytest.mark.parametrize("asked", [options.Perplexity(), options.Coherence(), options.Sparsity()])
def test_a_streamed_corpus_gives_the_values_of_one_in_memory(planted, asked):
    in_memory = planted.context(planted.documents(60))
    whole, positions = SpooledCorpus.of_parts(in_memory.corpus.batches(500)), np.arange(0, 60, 7)
    streamed = replace(in_memory, corpus=in_memory.corpus.select(positions), whole=whole, positions=positions)
    expected, found = measure(in_memory, asked), measure(streamed, asked)
    assert whole.count > 1
    numbers = {name: value for name, value in expected.model.items() if isinstance(value, int | float)}
    assert {name: found.model[name] for name in numbers} == pytest.approx(numbers, rel=1e-4, nan_ok=True)
    for name, values in expected.documents.items():
        np.testing.assert_allclose(found.documents[name], values, rtol=1e-4)
