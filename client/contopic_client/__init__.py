"""The Python client of contopic. `Client` talks to a running service, and `start` runs one for you."""

from .client import Client
from .connection import Json
from .corpus import Corpus
from .embedded import start
from .errors import ContopicError, ContopicWarning, JobError, ServiceError, UnreachableError
from .model import Discovery, Model

__all__ = [
    "Client",
    "ContopicError",
    "ContopicWarning",
    "Corpus",
    "Discovery",
    "JobError",
    "Json",
    "Model",
    "ServiceError",
    "UnreachableError",
    "start",
]
