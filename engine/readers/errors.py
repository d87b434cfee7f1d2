"""The error that another read option may cure."""

from collections.abc import Iterable

from engine.errors import InputError


class OptionError(InputError):
    """`cause` speaks of the file alone; `candidates` has the options that may help, and their values."""

    def __init__(self, cause: str, remedy: str, **candidates: Iterable[str]) -> None:
        super().__init__(f"{cause} {remedy}")
        self.cause = cause
        self.candidates = {option: [*values] for option, values in candidates.items()}
