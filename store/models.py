"""Finding a model by its id or by an alias."""

from sqlalchemy.orm import Session

from store.products import find
from store.tables.models import ModelRow
from store.tables.taggings import AliasRow

# The file of a model's folder that holds its arrays.
ARRAYS = "model"


def find_model(session: Session, name: str) -> ModelRow:
    """The model that an id or an alias stands for, in any status."""
    alias = session.get(AliasRow, name) if name.isprintable() and not name.startswith("model_") else None
    return find(session, ModelRow, alias.model_id if alias else name)
