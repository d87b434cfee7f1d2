"""The engine's one error."""


class InputError(ValueError):
    """The user's data or options are at fault; the message names the cause and the remedy."""
