"""The sentiment of clauses: its sign and cost beside DistilBERT SST-2, neutral texts, and `auto`.

python -m benchmarks.sentiment CORPORA_FOLDER [signs] [encoders] [languages] [auto] [--texts 1000] [--seed 1]
"""

import argparse
import csv
import random
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import load
from benchmarks.tables import show
from engine.encoder.clauses import clauses_of
from engine.encoder.encoder import Encoder
from engine.encoder.sources import ENGLISH, MULTILINGUAL, open_source
from engine.sentiment.reader import SentimentReader
from engine.sentiment.scores import CLEAR_SCORE, SAMPLE_CLAUSES, is_opinionated, overall, signs
from engine.sentiment.vector_source import ENGLISH_SENTIMENT, VectorSource, english_source

PEER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
PEER_BATCH = 32
ENGLISH_CORPORA = ["hotels", "food", "patients"]
OPINIONATED = ["hotels", "food", "patients", "apps", "reviews", "airline", "fr"]
FACTUAL = ["banking", "stack", "short", "headlines", "bbc", "de", "ru", "20ng", "sotu", "ja", "bilingual"]
NOT_ENGLISH = {"fr", "de", "ru", "ja", "bilingual"}
# Three model-written sentences in each language of the multilingual encoder. No head is fitted to them.
LANGUAGES = Path(__file__).with_name("sentiment_languages.tsv")
SIGN_OF_LABEL = {"positive": 1, "negative": -1}

Scorer = Callable[[list[str]], np.ndarray]


class Sample(NamedTuple):
    """As many positive texts as negative ones, and the share of positive ones in their corpus."""

    texts: list[str]
    truth: np.ndarray
    positive_share: float

    def recalls(self, found: np.ndarray) -> np.ndarray:
        """The share of the positive texts that got their sign, and that of the negative ones."""
        return np.array([np.mean(found[self.truth == sign] == sign) for sign in (1, -1)])

    def balanced_accuracy(self, scores: np.ndarray) -> float:
        return self.recalls(np.sign(scores)).mean()

    def counted_rightly(self, scores: np.ndarray) -> dict[str, float]:
        """Here a neutral score is wrong. "All" weighs praise and complaints as the corpus has them."""
        praise, complaints = self.recalls(signs(scores))
        both = self.positive_share * praise + (1 - self.positive_share) * complaints
        return {"Praise counted": praise, "Complaints counted": complaints, "All counted": both}


def labelled_texts(row: dict) -> list[tuple[str, int]]:
    """The clause round the middle of each annotated opinion, or else the whole text, with its sign."""
    if "opinions" not in row:
        return [(row["text"], np.sign(row["rating"] - 3 if "rating" in row else row["sentiment"] or 0))]
    clauses = {clause.start: clause.text for clause in clauses_of(row["text"])}
    return [
        (clauses[max(start for start in clauses if start <= sum(opinion["opinion"]) // 2)], sign)
        for opinion in row["opinions"]
        if opinion["opinion"] and (sign := SIGN_OF_LABEL.get(opinion["sentiment"]))
    ]


def balanced_sample(path: Path, size: int, seed: int) -> Sample:
    labelled = [
        pair for row in load(path) if any(clauses_of(row["text"] or "")) for pair in labelled_texts(row)
    ]
    positive, negative = ([text for text, sign in labelled if sign == wanted] for wanted in (1, -1))
    half, draw = min(size // 2, len(positive), len(negative)), random.Random(seed).sample
    share = len(positive) / (len(positive) + len(negative))
    return Sample(draw(positive, half) + draw(negative, half), np.repeat([1, -1], half), share)


@cache
def reader_on(name: str) -> SentimentReader:
    encoder = Encoder(open_source(name))
    return SentimentReader.of(english_source(encoder) if name == ENGLISH_SENTIMENT else VectorSource(encoder))


def text_scores(reader: SentimentReader, texts: list[str]) -> np.ndarray:
    """Each text's score, from those of its clauses."""
    clauses = [[clause.text for clause in clauses_of(text)] for text in texts]
    scores = reader.scores([clause for own in clauses for clause in own])
    return overall(scores, np.cumsum([0, *map(len, clauses)])[:-1])


def peer_scorer() -> Scorer:
    """DistilBERT in float32 on one thread, which costs it the fewest CPU seconds."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer, model = (
        AutoTokenizer.from_pretrained(PEER),
        AutoModelForSequenceClassification.from_pretrained(PEER),
    )

    @torch.inference_mode()
    def scores(texts: list[str]) -> np.ndarray:
        # Like contopic it reads a repeated text once, and batches of like lengths spare it padding.
        distinct, found = sorted(dict.fromkeys(texts), key=lambda text: len(tokenizer.tokenize(text))), {}
        for first in range(0, len(distinct), PEER_BATCH):
            batch = distinct[first : first + PEER_BATCH]
            logits = model(**tokenizer(batch, padding=True, truncation=True, return_tensors="pt")).logits
            found.update(zip(batch, (logits[:, 1] - logits[:, 0]).tolist(), strict=True))
        return np.array([found[text] for text in texts])

    return scores


def with_cpu_seconds(scorer: Scorer, texts: list[str]) -> tuple[np.ndarray, float]:
    began = time.process_time()
    return scorer(texts), time.process_time() - began


def beside_distilbert(folder: Path, size: int, seed: int) -> None:
    reader, peer = reader_on(ENGLISH_SENTIMENT), peer_scorer()
    reader.warm()
    peer(["The first call is slow."])
    rows = []
    for name in ENGLISH_CORPORA:
        sample = balanced_sample(folder / f"{name}.jsonl.gz", size, seed)
        ours, our_seconds = with_cpu_seconds(partial(text_scores, reader), sample.texts)
        theirs, their_seconds = with_cpu_seconds(peer, sample.texts)
        accuracy = {
            "contopic": sample.balanced_accuracy(ours),
            "DistilBERT": sample.balanced_accuracy(theirs),
        }
        cost = {"CPU s": our_seconds, "DistilBERT, CPU s": their_seconds, "Cost": our_seconds / their_seconds}
        rows.append({"Corpus": f"`{name}`", **accuracy, **cost, **sample.counted_rightly(ours)})
    show("Balanced accuracy and cost", rows)
    print(f"\nNeutral titles of `stack`: {neutral_titles(reader, folder, size, seed):.3f}")
    for name in "hotels", "food":
        share = stray_complaints(reader, folder / f"{name}.jsonl.gz", size, seed)
        print(f"Complaints in reviews of `{name}` that only praise: {share:.3f}")


def stray_complaints(reader: SentimentReader, path: Path, size: int, seed: int) -> float:
    """The share of clauses that count as complaints, in reviews whose annotated opinions are all positive."""
    happy = [row for row in load(path) if {each["sentiment"] for each in row["opinions"]} == {"positive"}]
    clauses = [clause.text for row in happy for clause in clauses_of(row["text"])]
    return np.mean(signs(reader.scores(random.Random(seed).sample(clauses, size))) < 0)


def neutral_titles(reader: SentimentReader, folder: Path, size: int, seed: int) -> float:
    titles = [row["text"] for row in random.Random(seed).sample(load(folder / "stack.jsonl.gz"), size)]
    return np.mean(signs(text_scores(reader, titles)) == 0)


def on_own_encoders(folder: Path, size: int, seed: int) -> None:
    """The heads that need no second encoder."""
    for encoder, corpora in (MULTILINGUAL, [*ENGLISH_CORPORA, "fr"]), (ENGLISH, ENGLISH_CORPORA):
        reader, rows = reader_on(encoder), []
        for name in corpora:
            sample = balanced_sample(folder / f"{name}.jsonl.gz", size, seed)
            scores = text_scores(reader, sample.texts)
            accuracy = {"Balanced accuracy": sample.balanced_accuracy(scores)}
            rows.append({"Corpus": f"`{name}`", **accuracy, **sample.counted_rightly(scores)})
        show(Path(encoder).name, rows)
        print(f"\nNeutral titles of `stack`: {neutral_titles(reader, folder, size, seed):.3f}")


def in_every_language(*_: object) -> None:
    """Praise, its negation and a plain fact, by the multilingual encoder."""
    with LANGUAGES.open(encoding="utf-8") as file:
        languages = list(csv.DictReader(file, delimiter="\t"))
    rows = []
    for kind, sign in ("praise", 1), ("complaint", -1), ("neutral", 0):
        found = signs(reader_on(MULTILINGUAL).scores([row[kind] for row in languages]))
        wrong = [row["language"] for row, own in zip(languages, found, strict=True) if own != sign]
        rows.append({"Sentence": kind, "Right": len(languages) - len(wrong), "Wrong in": ", ".join(wrong)})
    show(f"{len(languages)} languages", rows)


def automatic_choice(folder: Path, size: int, seed: int) -> None:
    """What `auto` makes of random clauses of each corpus."""
    rows = []
    for name in OPINIONATED + FACTUAL:
        documents, draw = load(folder / f"{name}.jsonl.gz"), random.Random(seed).sample
        texts = [row["text"] or "" for row in draw(documents, min(size, len(documents)))]
        clauses = [clause.text for text in texts for clause in clauses_of(text)]
        reader = reader_on(MULTILINGUAL if name in NOT_ENGLISH else ENGLISH)
        scores = reader.scores(draw(clauses, SAMPLE_CLAUSES))
        clear = np.mean(abs(scores) > CLEAR_SCORE)
        rows.append(
            {"Corpus": f"`{name}`", "Clear opinions": clear, "On": is_opinionated(scores).opinionated}
        )
    show("sentiment: auto", rows)


def main() -> None:
    parts = {
        "signs": beside_distilbert,
        "encoders": on_own_encoders,
        "languages": in_every_language,
        "auto": automatic_choice,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--texts", type=int, default=1000, help="from each corpus")
    parser.add_argument("--seed", type=int, default=1, help="the heads were tuned on the samples of 0")
    given = parser.parse_args()
    for part in given.parts:
        parts[part](given.folder, given.texts, given.seed)


if __name__ == "__main__":
    main()
