"""Whatever goes wrong in a command, as one line that names the cause and the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx
import typer

from cli.client.terminal import tell


class Failure(Exception):
    """Something that the user can put right."""


@contextmanager
def reported() -> Iterator[None]:
    """Turn a failure into its line and the exit status 1."""
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has had enough, as `head` does, and Typer ends quietly.
    except (Failure, httpx.HTTPError, httpx.InvalidURL, UnicodeError, OSError) as error:
        tell(f"Error: {_explain(error)}", "red")
        raise typer.Exit(1) from None


def _explain(error: Exception) -> str:
    match error:
        case httpx.InvalidURL() | httpx.UnsupportedProtocol():
            return "--url is not a web address. Give one such as http://127.0.0.1:8000."
        case httpx.ConnectError() | httpx.ConnectTimeout():
            remedy = "Start one with `contopic serve`, or name another with --url."
            return f"No service answers at {error.request.url.netloc.decode()} ({error}). {remedy}"
        case httpx.HTTPError():
            return f"The connection to the service broke ({error}). Try again."
        case UnicodeError():
            return "The input is not UTF-8 text. Save it as UTF-8."
        case OSError():
            return f"{error.filename or 'Input or output'}: {error.strerror}."
    return str(error)
