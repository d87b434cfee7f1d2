"""The manual's examples of a regularizer and of a measure, as installed packages."""

import json
import re
import tomllib
from pathlib import Path

from tests.harness.service import ROOT, Json


def _last_blocks(page: str) -> dict[str, str]:
    """A page's last code block in each language."""
    return dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL))


def install_example(page: str, site: Path) -> None:
    """Put a page's Python block into this folder, with the entry point of its TOML block."""
    blocks = _last_blocks(page)
    [(group, entries)] = tomllib.loads(blocks["toml"])["project"]["entry-points"].items()
    [(name, target)] = entries.items()
    (site / f"{target.partition(':')[0]}.py").write_text(blocks["python"])
    (metadata := site / f"{name}-1.dist-info").mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(f"[{group}]\n{name} = {target}")


def example_request(page: str) -> Json:
    """How a request names that example."""
    return json.loads(_last_blocks(page)["json"])
