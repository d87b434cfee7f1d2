"""Stored models, as the engine takes them."""

from engine.model.topic_model import TopicModel
from store.folders import Folder
from store.models import ARRAYS
from store.tables.models import ModelRow


def load_model(row: ModelRow) -> TopicModel:
    """The model that this row has published."""
    return TopicModel.from_arrays(Folder(row.folder).read_arrays(ARRAYS))
