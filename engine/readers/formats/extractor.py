"""A child process that opens binary files, within limits on its memory and time.

A few hundred bytes of a workbook, a PDF or a Parquet file can ask a library for gigabytes, and nothing in the
file says so beforehand. Here they end only the child, and the user is told which file it was.
"""

import os
import pickle
import resource
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from errno import ENOSPC
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from engine.errors import InputError
from engine.readers.upload_limits import UploadLimits

if TYPE_CHECKING:
    from engine.readers.files import File

# Thread pools and allocators that reserve memory ahead would use the limit up.
_FRUGAL = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}


class Unreadable(InputError):
    """A library refused the file, for the reason in the message."""


class Extractor(ExitStack):
    """One child serves a whole upload. It starts at first use, and ends with the `with` block."""

    def __init__(self, limits: UploadLimits) -> None:
        super().__init__()
        self._limits = limits
        self._results: dict[File, Path] = {}

    def extract(self, function: Callable[..., Iterable], file: "File", *arguments: Any) -> Iterator[Any]:
        """What `function(path, *arguments)` yields. It runs once for a file, and its result waits on disk."""
        if file not in self._results:
            result = self._folder / str(len(self._results))
            self._run(function, file, arguments, result)
            self._results[file] = result
        return _load(self._results[file])

    def extract_or_refuse(
        self, function: Callable[..., Iterable], file: "File", *arguments: Any
    ) -> Iterator[Any]:
        """The same, with an error that names the file if it is unreadable."""
        try:
            return self.extract(function, file, *arguments)
        except Unreadable as error:
            raise InputError(f"{file} can't be read ({error}). Export it again.") from error

    def _run(self, function: Callable, file: "File", arguments: tuple, result: Path) -> None:
        memory = self._limits.memory_for(file.size)
        request = function, (self._on_disk(file), *arguments), result, memory, self._limits.opening_seconds
        assert self._child.stdin and self._child.stdout  # noqa: PT018
        try:
            self._child.stdin.write(pickle.dumps(request))
            error = pickle.load(self._child.stdout)
        except (EOFError, BrokenPipeError):
            error = MemoryError()
            if self._child.wait() == -signal.SIGXCPU:
                error = self._limits.exceeded("opening_seconds", file)
        if isinstance(error, MemoryError):
            raise InputError(
                f"{file} can't be opened within the limit of {memory >> 20:,} MiB of memory for its size. In "
                "a workbook, delete stray cells far below or beside the table. Or save it as CSV or text."
            )
        if error:
            raise error

    def _on_disk(self, file: "File") -> Path:
        if file.path:
            return file.path
        with file.open() as stream, (self._folder / "source").open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        return self._folder / "source"

    @cached_property
    def _folder(self) -> Path:
        return Path(self.enter_context(TemporaryDirectory(prefix="contopic-")))

    @cached_property
    def _child(self) -> subprocess.Popen[bytes]:
        child = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as extractor; extractor.serve()"],
            env=os.environ | _FRUGAL | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
        self.enter_context(child)
        self.callback(child.kill)
        return child


def _load(result: Path) -> Iterator[Any]:
    with result.open("rb") as stream:
        while stream.peek(1):
            yield pickle.load(stream)


def serve() -> None:
    """The child's main loop. It answers each request with None, or with the error that it met."""
    _limit(resource.RLIMIT_CORE, 0)
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, arguments, result, memory, seconds = pickle.load(sys.stdin.buffer)
        _limit(resource.RLIMIT_DATA, memory)
        _limit(resource.RLIMIT_CPU, seconds)
        answers.write(pickle.dumps(_attempt(function, arguments, result)))


def _attempt(function: Callable, arguments: tuple, result: Path) -> BaseException | None:
    try:
        with result.open("wb") as stream:
            for item in function(*arguments):
                pickle.dump(item, stream)
    except MemoryError:
        return MemoryError()
    except (
        BaseException
    ) as error:  # Libraries in Rust report a damaged file by a panic, which is no Exception.
        is_our_fault = isinstance(error, ImportError) or (type(error) is OSError and error.errno == ENOSPC)
        return error if is_our_fault else Unreadable(str(error)[:200].rstrip("."))
    return None


def _limit(kind: int, amount: int) -> None:
    # A lower hard limit stays, and macOS has no limit on memory.
    with suppress(ValueError, OSError):
        resource.setrlimit(kind, (amount, resource.getrlimit(kind)[1]))
