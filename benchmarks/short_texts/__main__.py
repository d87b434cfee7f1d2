"""python -m benchmarks.short_texts CORPORA_FOLDER PART [CORPUS ...]"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from benchmarks.short_texts import quality
from benchmarks.short_texts.data import LONG, SHORT
from benchmarks.tables import show

parser = argparse.ArgumentParser()
parser.add_argument("folder", type=Path)
parser.add_argument("part", choices=["nmi", "predicted", "tokens", "fit", "speed"])
parser.add_argument("corpora", nargs="*")
parser.add_argument("--jobs", type=int, default=1, help="How many corpora are worked on at once.")

if __name__ == "__main__":
    asked = parser.parse_args()
    names = asked.corpora or (SHORT + LONG if asked.part == "nmi" else SHORT)
    if asked.part == "speed":
        from benchmarks.short_texts.over_http import speed

        show(asked.part, speed(asked.folder, names))
    else:
        with ProcessPoolExecutor(asked.jobs, get_context("spawn")) as pool:
            show(asked.part, pool.map(partial(getattr(quality, asked.part), asked.folder), names))
