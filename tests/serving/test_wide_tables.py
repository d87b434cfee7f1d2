"""Tables with many columns, and records that each have keys of their own."""

import csv
import io
import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import psutil
import pytest
from pyarrow import parquet

TEXTS = "my cat and my dog have fur", "the loan rate and the debt"


@dataclass
class Growth:
    """How far the API's resident memory rose."""

    megabytes: float = 0


@contextmanager
def memory_growth(service):
    """Watches the API's process during the block."""
    process, done, growth = psutil.Process(service.server.pid), threading.Event(), Growth()
    before = process.memory_info().rss

    def watch():
        while not done.wait(0.01):
            growth.megabytes = max(growth.megabytes, (process.memory_info().rss - before) / 1e6)

    threading.Thread(target=watch).start()
    try:
        yield growth
    finally:
        done.set()


def write_survey(folder, rows, questions=1000):
    """A CSV file with a text, and answers from 1 to 5 to each question."""
    file, answers = (
        folder / "survey.csv",
        np.random.default_rng(0).integers(1, 6, (rows, questions), np.uint8),
    )
    with file.open("w") as lines:
        print("text", *(f"q{number}" for number in range(questions)), sep=",", file=lines)
        for number, row in enumerate(answers):
            print(TEXTS[number % 2], ",".join(map(str, row.tolist())), sep=",", file=lines)
    return file


@pytest.fixture(scope="module")
def tag(embedded, pets_and_finance):
    """Tags a corpus, and gives the model's path."""
    api = embedded.api
    path = f"/v1/models/{api.train(api.upload(pets_and_finance), topics=2, passes=1)}"

    def tagged(corpus_id):
        api.finish(api.json(f"{path}/taggings", {"corpus_id": corpus_id}))
        return path

    return tagged


def test_a_wide_table_is_read_a_bounded_part_at_a_time(embedded, tag, tmp_path):
    """Held whole, its cells take 280 MB."""
    api, file = embedded.api, write_survey(tmp_path, rows=3000)
    query = {"corpus_id": api.upload(file)}
    model = tag(query["corpus_id"])
    with memory_growth(embedded) as growth:
        shares = api.json(f"{model}/shares", field="q1", **query)
        export = api.get(f"{model}/exports/theta", params=query | {"format": "parquet"}).content
    assert growth.megabytes < 200
    answers = [row["q1"] for row in csv.DictReader(io.StringIO(file.read_text()))]
    assert [item["documents"] for item in shares["items"]] == [answers.count(value) for value in "12345"]
    assert parquet.read_table(io.BytesIO(export), columns=["q1"])["q1"].to_pylist() == answers


def test_keys_that_records_do_not_share_go_into_one_column(embedded, tag):
    api = embedded.api
    query = {"corpus_id": api.upload(["cat dog"] * 2500)}
    # Release 0.1.0 stored such records; they are refused now.
    embedded.sql(
        "UPDATE documents SET meta = json_object('shop', 'a', 'key' || position, position) "
        "WHERE folder = (SELECT folder FROM corpora WHERE id = :corpus_id)",
        **query,
    )
    model = tag(query["corpus_id"])
    export = api.get(f"{model}/exports/theta", params=query | {"format": "parquet"}).content
    table = parquet.read_table(io.BytesIO(export))
    assert table.column_names[:5] == ["id", "text", "shop", "other_fields", "top_topic"]
    assert [*map(json.loads, table["other_fields"].to_pylist())] == [{f"key{n}": n} for n in range(2500)]
    assert len(api.json(f"{model}/documents", meta="key2400=2400", **query)["items"]) == 1
