"""The real English encoders, loaded once."""

import pytest

from engine.encoder.encoder import Encoder
from engine.encoder.sources import ENGLISH, open_source
from engine.sentiment.vector_source import ENGLISH_SENTIMENT


@pytest.fixture(scope="package")
def english():
    return Encoder(open_source(ENGLISH))


@pytest.fixture(scope="package")
def second():
    return Encoder(open_source(ENGLISH_SENTIMENT))
