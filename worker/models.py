"""Stored models and encoders, as the engine takes them."""

from engine.encoder.shelf import EncoderShelf
from engine.model.topic_model import TopicModel
from store import encoders
from store.folders import Folder
from store.models import ARRAYS
from store.settings import settings
from store.tables.models import ModelRow

shelf = EncoderShelf(encoders, lambda: settings().encoders)


def load_model(row: ModelRow) -> TopicModel:
    """The model that this row has published."""
    return TopicModel.from_arrays(Folder(row.folder).read_arrays(ARRAYS), shelf.identified)
