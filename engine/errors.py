"""The engine's one error, and the wording of its messages."""

from collections.abc import Iterable


class InputError(ValueError):
    """The user's data or options are at fault; the message names the cause and the remedy."""


def check_version(what: str, found: object, newest: int) -> None:
    """Refuses a stored format that a later release wrote."""
    if found not in range(1, newest + 1):
        raise InputError(f"{what} has version {found!r:.20}. This contopic reads up to {newest}: upgrade it.")


def listed(names: Iterable[str], most: int) -> str:
    """The first of these names for a message, and how many more there are."""
    spelled = [*map(repr, names)]
    more = f" and {len(spelled) - most:,} more" if len(spelled) > most else ""
    return ", ".join(spelled[:most]) + more or "none"
