"""A command's use of a service. Whatever goes wrong ends it with one line, and the exit status 1."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from cli.commands.terminal import tell
from client.contopic_client import Client, ContopicError, ContopicWarning
from client.contopic_client.embedded import EmbeddedClient


@contextmanager
def connect(url: str | None, key: str | None) -> Iterator[Client]:
    """A client of the service at this address or, with none, of a temporary one."""
    warnings.simplefilter("ignore", ContopicWarning)  # The commands print them.
    with (
        _reported(),
        EmbeddedClient(frames=False) if url is None else Client(url, key, frames=False) as client,
    ):
        yield client


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has had enough, as `head` does, and Typer ends quietly.
    except (ContopicError, KeyboardInterrupt, UnicodeError, OSError) as error:
        tell(f"Error: {_explain(error)}", "red")
        raise typer.Exit(1) from None


def _explain(error: BaseException) -> str:
    match error:
        case UnicodeError():
            return "The input is not UTF-8 text. Save it as UTF-8."
        case OSError():
            return f"{error.filename or 'Input or output'}: {error.strerror}."
    return str(error) or "Interrupted."
