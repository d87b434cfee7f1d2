"""What the client raises and warns of. Each message names the cause and the remedy."""

import inspect
import warnings
from typing import Any


class ContopicError(Exception):
    """The base of the client's errors."""


class UnreachableError(ContopicError):
    """No contopic service answered, or the connection to it broke."""


class ServiceError(ContopicError):
    """The service refused a request. `problem` is its whole answer, with `status` and `detail`."""

    def __init__(self, problem: dict[str, Any]) -> None:
        super().__init__(problem)
        self.problem = problem
        self.status: int = problem["status"]
        self.detail: str = problem["detail"]

    def __str__(self) -> str:
        return self.detail


class JobError(ServiceError):
    """A job failed or was cancelled. Its `problem` also has the `job_id`."""


class ContopicWarning(UserWarning):
    """A doubt that the service has about a corpus or a model."""


def warn(message: str) -> None:
    """Give a warning that points at the caller's own line."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, ContopicWarning, stacklevel=level)
