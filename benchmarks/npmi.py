"""Our NPMI beside gensim's.

python -m benchmarks.npmi CORPORA_FOLDER
"""

import sys
import time
from pathlib import Path

import numpy as np
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel

from benchmarks.corpora import load
from engine.corpus.arrays import Corpus
from engine.quality.lexicon import Lexicon
from engine.quality.measures.coherence import score_words
from engine.quality.options import Coherence
from engine.training.options import TrainingOptions
from engine.training.run import prepare


def compare_npmi(texts: list[str]) -> None:
    """Both score the top words of one model on the same tokens, in windows of 10.

    gensim forgets a word when one of its tokens leaves a window that holds another, so the
    two count alike only on text without repeats.
    """
    training = prepare(texts, TrainingOptions(topics=20), {})
    *_, state = training.passes()
    model, words = state.model, np.array(training.vocabulary.words)
    top = Lexicon(model.phi, model.topic_counts).top_words(10)
    written = np.split(training.sample.corpus.words, training.sample.corpus.offsets[1:-1])
    versions = {"as written": written, "without repeats": [list(dict.fromkeys(each)) for each in written]}
    print("\n| NPMI on bbc | Ours | gensim | Largest gap in a topic | Ours, s | gensim, s |")
    print("|---" * 6 + "|")
    for name, documents in versions.items():
        corpus, spelled = Corpus.of(documents), [words[each].tolist() for each in documents]
        topics = [words[each].tolist() for each in top]
        gensim = CoherenceModel(
            topics=topics, texts=spelled, dictionary=Dictionary(spelled), coherence="c_npmi"
        )
        began = time.perf_counter()
        ours = score_words(corpus, top, Coherence(count="windows")).topics["npmi"]
        between = time.perf_counter()
        theirs = np.array(gensim.get_coherence_per_topic())
        seconds = f"{between - began:.3f} | {time.perf_counter() - between:.3f}"
        gap = abs(ours - theirs).max()
        print(f"| {name} | {ours.mean():.4f} | {theirs.mean():.4f} | {gap:.0e} | {seconds} |")


if __name__ == "__main__":
    compare_npmi([row["text"] for row in load(Path(sys.argv[1]) / "bbc.jsonl.gz")])
