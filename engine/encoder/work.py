"""How much work an encoder has with some texts. Characters don't tell: one can be several word pieces."""

from engine.encoder.clauses import clauses_of, opening_of
from engine.encoder.encoder import Encoder
from engine.text import Vocabulary, without_noise

# The multiplications that all-MiniLM-L6-v2 does for a word piece, in six layers of 384 and 1,536 numbers.
MINILM_MULTIPLICATIONS = 6 * 384 * (4 * 384 + 2 * 1536)


def relative_cost(encoder: Encoder, layers: int | None = None) -> float:
    """The encoder's work for a word piece, in all or so many `layers`, where that of all-MiniLM-L6-v2 is 1.

    It is never less, because with a smaller encoder the rest of tagging decides the time.
    """
    config = encoder.bert.config
    in_layer = config.hidden_size * (4 * config.hidden_size + 2 * config.intermediate_size)
    return max((layers or config.num_hidden_layers) * in_layer / MINILM_MULTIPLICATIONS, 1)


def has_more_pieces(
    texts: list[str], vocabulary: Vocabulary, encoder: Encoder, limit: int, by_opening: bool
) -> bool:
    """Whether the encoder would read over `limit` word pieces for these texts. Counting stops there."""
    pieces = 0
    for text in without_noise(texts, vocabulary):
        for clause in opening_of(text, encoder) if by_opening else clauses_of(text):
            if (pieces := pieces + encoder.count_pieces([clause.text])) > limit:
                return True
    return False
