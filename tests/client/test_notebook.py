"""The example notebook, in a real kernel, with the service that it starts itself."""

import os
import shutil
import subprocess
import sys

import nbformat
from nbclient import NotebookClient

from tests.harness.backends import until
from tests.harness.service import ROOT

CHECKS = """
import httpx
assert contopic_client.start() is client
assert httpx.get(f"{client.url}/v1/models", timeout=120, trust_env=False).status_code == 401
"""


def test_the_example_runs_and_its_service_ends_with_a_killed_kernel(tmp_path):
    folder, scratch = shutil.copytree(ROOT / "examples", tmp_path / "examples"), tmp_path / "scratch"
    scratch.mkdir()
    (folder / "app.py").write_text("raise SystemExit('The service took this for its own.')")
    notebook = nbformat.read(folder / "reviews.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(CHECKS))
    environment = os.environ | {
        "PYTHONPATH": f"{ROOT}:{ROOT / 'client'}",
        "PYTHONDONTWRITEBYTECODE": "",
        "TMPDIR": str(scratch),
        "IPYTHONDIR": str(tmp_path / "ipython"),
        "CONTOPIC_ENCODERS": "none",
        "CONTOPIC_WARM_UP": "false",
        "CONTOPIC_DATABASE_URL": "of another installation",
    }
    runner = NotebookClient(notebook, shutdown_kernel="immediate")
    with runner.setup_kernel(cwd=folder, env=environment):
        for place, cell in enumerate(notebook.cells):
            runner.execute_cell(cell, place)
        [database] = scratch.glob("contopic-*/contopic.db")
    until(lambda: not database.parent.exists())

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert all(text in shown for text in ("<b>Hotel reviews</b>", "below", "This text fits no topic"))
    assert any("░" in output.get("text", "") for output in outputs)
    assert "breakfast" in (folder / "hotel-report.html").read_text()


def test_a_service_whose_parent_is_gone_before_it_answers_ends_and_leaves_nothing(tmp_path):
    environment = os.environ | {
        "PYTHONPATH": str(ROOT),
        "PYTHONDONTWRITEBYTECODE": "",
        "TMPDIR": str(tmp_path),
        "CONTOPIC_WARM_UP": "false",
    }
    command = [sys.executable, "-m", "cli", "embedded"]
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as service:
        service.stdout.close()
        until(lambda: any(tmp_path.iterdir()))
    assert list(tmp_path.iterdir()) == []
