"""Pk and WindowDiff of our segments, beside TextTiling and sliding-window LDA, on Choi's texts.

python -m benchmarks.serving.segments CORPORA_FOLDER

All tools read the same words, train on the same texts, tune on a part of those, and are scored on others.
The texts are made of passages that recur, so every tool that trains has seen most of the scored passages.
"""

import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.corpora import load
from benchmarks.serving.tiling import Lda, Sentences, depths, text_tiling
from benchmarks.tables import show
from engine.tagging.segments import DEFAULT_PENALTY
from tests.harness.service import Api, running

TOPICS = 100
TRAINED, TUNED, SCORED = 400, 60, 200
PENALTIES = 3, 5, 7, 10, 14
WINDOWS = 2, 3, 4, 6, 9
DEPTHS = np.geomspace(0.02, 1.9, 40)

# For each text, whether it is cut at each gap between two sentences.
Cuts = list[np.ndarray]


def gaps(text: str) -> np.ndarray:
    """Where the second and later sentences start: each is a line."""
    return np.array([end.end() for end in re.finditer(r"\n(?=.)", text)])


def cuts_at(text: str, offsets: list[int]) -> np.ndarray:
    """A cut inside a sentence counts at the nearest gap."""
    places = gaps(text)
    return np.isin(np.arange(len(places)), [np.abs(places - offset).argmin() for offset in offsets])


def errors(rows: list[dict], found: Cuts) -> tuple[float, float]:
    """Mean Pk and WindowDiff: the share of windows, half a mean segment long, whose cuts are wrong.

    For Pk a window is wrong if only one of the two has a cut there; for WindowDiff if their numbers differ.
    """
    scores = []
    for row, cuts in zip(rows, found, strict=True):
        window = np.ones(max(round((len(cuts) + 1) / (row["cuts"].sum() + 1) / 2), 1))
        true, given = (np.convolve(each, window, "valid") for each in (row["cuts"], cuts))
        scores.append((np.mean((true > 0) != (given > 0)), np.mean(true != given)))
    return tuple(np.mean(scores, 0))


def sentences_of(api: Api, model: str, rows: list[dict]) -> list[Sentences]:
    """Each text's sentences, as the words that our model knows."""
    body = {"documents": [row["text"] for row in rows], "top": 1, "layout": "columns"}
    columns = [result["columns"] for result in api.json(f"{model}/tag", body)["results"]]
    return [
        [part.tolist() for part in np.split(each["word"], np.searchsorted(each["start"], gaps(row["text"])))]
        for row, each in zip(rows, columns, strict=True)
    ]


def our_cuts(api: Api, model: str, rows: list[dict], penalty: float) -> Cuts:
    body = {"documents": [row["text"] for row in rows], "penalty": penalty}
    starts = (
        [s["start"] for s in each["segments"][1:]] for each in api.json(f"{model}/segments", body)["results"]
    )
    return [cuts_at(row["text"], offsets) for row, offsets in zip(rows, starts, strict=True)]


def tune_peer(
    score: Callable, texts: list[Sentences], rows: list[dict]
) -> Iterator[tuple[float, int, float]]:
    """The summed errors of each window and least depth."""
    for window in WINDOWS:
        found = [depths(score(text, window)) for text in texts]
        yield from ((sum(errors(rows, [each > depth for each in found])), window, depth) for depth in DEPTHS)


def main(folder: Path) -> None:
    rows = [
        row | {"cuts": cuts_at(row["text"], row["boundaries"])} for row in load(folder / "segments.jsonl.gz")
    ]
    rows = [rows[number] for number in np.random.default_rng(0).permutation(len(rows))]
    trained, tuned, scored = rows[:TRAINED], rows[:TUNED], rows[-SCORED:]
    with running() as service:
        api = service.api
        model = f"/v1/models/{api.train(api.upload([row['text'] for row in trained]), topics=TOPICS)}"
        best = min(PENALTIES, key=lambda penalty: sum(errors(tuned, our_cuts(api, model, tuned, penalty))))
        table = [
            [name, f"penalty {penalty:g}", *errors(scored, our_cuts(api, model, scored, penalty))]
            for name, penalty in [("contopic", best), ("contopic, not tuned", DEFAULT_PENALTY)]
        ]
        seen, unseen = sentences_of(api, model, trained), sentences_of(api, model, scored)
    lda = Lda(seen, TOPICS)
    peers = {
        "TextTiling": text_tiling,
        "LDA, θ of each window": lda.window_thetas,
        "LDA, TopicTiling": lda.topic_tiling,
    }
    for name, score in peers.items():
        _, window, depth = min(tune_peer(score, seen[:TUNED], tuned))
        cuts = [depths(score(text, window)) > depth for text in unseen]
        table.append([name, f"window {window}, depth {depth:.2f}", *errors(scored, cuts)])
    header = "Tool", "Setting", "Pk", "WindowDiff"
    show("Segments: lower is better", [dict(zip(header, row, strict=True)) for row in table])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
