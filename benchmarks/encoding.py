"""Raw text to an encoded corpus: beside CountVectorizer, and as words accrue.

python -m benchmarks.encoding CORPORA_FOLDER [beside] [accruing] [--copies 3 30] [--new-words 3]

It needs Linux. 170 copies are a billion tokens, with ten million distinct words.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.corpora import load
from benchmarks.processes import apart, peak_megabytes
from benchmarks.tables import seconds, show
from engine.corpus.parts import TextParts
from engine.text import VocabularyOptions, encode
from engine.threads import usable_cores

CORPORA = ["20ng", "bbc", "short", "sotu", "ru"]
REPEATS = 3


def beside_count_vectorizer(folder: Path) -> None:
    """Both with default options. Only ours finds language, noise, stop words, lemmas and phrases."""
    rows, cores = [], usable_cores()
    for name in CORPORA:
        texts = [row["text"] for row in load(folder / f"{name}.jsonl.gz")]
        works = [partial(encoded_tokens, TextParts.of(texts), used) for used in (cores, 1)]
        works.append(partial(CountVectorizer().fit_transform, texts))
        ours, alone, theirs = np.min([[seconds(work) for work in works] for _ in range(2 * REPEATS)], axis=0)
        times = {"contopic, s": ours, "On one thread, s": alone, "CountVectorizer, s": theirs}
        rows.append({"Corpus": f"`{name}`", **times, "Times faster": theirs / ours})
    show("Raw text to an encoded corpus", rows)


def encoded_tokens(texts: TextParts, cores: int) -> int:
    """Encodes the texts and reads every part back."""
    return sum(len(part.words) for _, part in encode(texts, VocabularyOptions(), cores=cores).parts())


def as_words_accrue(folder: Path, copies: int, new_words: int) -> dict[str, object]:
    """Copies of `20ng`, in which each document ends in so many words that no other has."""
    own = [row["text"] for row in load(folder / "20ng.jsonl.gz")]

    def text(position: int) -> str:
        numbers = range(position * new_words, (position + 1) * new_words)
        return " ".join([own[position % len(own)], *(f"q{number:07x}" for number in numbers)])

    encoded_tokens(TextParts.of(own[:100]), 1)
    documents, idle = copies * len(own), peak_megabytes()
    texts = TextParts(documents, copies * sum(map(len, own)) + 9 * new_words * documents, partial(map, text))
    began, cpu = time.perf_counter(), time.process_time()
    tokens = encoded_tokens(texts, usable_cores())
    sizes = {"Copies": copies, "Tokens kept": f"{tokens:,}", "New words": f"{new_words * documents:,}"}
    times = {"Seconds": time.perf_counter() - began, "CPU seconds": time.process_time() - cpu}
    written = psutil.Process().io_counters().write_chars / 1e6
    return sizes | times | {"Memory, MB": peak_megabytes() - idle, "Temporary disk, MB": written}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="*", default=["beside", "accruing"])
    parser.add_argument("--copies", type=int, nargs="+", default=[3, 30], help="of 20ng, as words accrue")
    parser.add_argument("--new-words", type=int, default=3, help="in each document of those")
    given = parser.parse_args()
    if "beside" in given.tables:
        beside_count_vectorizer(given.folder)
    if "accruing" in given.tables:
        show(
            "As words accrue",
            [apart(as_words_accrue, given.folder, n, given.new_words) for n in given.copies],
        )


if __name__ == "__main__":
    main()
