"""A client of the shared service, and a model of a DataFrame."""

import pandas as pd
import pytest
from contopic_client import Client

from tests.harness.service import ROOT


@pytest.fixture(scope="package")
def client(embedded):
    with Client(embedded.url) as client:
        yield client


@pytest.fixture(scope="package")
def reviews():
    """The example's reviews, shuffled, under an index of names."""
    frame = pd.read_csv(ROOT / "examples/hotel_reviews.csv", parse_dates=["date"]).sample(
        frac=1, random_state=0
    )
    return frame.set_axis(pd.Index([f"00{place}/é" for place in frame.index], name="booking"))


@pytest.fixture(scope="package")
def model(client, reviews):
    """Six topics of the reviews. Do not change or delete it."""
    return client.train(reviews, 6, encoder="none", name="reviews")


@pytest.fixture(scope="package")
def topic_of(model):
    """The index of the topic that some words belong to."""
    return lambda text: model.documents(text)["topic"].item()
