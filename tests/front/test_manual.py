"""The commands of the README's first screen and of the tutorial, as a reader would type them."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.harness.service import ROOT

# The test's own service and environment stand for these.
SET_UP = ("make ", "contopic serve")


@pytest.fixture
def follow(embedded, tmp_path, require):
    """Runs the shell blocks of a page in one shell, and gives each block's output."""
    require(shutil.which("curl"), "curl")
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/activate").write_text(f'contopic() {{ "{sys.executable}" -m cli "$@"; }}')
    (tmp_path / "cli").symlink_to(ROOT / "cli")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    environment = embedded.environment | {
        "CONTOPIC_URL": embedded.url,
        "PYTHONPATH": str(ROOT),
        "no_proxy": "*",
    }

    def run(page):
        lines = "echo @@@\n".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines()
        script = "\n".join(line for line in lines if not line.startswith(SET_UP))
        command = ["bash", "-euo", "pipefail", "-c", script.replace("http://127.0.0.1:8000", embedded.url)]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert '"detail"' not in done.stdout
        return done.stdout.split("@@@\n")

    return run


def test_the_readme_gets_to_what_to_fix_first(follow):
    first_screen = (ROOT / "README.md").read_text().partition("\n## ")[0]
    output = follow(first_screen)[-1]
    assert "delivery" in output.partition("For example")[2].splitlines()[1]
    praise, complaint = json.loads(output.splitlines()[-1])["results"][0]["mentions"]
    assert praise["topic"] != complaint["topic"]
    assert praise["sentiment"] > 0 > complaint["sentiment"]
    targets = re.findall(r"^make (\w+)", first_screen, re.MULTILINE)
    assert targets
    for target in targets:
        subprocess.run(["make", "--dry-run", target], cwd=ROOT, capture_output=True, check=True)


def test_the_tutorial_runs_from_a_file_to_next_weeks_new_subject(follow, tmp_path):
    outputs = follow((ROOT / "docs/tutorial.md").read_text())
    assert "checkout" in "".join(outputs).partition("Theme")[2].splitlines()[1]
    assert "To fix first" in (tmp_path / "report.html").read_text()
    assert len((tmp_path / "all.jsonl").read_text().splitlines()) == 670
    tagged = [json.loads(line) for line in (tmp_path / "tags.jsonl").read_text().splitlines()]
    senses = [token for result in tagged for token in result["tokens"] if token["word"] == "support"]
    assert len({token["topics"][0]["topic"] for token in senses}) == 2
    assert json.loads(outputs[-1].splitlines()[-1])["items"][0]["complaint"]


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_to_files_and_headings_that_exist(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
