"""Finding encoders, by name for a new model and by id for a stored one."""

import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

from cachetools import LRUCache

from engine.encoder.encoder import FILES, Encoder, EncoderId
from engine.encoder.sources import allowed_source, fetch, is_folder
from engine.errors import InputError

ENCODERS_IN_MEMORY = 2


class EncoderStorage(Protocol):
    """Where encoders' files are kept for good."""

    def stored_digest(self, name: str) -> str | None: ...
    def read_encoder(self, digest: str, names: Iterable[str]) -> dict[str, bytes] | None: ...
    def keep_encoder(self, name: str, digest: str, files: Mapping[str, bytes]) -> None: ...


class EncoderShelf:
    """Looks in memory, then in the storage, and only then at the sources that the operator allows."""

    def __init__(self, storage: EncoderStorage, allowed: Callable[[], list[str]]) -> None:
        self._storage, self._allowed = storage, allowed
        self._loaded: LRUCache[str, Encoder] = LRUCache(ENCODERS_IN_MEMORY)
        self._lock = threading.Lock()

    def named(self, name: str) -> Encoder:
        """A folder is read each time, since the operator may have put new weights there."""
        source = allowed_source(name, self._allowed())
        digest = None if is_folder(source) else self._storage.stored_digest(source)
        return self.identified(EncoderId(source, digest)) if digest else self._fetch(source, name)

    def identified(self, id: EncoderId) -> Encoder:
        """The encoder with exactly these files."""
        with self._lock:
            if id.digest in self._loaded:
                return self._loaded[id.digest]
            if files := self._storage.read_encoder(id.digest, FILES):
                return self._loaded.setdefault(id.digest, Encoder(id, files))
        needed = f"The model needs the encoder {id.name[:200]}, which this installation has not stored."
        try:
            encoder = self._fetch(allowed_source(id.name, self._allowed()), id.name)
        except InputError as error:
            raise InputError(f"{needed} {error}") from error
        if encoder.id.digest != id.digest:
            raise InputError(
                f"{needed} The one here has other files: list a folder with the model's own instead."
            )
        return encoder

    def _fetch(self, source: str, name: str) -> Encoder:
        files = fetch(source)
        id = EncoderId.of(name if is_folder(source) else source, files)
        with self._lock:
            encoder = self._loaded[id.digest] = self._loaded.get(id.digest) or Encoder(id, files)
        self._storage.keep_encoder(*id, files)
        return encoder
