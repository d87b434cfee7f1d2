"""The encoder's speed on JAX's default device, beside sentence-transformers, and their agreement.

python -m benchmarks.encoder CORPUS.jsonl.gz
"""

import sys
from functools import partial

import jax
from sentence_transformers import SentenceTransformer

from benchmarks.corpora import load
from benchmarks.tables import seconds, show
from engine.encoder.encoder import Encoder
from engine.encoder.sources import ENGLISH, open_source
from engine.means import unit

if __name__ == "__main__":
    texts = [row["text"] for row in load(sys.argv[1])]
    ours, theirs = Encoder(open_source(ENGLISH)), SentenceTransformer(ENGLISH)
    difference = abs(unit(ours.summed_states(texts)) - theirs.encode(texts)).max()
    tools = {"contopic": ours.summed_states, "sentence-transformers": theirs.encode}
    rates = {name: len(texts) / seconds(partial(encode, texts)) for name, encode in tools.items()}
    show(
        f"Texts a second on {jax.local_devices()[0].device_kind}",
        [rates | {"Differ by": f"{difference:.0e}"}],
    )
