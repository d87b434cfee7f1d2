"""Topics of raw text by words alone: with phrases only shown, as by default, and as units of the model.

python -m benchmarks.words CORPORA_FOLDER [CORPUS ...]
"""

import sys
from collections import deque
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from benchmarks.corpora import load
from benchmarks.tables import show
from engine.corpus.parts import TextParts
from engine.em.tagger import Tagger
from engine.text import Text, VocabularyOptions, encode
from engine.training.options import TrainingOptions
from engine.training.run import prepare

CORPORA = ["banking", "stack", "airline", "short", "bbc", "de"]
SEEDS = 3


def nmi(texts: list[Text], labels: list) -> float:
    """Of the labelled documents' largest topics, with as many topics as labels; the mean over seeds."""
    labelled = [index for index, label in enumerate(labels) if label is not None]
    truth, scores = [labels[index] for index in labelled], []
    for seed in range(SEEDS):
        training = prepare(texts, TrainingOptions(topics=len(set(truth)), seed=seed, encoder="none"), {})
        model = deque(training.passes(), maxlen=1).pop().model
        scores.append(
            normalized_mutual_info_score(
                truth, Tagger(model).theta(training.sample.corpus).argmax(1)[labelled]
            )
        )
    return float(np.mean(scores))


def with_phrases_as_units(texts: list[str]) -> list[Text]:
    """Each text's known words, with one token in place of each phrase."""
    vocabulary = encode(TextParts.of(texts), VocabularyOptions()).vocabulary
    tokens, documents = vocabulary.tokenize(texts), []
    for first, end in pairwise(tokens.offsets.tolist()):
        units = []
        for phrase, run in groupby(range(first, end), tokens.phrases.__getitem__):
            units += (
                [phrase] if phrase else [vocabulary.words[word] for word in tokens.words[[*run]] if word >= 0]
            )
        documents.append(units)
    return documents


if __name__ == "__main__":
    table = []
    for name in sys.argv[2:] or CORPORA:
        rows = load(Path(sys.argv[1]) / f"{name}.jsonl.gz")
        texts, labels = [row["text"] for row in rows], [row["label"] for row in rows]
        shown, units = nmi(texts, labels), nmi(with_phrases_as_units(texts), labels)
        table.append({"Corpus": f"`{name}`", "Phrases shown": shown, "Phrases as units": units})
    show("NMI on raw text", table)
