"""A model-written staff survey on six subjects, and the same answers in several kinds of wrapping."""

import csv
from functools import cache
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def case():
    """Gives the columns of one of the files."""

    @cache
    def columns(name):
        with (Path(__file__).parent / "cases" / f"{name}.csv").open(newline="", encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        return {column: [row[column] for row in rows] for column in rows[0]}

    return columns
