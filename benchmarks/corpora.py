"""Reading a benchmark corpus: gzip JSON Lines with `id`, `text` and perhaps `label` and `split`."""

import gzip
import json
from pathlib import Path


def load(path: Path | str) -> list[dict]:
    """The corpus's rows, in order."""
    with gzip.open(path) as lines:
        return [json.loads(line) for line in lines]


def write_copies(rows: list[dict], copies: int, folder: Path) -> Path:
    """A JSON Lines file with the rows' texts, so many times over."""
    path, once = folder / "copies.jsonl", "".join(json.dumps({"text": row["text"]}) + "\n" for row in rows)
    with path.open("w") as file:
        file.writelines([once] * copies)
    return path
