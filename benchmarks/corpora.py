"""Reading a benchmark corpus: gzip JSON Lines with `id`, `text` and perhaps `label` and `split`."""

import gzip
import json
from pathlib import Path


def load(path: Path | str) -> list[dict]:
    """The corpus's rows, in order."""
    with gzip.open(path) as lines:
        return [json.loads(line) for line in lines]
