"""A corpus of a billion tokens, from the upload to an answer, and the memory of the whole service meanwhile.

python -m benchmarks.billion 20ng.jsonl.gz [--tokens 1.02e9] [--topics 20]

The corpus repeats the given one's words, less stop words. In each copy the rare words give way to made-up
ones from a Zipf tail without end, so the vocabulary grows by Heaps' law. It needs Linux and 50 GB of disk.
"""

import argparse
import re
import shutil
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
from isal import igzip

from benchmarks.corpora import load
from engine.text.languages import stop_lists
from tests.harness.service import Service, running

RARE_COUNT = 3
# p(rank) ∝ rank^−ZIPF from FIRST_RANK on, so the distinct words grow as tokens^(1/ZIPF).
ZIPF, FIRST_RANK, LETTERS = 1.6, 100_000, 7


def write_corpus(source: Path, tokens: int, path: Path) -> int:
    """Writes at least so many tokens besides the made-up ones, and gives the number of distinct words."""
    stop_words, random = set(stop_lists.stop_words("en")), np.random.default_rng(0)
    texts = (re.findall("[a-z]{3,20}", row["text"].lower()) for row in load(source))
    documents = pa.array([[word for word in text if word not in stop_words] for text in texts])
    encoded = documents.flatten().dictionary_encode()
    words, ids = encoded.dictionary, encoded.indices.to_numpy().copy()
    rare = np.flatnonzero(np.bincount(ids)[ids] <= RARE_COUNT)
    common_words, all_ranks = len(np.unique(np.delete(ids, rare))), []
    ids[rare] = len(words) + np.arange(len(rare))
    with igzip.open(path, "wb", compresslevel=1) as file:
        for _ in range(-(-tokens // (len(ids) - len(rare)))):
            ranks = (FIRST_RANK * (1 + random.pareto(ZIPF - 1, len(rare))) % 26**LETTERS).astype(np.int64)
            all_ranks.append(np.unique(ranks))
            spelled = pa.concat_arrays([words, made_up(ranks)]).take(ids)
            joined = pc.binary_join(pa.ListArray.from_arrays(documents.offsets, spelled), " ")
            file.write("".join(f'{{"text": "{text}"}}\n' for text in joined.to_pylist()).encode())
    return common_words + len(np.unique(np.concatenate(all_ranks)))


def made_up(ranks: np.ndarray) -> pa.Array:
    letters = (ranks[:, None] // 26 ** np.arange(LETTERS) % 26 + ord("a")).astype(np.uint8)
    return pa.array(letters.view(f"S{LETTERS}").ravel()).cast(pa.string())


class Peaks(threading.Thread):
    """Five times a second: the resident memory of the service's processes, and the disk in use."""

    def __init__(self, service: Service) -> None:
        super().__init__(daemon=True)
        self.service, self.disk_before = service, shutil.disk_usage(service.folder).used
        self.largest = self.together = self.disk = 0

    def run(self) -> None:
        server = psutil.Process(self.service.server.pid)
        while self.service.server.poll() is None:
            processes = [each.as_dict(["memory_info"]) for each in [server, *server.children(recursive=True)]]
            sizes = [each["memory_info"].rss for each in processes if each["memory_info"]]
            self.largest, self.together = max([self.largest, *sizes]), max(self.together, sum(sizes))
            self.disk = max(self.disk, shutil.disk_usage(self.service.folder).used - self.disk_before)
            time.sleep(0.2)

    def __str__(self) -> str:
        figures = self.largest / 1e9, self.together / 1e9, self.disk / 1e9
        return "the largest process {:.2f} GB, all together {:.2f} GB, disk {:.0f} GB".format(*figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--tokens", type=float, default=1.02e9, help="before the vocabulary leaves a few out")
    parser.add_argument("--topics", type=int, default=20)
    given = parser.parse_args()
    with running(api_processes="") as service:
        path, api = service.folder / "corpus.jsonl.gz", service.api
        distinct = write_corpus(given.corpus, int(given.tokens), path)
        print(f"{distinct:,} distinct words in {path.stat().st_size / 1e9:.1f} GB of gzip", flush=True)
        (peaks := Peaks(service)).start()
        began = time.monotonic()
        with path.open("rb") as file:
            accepted = api.post("/v1/corpora", params={"filename": path.name}, content=file).json()
        path.unlink()
        corpus_id = api.finish(accepted, seconds=24 * 3600)
        print(f"Read after {time.monotonic() - began:.0f} s; {peaks}", flush=True)
        options = {"topics": given.topics, "encoder": "none"}
        accepted = api.json("/v1/models", {"corpus_id": corpus_id, **options})
        model = f"/v1/models/{api.finish(accepted, seconds=24 * 3600)}"
        answer = api.json(f"{model}/theta", {"documents": ["The shuttle reached its orbit round the moon."]})
        topics = api.json(f"{model}/topics")["items"]
        print(f"Answered after {time.monotonic() - began:.0f} s; {peaks}")
        print(api.json(model)["figures"], answer, [topic["label"] for topic in topics], sep="\n")


if __name__ == "__main__":
    main()
