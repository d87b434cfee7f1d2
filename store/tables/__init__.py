"""The schema. "Model" always means a topic model, so these classes are rows."""

from store.tables import corpora, folders, jobs, models, webhooks
from store.tables.base import Row

__all__ = ["Row", "corpora", "folders", "jobs", "models", "webhooks"]
