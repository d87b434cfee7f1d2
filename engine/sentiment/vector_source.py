"""Where the vectors that a head reads come from."""

from typing import NamedTuple

from engine.encoder.encoder import Encoder
from engine.means import Floats, unit

# Sentence encoders are trained to put "clean" beside "dirty". The middle layers of this one tell them apart.
ENGLISH_SENTIMENT = "intfloat/e5-small-v2"
ENGLISH_LAYERS, ENGLISH_PROMPT = 6, "query: "


class VectorSource(NamedTuple):
    """An encoder's sentence vectors or, with `layers`, its mean states after so many layers and a prompt."""

    encoder: Encoder
    layers: int | None = None
    prompt: str = ""

    def vectors(self, clauses: list[str]) -> Floats:
        """A vector of length 1 for each clause; zeros for an empty one."""
        if self.layers is None:
            return unit(self.encoder.summed_states(clauses))
        return unit(self.encoder.mean_states(clauses, self.layers, self.prompt))


def english_source(encoder: Encoder) -> VectorSource:
    """How `ENGLISH_SENTIMENT` is read."""
    return VectorSource(encoder, ENGLISH_LAYERS, ENGLISH_PROMPT)
