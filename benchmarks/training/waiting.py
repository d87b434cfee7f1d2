"""How long a user waits for a finished model: for the fit alone, and from a raw file through HTTP."""

import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import mkdtemp

import pandas as pd

from benchmarks.corpora import load
from benchmarks.processes import apart
from benchmarks.tables import seconds, show
from benchmarks.training import ours
from benchmarks.training.peers import PEERS, tomotopy_model
from benchmarks.training.protocol import split, whole
from engine.corpus.arrays import Corpus
from engine.em import devices
from tests.harness.backends import until
from tests.harness.service import Api, running

RUNS = 3


def for_a_fit(folder: Path) -> None:
    """Each of our fits has a new process: the first finds the compilation cache empty, the others filled."""
    data, rows = split(folder / "20ng.jsonl.gz"), []
    for topics in 20, 100:
        given, cache = (data.train, len(data.words), topics), Path(mkdtemp(dir=".")).resolve()
        cold, *warm = (apart(fit_seconds, *given, cache) for _ in range(1 + RUNS))
        peers = {f"{name}, s": peer(*given, 0).seconds for name, peer in PEERS.items()}
        rows.append(
            {"Topics": topics, "Ours, cold, s": cold, "Ours, warm, s": median(warm), **peers}
            | {"Times the fastest": min(peers.values()) / median(warm)}
            | {"Times tomotopy": peers["tomotopy, s"] / median(warm)}
        )
    show("A finished default model", rows)


def fit_seconds(corpus: Corpus, words: int, topics: int, cache: Path) -> float:
    devices.configure(cache, training=True)
    return ours.contopic(corpus, words, topics, 0).seconds


def journey(api: Api, source: Path | list[str], **options: int | str) -> dict[str, float]:
    """The seconds of each stage from the upload to the first answer of `tag`."""
    began = time.perf_counter()
    corpus_id = api.upload(source)
    read = time.perf_counter()
    model = f"/v1/models/{api.train(corpus_id, **options)}"
    answering = seconds(lambda: api.json(f"{model}/tag", {"documents": ["The team won the game."]}))
    total = time.perf_counter() - began
    stages = api.json(model)["figures"]["seconds"]
    return {"upload and read": read - began, **stages, "first answer": answering, "all": total}


def through_http(folder: Path) -> None:
    """From words alone. The compilation cache starts empty, so the first job of each size compiles."""
    path = folder / "20ng.jsonl.gz"
    few = [row["text"] for row in load(folder / "bbc.jsonl.gz")[::11][:200]]
    with running(cache_dir=Path(mkdtemp(dir=".")).resolve()) as service:
        until(lambda: service.logged('"warm"'), 120)
        small = [journey(service.api, few, encoder="none") for _ in range(1 + RUNS)]
        large = [journey(service.api, path, topics=100, encoder="none") for _ in range(1 + RUNS)]
    importing = [sys.executable, "-c", "import jax"]
    rivals = {
        "200 documents, beside `import jax`": median(
            seconds(lambda: subprocess.run(importing, check=True)) for _ in range(1 + RUNS)
        ),
        "`20ng` at 100 topics, beside a tomotopy script": seconds(lambda: tomotopy_script(path)),
    }
    for (title, theirs), (first, *later) in zip(rivals.items(), (small, large), strict=True):
        runs = {"First job": first, "Later jobs": pd.DataFrame(later).median().to_dict()}
        rows = [{"Seconds": name, **run, "Theirs ÷ ours": theirs / run["all"]} for name, run in runs.items()]
        show(f"{title} ({theirs:.3g} s)", rows)


def tomotopy_script(path: Path) -> None:
    tomotopy_model(whole(path, min_df=5)[1], 100, 0).train(1000)
