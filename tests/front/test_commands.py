"""The command line, against a real service."""

import csv
import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import pyarrow.parquet as pq
import pytest

from tests.harness.backends import refusing_port
from tests.harness.service import ROOT, SAMPLE

LOAN, RIVER = (
    "The bank raised the interest rate on my loan.",
    "We fished for trout from the bank of the river.",
)


def test_help_imports_neither_jax_nor_the_service():
    command = [sys.executable, "-X", "importtime", "-m", "cli", "--help"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"jax", "numpy", "fastapi", "sqlalchemy", "pandas"}
    assert all(
        name in done.stdout for name in ("report", "train", "topics", "tag", "export", "jobs", "cancel")
    )


def test_train_prints_the_topics_of_what_becomes_the_default_model(contopic, keyed):
    choices = "--read", "date_column=none", "--options", '{"seed": 3}', "--encoder", "none"
    output, messages = contopic("train", SAMPLE, "--topics", 6, "--alias", "news", *choices)
    model = keyed.api.json("/v1/models/news")
    assert "Read 132 documents (format=csv, text_column=text, id_column=id)" in messages
    assert f"{keyed.url}/#/models/{model['id']}" in messages
    assert model["options"]["seed"] == 3
    assert f"Verdict: {model['verdict']['level']}. {model['verdict']['summary']}" in messages
    assert model["verdict"]["next_step"] in messages
    assert "6 topics, from words alone. Documents that fit no topic: " in messages
    assert sorted(line.split()[0] for line in output.splitlines()[1:]) == list("012345")
    assert "loan" in output
    assert contopic("topics")[0] == output
    assert re.search(f"{model['job_id']} .* train +succeeded +{model['id']}", contopic("jobs")[0])


def test_tag_in_a_pipe_gives_a_json_line_for_each_line(contopic, sample_model):
    lines = [f"\ufeff{LOAN}", RIVER, ""] + [LOAN] * 300
    output, _ = contopic("tag", "-m", sample_model["id"], given="\r\n".join(lines))
    results = [json.loads(line) for line in output.splitlines()]
    assert [result["id"] for result in results] == list(range(1, 304))
    loan, river = (next(t for t in result["tokens"] if t["word"] == "bank") for result in results[:2])
    assert LOAN[loan["start"] : loan["end"]] == "bank"
    assert loan["topics"][0]["topic"] != river["topics"][0]["topic"]
    assert results[2]["theta"] is None


def test_tag_in_a_terminal_colours_words_and_obeys_nothing_in_them(start, sample_model, tmp_path):
    (tmp_path / "note.txt").write_text(f"{LOAN} \x1b]0;title\x07 [red]:smile:[/]")
    screen, terminal = pty.openpty()
    process = start("tag", "-m", sample_model["id"], "--file", "note.txt", "我们", stdout=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError), os.fdopen(screen, "rb", 0) as reader:  # A closed terminal raises at its end.
        while piece := reader.read(4096):
            shown += piece
    assert process.communicate()[1] == ""
    assert re.search(rb"\x1b\[1;[\d;]+mloan\x1b\[0m", shown)
    assert b"\x1b]" not in shown
    assert b"This text fits no topic" in shown
    assert b"[red]:smile:[/]" in re.sub(rb"\x1b\[[\d;]*m", b"", shown)


def test_export_goes_to_a_file_or_to_standard_output(contopic, sample_model, tmp_path):
    contopic("export", "phi", "Phi.PARQUET", "-m", sample_model["id"])
    assert pq.read_table(tmp_path / "Phi.PARQUET").num_rows == sample_model["figures"]["words"]
    assert [path.name for path in tmp_path.iterdir()] == ["Phi.PARQUET"]
    rows = list(csv.DictReader(contopic("export", "theta", "-m", sample_model["id"])[0].splitlines()))
    assert len(rows) == 132
    assert rows[0]["section"] == "money"


def test_impact_prints_where_topics_are_over_represented(contopic, sample_model):
    rows = contopic("impact", "section", "-m", sample_model["id"])[0].splitlines()
    above = [row for row in rows if row.rstrip().endswith("above")]
    assert len(above) == 6
    assert any(re.search(r" money +\d+\.\d% +16\.7% ", row) for row in above)


def test_report_refuses_a_misspelt_field_before_it_trains(contopic, keyed):
    messages = contopic("report", SAMPLE, "--field", "sektion", status=1)[1]
    assert "no column 'sektion' to report on. Use one of 'date', 'section'." in messages
    assert keyed.api.json("/v1/jobs", limit=1)["items"][0]["kind"] == "read"


def test_report_needs_no_service_and_leaves_only_its_page(keyed, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    environment = keyed.environment | {"PYTHONPATH": str(ROOT), "TMPDIR": str(scratch)}
    arguments = [
        "report",
        ROOT / "examples/hotel_reviews.csv",
        "-t",
        "6",
        "--encoder=none",
        "--field",
        "rating",
    ]
    command, jobs = [sys.executable, "-m", "cli", *arguments], keyed.api.json("/v1/jobs")
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "Saved hotel_reviews-report.html" in done.stderr
    assert all(word in (tmp_path / "hotel_reviews-report.html").read_text() for word in ("wifi", "rating"))
    assert list(scratch.iterdir()) == []
    assert keyed.api.json("/v1/jobs") == jobs


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["jobs", "--url", f"127.0.0.1:{refusing_port()}"], "Start one with `contopic serve`"),
        (["jobs", "--key", "wrong"], "CONTOPIC_KEY"),
        (["topics", "-m", "absent"], "absent"),
        (["train", "absent.csv"], "absent.csv: No such file"),
        (["train", SAMPLE, "--options", "[1]"], "--options is not a JSON object"),
        (["train", SAMPLE, "--read", "text_column=body"], "body"),
        (["export", "theta", "theta.txt"], ".csv or .parquet or .xlsx"),
        (["report", SAMPLE, "-o", "absent/report.html"], "no folder absent"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
@pytest.mark.usefixtures("sample_model")
def test_an_error_is_one_line_that_names_its_cause(contopic, arguments, cause):
    output, messages = contopic(*arguments, status=1)
    [line] = messages.splitlines()
    assert cause in line
    assert output == ""
