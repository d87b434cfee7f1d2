"""Editing and descent, measured through HTTP on labelled corpora.

python -m benchmarks.editing CORPORA_FOLDER [edits] [months] [repeats] [themes]
"""

import sys
from pathlib import Path

from benchmarks.editing import edits, months, repeats, themes
from benchmarks.tables import show
from tests.harness.service import running

PARTS = {"edits": edits, "months": months, "repeats": repeats, "themes": themes}

with running() as service:
    for name in sys.argv[2:] or PARTS:
        show(name.capitalize(), PARTS[name].measure(service, Path(sys.argv[1])))
