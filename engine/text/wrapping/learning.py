"""Learns the pieces that a corpus wraps its messages in.

Wrapping comes with a message, and always on the same side of it. It is also too long, too frequent or too
much like a label for people to have written it alike by chance. So `The app keeps crashing.` stays, however
many say it. A passage that texts reuse among other such passages stays too, since it wraps none of them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, groupby
from statistics import median
from typing import NamedTuple

import numpy as np

from engine.text.noise import end_of_header
from engine.text.wrapping.cutting import count_words, key_of, keys_in
from engine.text.wrapping.finding import COMMON, LONGEST_PIECE, MOST_PIECES, Wrapping
from engine.text.wrapping.mail_marks import thread_span

LEAST_DOCUMENTS = 3
# Fewer documents than this do not show what is usual among them.
LEAST_SAMPLE = 12
# Nobody writes a run of so many words as another did.
LONG_RUN = 8
# A label such as `Site:` is wrapping in the first share of the documents, and any piece in the second.
LABEL_SHARE, EVERYWHERE = 0.25, 0.6
# The shares of a piece's documents that must have a message besides, and of those, that must agree on the
# rest: its side of the message, and its run.
WITH_MESSAGE, AGREEING = 0.5, 0.8
# A piece that is the whole of this share of its documents is their message.
ALONE = 0.1
_SENTENCE = re.compile(r"[^\W\d_a-zа-я].*[.!?。！？]|[¿¡].*")
_LABEL = re.compile(r"[#*_\[=-].*|.*[,:?，：？]")


class PieceInLine(NamedTuple):
    key: str
    line: int


@dataclass
class Evidence:
    """How many of a piece's documents have a message besides, and in how many of those it stands how."""

    with_message: int = 0
    before: int = 0  # the message
    closing: int = 0  # in the lines after the message
    own_line: int = 0
    in_long_run: int = 0
    after_label: int = 0


def learn_wrapping(texts: list[str]) -> Wrapping:
    """From a sample of a corpus."""
    distinct = list(dict.fromkeys(filter(None, texts)))
    # A message that its replies quote is repeated, and is no wrapping where it was first written.
    own = list(dict.fromkeys(map(_body, distinct)))
    learnt = Wrapping(pieces=_repeated_pieces(own, texts) if len(own) >= LEAST_SAMPLE else {})
    threads = signatures = characters = 0
    for text in distinct:
        spans, thread, signature = learnt.parts(text) if learnt.pieces or "\n" in text else ([], None, None)
        threads, signatures = threads + bool(thread), signatures + bool(signature)
        end = min((span[0] for span in (thread, signature) if span), default=len(text))
        characters += len(text) - end + sum(min(last, end) - first for first, last in spans if first < end)
    return Wrapping(
        pieces=learnt.pieces,
        threads=threads / max(len(distinct), 1),
        signatures=signatures / max(len(distinct), 1),
        characters=characters / max(sum(map(len, distinct)), 1),
    )


def _body(text: str) -> str:
    """The text between any header of a mail and any thread."""
    if "\n" not in text:
        return text
    thread = thread_span(text, start := end_of_header(text), len(text))
    return text[start : thread[0] if thread else None]


def _repeated_pieces(distinct: list[str], texts: list[str]) -> dict[str, float]:
    keys = [dict.fromkeys(filter(None, keys_in(text))) for text in distinct]
    counts = Counter(key for own in keys for key in own)
    # Where even the messages repeat, they are still the rarest pieces of their documents.
    most_for_message = 2 * median(min(map(counts.__getitem__, own), default=1) for own in keys)
    repeated = {key for key, count in counts.items() if count > most_for_message}
    evidence: defaultdict[str, Evidence] = defaultdict(Evidence)
    holders = [_pieces(text) for text, own in zip(distinct, keys, strict=True) if repeated & own.keys()]
    for pieces in holders:
        _weigh(pieces, repeated, evidence)
    alone = Counter(key_of(text) for text in texts if evidence and len(text) <= LONGEST_PIECE)
    shares = {
        key: counts[key] / len(distinct)
        for key, found in evidence.items()
        if alone[key] < ALONE * counts[key] and _is_wrapping(key, found, counts[key], len(distinct))
    }
    reused = repeated - shares.keys()
    enclosed = Counter(key for pieces in holders for key in _enclosed(pieces, reused))
    outer = [key for key in shares if counts[key] - enclosed[key] >= AGREEING * counts[key]]
    return {key: shares[key] for key in sorted(outer, key=lambda key: -shares[key])[:MOST_PIECES]}


def _pieces(text: str) -> list[PieceInLine]:
    return [
        PieceInLine(key, number)
        for number, line in enumerate(text.split("\n"))
        for key in keys_in(line)
        if key
    ]


def _weigh(pieces: list[PieceInLine], repeated: set[str], evidence: defaultdict[str, Evidence]) -> None:
    """Adds what one document shows of its repeated pieces."""
    message = [at for at, piece in enumerate(pieces) if piece.key not in repeated and count_words(piece.key)]
    if not message:
        return
    on_line, seen = Counter(piece.line for piece in pieces), set()
    for at, ((key, line), words) in enumerate(zip(pieces, _run_lengths(pieces, repeated), strict=True)):
        if key in repeated and key not in seen:
            seen.add(key)
            found = evidence[key]
            found.with_message += 1
            found.before += at < message[0]
            found.closing += line > pieces[message[-1]].line
            found.own_line += on_line[line] == 1
            found.after_label += at > 0 and pieces[at - 1].key.endswith((":", "："))
            found.in_long_run += words >= LONG_RUN


def _enclosed(pieces: list[PieceInLine], reused: set[str]) -> set[str]:
    """The keys that have a long run's worth of reused content both before and after them."""
    words = np.cumsum([count_words(piece.key) if piece.key in reused else 0 for piece in pieces])
    is_inside = (words >= LONG_RUN) & (words[-1] - words >= LONG_RUN)
    return {piece.key for piece in compress(pieces, is_inside)}


def _run_lengths(pieces: list[PieceInLine], repeated: set[str]) -> Iterator[int]:
    """For each piece, the words of its run of repeated ones. A sentence's run ends with its line."""
    for is_repeated, group in groupby(pieces, lambda piece: piece.key in repeated):
        run = list(group)
        words = [count_words(piece.key) if is_repeated else 0 for piece in run]
        in_line = np.bincount([piece.line - run[0].line for piece in run], words)
        total = sum(words)
        for key, line in run:
            yield in_line[line - run[0].line] if _SENTENCE.fullmatch(key) else total


def _is_wrapping(key: str, found: Evidence, documents: int, sample: int) -> bool:
    agreeing, share = AGREEING * found.with_message, documents / sample
    has_side = max(found.before, found.with_message - found.before) >= agreeing
    if found.with_message < max(WITH_MESSAGE * documents, LEAST_DOCUMENTS) or not has_side:
        return False
    if len(key) > LONGEST_PIECE or "\0" in key or not any(map(str.isalnum, key)):
        return False
    # A rare piece is wrapping only as a sender's signature: a repeated opening may be a thread's subject, and
    # repeated prose a story that was told twice.
    is_label, is_sentence = bool(_LABEL.fullmatch(key)), bool(_SENTENCE.fullmatch(key))
    if share < COMMON:
        return not is_sentence and min(found.closing, found.in_long_run) >= agreeing
    if share >= EVERYWHERE or found.in_long_run >= agreeing:
        return True
    is_heading, is_choice = is_label and found.own_line >= agreeing, found.after_label >= agreeing
    return (is_label and share >= LABEL_SHARE) or (not is_sentence and (is_heading or is_choice))
