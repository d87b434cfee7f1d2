"""The schema. "Model" always means a topic model, so these classes are rows."""

from store.tables import corpora, evaluations, folders, jobs, models, taggings
from store.tables.base import Row

__all__ = ["Row", "corpora", "evaluations", "folders", "jobs", "models", "taggings"]
