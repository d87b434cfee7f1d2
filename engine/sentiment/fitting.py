"""The head for a source of vectors: one that ships with contopic, or one fitted to the same examples.

`python -m engine.sentiment.fitting` refits the shipped heads, which is due after any change to the examples.
"""

import hashlib
import threading
import zlib
from pathlib import Path, PurePath

import numpy as np
from cachetools import LRUCache, cached

from engine.encoder.encoder import Encoder
from engine.encoder.sources import ENGLISH, MULTILINGUAL, open_source
from engine.sentiment.head import Head
from engine.sentiment.vector_source import ENGLISH_SENTIMENT, VectorSource, english_source

EXAMPLES, HEADS = Path(__file__).with_name("examples"), Path(__file__).with_name("heads")
SIGN_OF_MARK = {"-": -1, "=": 0, "+": 1}
ENDINGS = "", ".", ".", ","
HEADS_IN_MEMORY = 16


def examples() -> dict[str, int]:
    """Each model-written example's sign. A line of their files is a mark and a clause, or a # heading."""
    lines = [line for file in sorted(EXAMPLES.glob("*.txt")) for line in file.read_text("utf-8").splitlines()]
    return {_punctuated(line[2:]): SIGN_OF_MARK[line[0]] for line in lines if line and line[0] != "#"}


def examples_digest() -> str:
    """A shipped head records this, so that a test can tell when it is out of date."""
    return hashlib.sha256(repr(examples()).encode()).hexdigest()


def _punctuated(clause: str) -> str:
    """Real clauses come with and without a capital and a stop, and a head must make nothing of either."""
    capital, ending = divmod(zlib.crc32(clause.encode()) % (2 * len(ENDINGS)), len(ENDINGS))
    clause = clause[0].upper() + clause[1:] if capital else clause
    return clause + ENDINGS[ending] if clause[-1].isalnum() else clause


def _key(source: VectorSource) -> str:
    """All that decides the source's vectors. An encoder's name does not."""
    return f"{source.encoder.id.digest} {source.layers} {source.prompt}"


@cached(LRUCache(HEADS_IN_MEMORY), key=_key, lock=threading.Lock())
def head_for(source: VectorSource) -> Head:
    """Without a shipped head, this takes as long as encoding the examples does."""
    return shipped_head(source) or fit_head(source)


def shipped_head(source: VectorSource) -> Head | None:
    for file in HEADS.glob("*.npz"):
        with np.load(file) as arrays:
            if arrays["source"] == _key(source):
                return Head(*(arrays[name] for name in Head._fields))
    return None


def fit_head(source: VectorSource) -> Head:
    signs = examples()
    return Head.fitted(source.vectors(list(signs)), np.array(list(signs.values())))


def refit_shipped_heads() -> None:
    for name in ENGLISH_SENTIMENT, ENGLISH, MULTILINGUAL:
        encoder = Encoder(open_source(name))
        source = english_source(encoder) if name == ENGLISH_SENTIMENT else VectorSource(encoder)
        file, head = HEADS / f"{PurePath(name).name}.npz", fit_head(source)
        np.savez(file, **head._asdict(), source=_key(source), examples=examples_digest())
        print(f"Wrote {file}")


if __name__ == "__main__":
    refit_shipped_heads()
