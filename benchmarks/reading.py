"""What reading costs: a million dated rows, and small files that ask for a great deal.

    python -m benchmarks.reading [--rows N]

Each file is read in a process of its own, under a cap on memory and time, and nothing is stored. Needs Linux.
"""

import argparse
import gzip
import json
import os
import random
import resource
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import openpyxl
import pyarrow as pa

from tests.readers.samples import as_parquet, pdf_of, saved, word, zipped

CAP_BYTES, CAP_SECONDS = 3 << 30, 90
DATES = ["%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %H:%M", "%Y/%m/%d %I:%M:%S %p GMT+8", "%a %b %d %H:%M:%S +0000 %Y"]
READ = """
import json, re, resource, sys
from pathlib import Path
from engine.errors import InputError
from engine.readers import files, read_files, read_options, read_report, upload_limits

report = read_report.ReadReport(read_options.ReadOptions(), upload_limits.UploadLimits())
count, dated, outcome = 0, 0, "read"
try:
    for document in read_files.read([files.File.at(Path(sys.argv[1]))], report):
        count, dated = count + 1, dated + bool(document.date)
except (InputError, MemoryError) as error:
    outcome = str(error)[:70] or "out of memory"
own = int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
peak = max(own, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
print(json.dumps([count, dated, peak >> 10, outcome]))
"""


def dated(format: str, rows: int) -> bytes:
    seconds = random.Random(0).sample(range(10 * 365 * 86400), rows)
    moments = (datetime(2015, 1, 1) + timedelta(seconds=second) for second in seconds)
    return "".join(["date;text\n", *(f"{moment:{format}};a few words\n" for moment in moments)]).encode()


def stray_cell(cell: str) -> bytes:
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"], book.active[cell] = "text", "a few words", "x"
    return saved(book)


def repeated(value: object, rows: int) -> bytes:
    column = pa.DictionaryArray.from_arrays(pa.repeat(0, rows), [value])
    return as_parquet(pa.table({"text": column}), compression="zstd", store_schema=False)


def packed(piece: bytes, times: int, start: bytes = b"", end: bytes = b"") -> bytes:
    packer = zlib.compressobj(wbits=31)
    return b"".join([*map(packer.compress, [start, *[piece] * times, end]), packer.flush()])


def twice_packed_pdf() -> bytes:
    packer = zlib.compressobj(1)
    stream = b"".join([*map(packer.compress, [b" " * (1 << 20)] * 900), packer.flush()])
    return pdf_of([zlib.compress(stream)], b"/FlateDecode/FlateDecode")


def understated_zip() -> bytes:
    content = bytearray(zipped({"a.txt": bytes(200 << 20)}, zipfile.ZIP_BZIP2))
    size = content.index(b"PK\1\2") + 24
    content[size : size + 4] = (1000).to_bytes(4, "little")
    return bytes(content)


def junk_dates() -> bytes:
    words = (
        format(number, "x").translate(str.maketrans("0123456789", "ghijklmnop")) for number in range(10**5)
    )
    return "".join(
        ["date;text\n", "2024-01-31;a b\n" * 100, *(f"3 x{word} 2024;a b\n" for word in words)]
    ).encode()


GREEDY: dict[str, Callable[[], bytes]] = {
    "own-keys.jsonl": lambda: "\n".join(
        json.dumps({"text": "a b", f"k{n}": 1}) for n in range(50_000)
    ).encode(),
    "long-name.json": lambda: json.dumps(
        [{"text": "a b", "k" * 10**6: dict.fromkeys(range(10**4))}]
    ).encode(),
    "empty-lists.json.gz": lambda: packed(b"[]," * 10**6, 30, b'[{"text": "a b", "x": [', b"[]]}]"),
    "commas.csv.gz": lambda: packed(b"," * 10**7 + b"\n", 50, b"id,text\n"),
    "one-row.csv.gz": lambda: packed(b'"ab\n",' * 10**6, 40, b"id,text\n"),
    "long-names.csv": lambda: (
        ",".join(["text", *(f"{n:x>110}" for n in range(1999))]) + ("\na b" + "," * 1999) * 9000
    ).encode(),
    "junk-dates.csv": junk_dates,
    "uci-count.zip": lambda: zipped({"docword": "1\n1\n1\n1 1 9000000\n", "vocab": "w" * 1000}),
    "uci-documents.zip": lambda: zipped({"docword": "19000000\n1\n1\n1 1 1\n", "vocab": "w"}),
    "counts.vw": lambda: b"".join(b"d%d a:9000000\n" % n for n in range(100)),
    "Z1048576.xlsx": partial(stray_cell, "Z1048576"),
    "C1048576.xlsx": partial(stray_cell, "C1048576"),
    "rows.parquet": partial(repeated, "a b " * 25, 15_000_000),
    "cells.parquet": partial(repeated, "a b " * 10**6, 2000),
    "twice-packed.pdf": twice_packed_pdf,
    "one-page-often.pdf": lambda: pdf_of([zlib.compress(b"q Q " * 10**6)], repeat=5000),
    "paragraphs.docx": lambda: word("<w:p/>" * 30_000_000),
    "one-record.ris.gz": lambda: gzip.compress(b"TY  - JOUR\nAB  - a\n" + b"a\n" * 11_000_000),
    "understated.zip": understated_zip,
}


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_SECONDS, CAP_SECONDS))


def measure(path: Path) -> list:
    before = os.times()
    run = subprocess.run([sys.executable, "-c", READ, path], preexec_fn=cap, capture_output=True)
    after = os.times()
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    found = json.loads(run.stdout) if run.returncode == 0 else ["", "", "", f"died with {run.returncode}"]
    return [f"{path.stat().st_size:,}", f"{seconds:.1f}", *found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--only", nargs="+", default=[""], help="parts of the files' names")
    arguments = parser.parse_args()
    files = {
        f"dates-{n}.csv": partial(dated, format, arguments.rows) for n, format in enumerate(DATES)
    } | GREEDY
    print("| file | bytes | CPU seconds | documents | dated | peak MiB | outcome |\n" + "|---" * 7 + "|")
    with TemporaryDirectory() as folder:
        for name, make in files.items():
            if any(part in name for part in arguments.only):
                (path := Path(folder, name)).write_bytes(make())
                print("|", " | ".join(map(str, [name, *measure(path)])), "|", flush=True)


if __name__ == "__main__":
    main()
