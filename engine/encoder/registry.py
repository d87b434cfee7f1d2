"""Finding encoders, by name for a new model and by id for a stored one."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Protocol

from cachetools import LRUCache

from engine.encoder.encoder import DIGEST_PREFIX, Encoder, EncoderId
from engine.encoder.encoder_files import EncoderFiles, ReadFile
from engine.encoder.sources import (
    ENGLISH,
    MEAN_POOLED_COMMITS,
    MULTILINGUAL,
    allowed_source,
    is_folder,
    open_source,
)
from engine.errors import InputError

ENCODERS_IN_MEMORY = 3
# The name of a stored file that holds the hub commit of the others.
COMMIT_FILE = "commit"
# 0.2.0 identified an encoder by the bytes of its files, and recorded no commit. For the default encoders this
# supplies the rest, so that its model files can be imported whatever happens to those bytes.
DEFAULTS_BY_BYTE_DIGEST = {
    "ad404e0d5b244ee2e391705619f5989deee738e156a5a2528f51f079585a0559": EncoderId(
        ENGLISH,
        "v281afc32d0f82cfe1858f8d2d58456c6c3702b46d046b5b900b60aebdebc1e287",
        MEAN_POOLED_COMMITS[ENGLISH],
    ),
    "b5db46d2bdeadc4a661c769ab90fe1576d96e65f43f1e250eadacd27118c2f08": EncoderId(
        MULTILINGUAL,
        "v28ac8545675cb049e88e5cc249ab853bf75d9c6705aa9a0644bef140174407469",
        MEAN_POOLED_COMMITS[MULTILINGUAL],
    ),
}


class EncoderStorage(Protocol):
    """Where encoders' files are kept for good, each encoder under its digest."""

    def stored_digests(self, name: str | None = None) -> list[str]: ...
    def open_encoder(self, digest: str) -> ReadFile | None: ...
    def keep_encoder(self, name: str, digest: str, files: Mapping[str, bytes]) -> None: ...


class EncoderRegistry:
    """Looks in memory, then in the storage, and only then at the sources that the operator allows."""

    def __init__(self, storage: EncoderStorage, allowed: Callable[[], list[str]]) -> None:
        self._storage, self._allowed = storage, allowed
        self._loaded: LRUCache[str, Encoder] = LRUCache(ENCODERS_IN_MEMORY)
        self._ids_by_byte_digest = dict(DEFAULTS_BY_BYTE_DIGEST)
        self._lock = threading.Lock()

    def named(self, name: str) -> Encoder:
        """A folder is read each time, since the operator may have put new weights there."""
        source = allowed_source(name, self._allowed())
        if is_folder(source):
            files = open_source(source)
            return self._keep(name, Encoder(files), files).known_as(name)
        for digest in self._storage.stored_digests(source):
            # 0.2.0 did not store an encoder's pipeline, which only the default ones are known to do without.
            is_whole = not _is_byte_digest(digest) or source in MEAN_POOLED_COMMITS
            if is_whole and (encoder := self._load(source, digest)):
                return encoder.known_as(source)
        files = open_source(source)
        return self._keep(source, Encoder(files), files).known_as(source, files.commit)

    def identified(self, id: EncoderId) -> Encoder:
        """The encoder that computes what a model's did."""
        encoder = self._load(id.name, id.digest)
        if encoder is None:
            wanted = self._ids_by_byte_digest.get(id.digest, id)._replace(name=id.name)
            encoder = self._find_stored(wanted) or self._import(wanted)
        return encoder.known_as(id.name, id.commit)

    def _load(self, name: str, digest: str) -> Encoder | None:
        """The encoder that is stored under this digest, which may be one of bytes."""
        with self._lock:
            known = self._ids_by_byte_digest.get(digest, EncoderId(name, digest))
            if known.digest in self._loaded:
                return self._loaded[known.digest]
            if (read := self._storage.open_encoder(digest)) is None:
                return None
            commit = (read(COMMIT_FILE) or b"").decode() or known.commit
            files = EncoderFiles(name, read, commit, bert_only=_is_byte_digest(digest))
            encoder = Encoder(files, None if _is_byte_digest(known.digest) else known.digest)
            if _is_byte_digest(digest):
                self._ids_by_byte_digest[digest] = encoder.id
            return self._loaded.setdefault(encoder.id.digest, encoder)

    def _find_stored(self, id: EncoderId) -> Encoder | None:
        """What 0.2.0 stored is under a byte digest, and has to be loaded once to see what it computes."""
        for digest in [id.digest, *filter(_is_byte_digest, self._storage.stored_digests())]:
            if self._ids_by_byte_digest.get(digest, id).digest == id.digest:
                with suppress(InputError):  # It also stored encoders that cannot be run.
                    if (encoder := self._load(id.name, digest)) and encoder.id.digest == id.digest:
                        return encoder
        return None

    def _import(self, id: EncoderId) -> Encoder:
        """From the allowed source of its name: as that is today, or else at the model's commit."""
        needed = f"The model needs the encoder {id.name[:200]}, which this installation has not stored."
        try:
            source = allowed_source(id.name, self._allowed())
            if id.commit is None or is_folder(source):
                return self._import_from(source, None, id)
            with suppress(InputError):
                return self._import_from(source, None, id)
            return self._import_from(source, id.commit, id)
        except InputError as error:
            raise InputError(f"{needed} {error}") from error

    def _import_from(self, source: str, commit: str | None, id: EncoderId) -> Encoder:
        files = open_source(source, commit)
        files.bert_only |= _is_byte_digest(id.digest)
        encoder = Encoder(files)
        if id.digest != (files.byte_digest() if _is_byte_digest(id.digest) else encoder.id.digest):
            raise InputError("The one here is another: list a folder with the model's own instead.")
        # An imported file must not decide which commit new models get by the plain name.
        name = id.name if is_folder(source) else f"{source}@{commit}" if commit else source
        return self._keep(name, encoder, files, id.digest)

    def _keep(self, name: str, encoder: Encoder, files: EncoderFiles, digest: str | None = None) -> Encoder:
        """Store an encoder that has loaded, by default under its own digest."""
        commit = {COMMIT_FILE: files.commit.encode()} if files.commit else {}
        self._storage.keep_encoder(name, digest or encoder.id.digest, files.used | commit)
        with self._lock:
            return self._loaded.setdefault(encoder.id.digest, encoder)


def _is_byte_digest(digest: str) -> bool:
    return not digest.startswith(DIGEST_PREFIX)
