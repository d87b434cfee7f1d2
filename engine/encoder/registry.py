"""Finding encoders: which suits a corpus, and its files in memory, the database, a folder or the hub."""

import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PurePath
from typing import Protocol

from cachetools import LRUCache

from engine.encoder.encoder import FILES, Encoder, EncoderId
from engine.errors import InputError

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_LANGUAGES = """ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt
lv mk mn mr ms my nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"""
HUB_PATIENCE_SECONDS = 5


def encoder_for(languages: list[str]) -> str | None:
    """The name of the encoder that was trained on these languages, the main one first."""
    if languages == ["en"]:
        return ENGLISH
    return MULTILINGUAL if languages[0] in MULTILINGUAL_LANGUAGES.split() else None


def allowed_source(name: str, allowed: list[str]) -> str:
    """The operator's entry for this name. A folder stands for every name that ends as it does."""
    for source in allowed:
        if PurePath(source).name == PurePath(name).name and (is_folder(source) or source.endswith(name)):
            return source
    names = ", ".join(PurePath(source).name if is_folder(source) else source for source in allowed)
    raise InputError(f"The encoder {name} is not in CONTOPIC_ENCODERS, which allows {names or 'none'}.")


def is_folder(source: str) -> bool:
    return source.startswith(("/", ".", "~"))


def fetch(source: str) -> dict[str, bytes]:
    """An encoder's files. Only their names go to the hub."""
    try:
        paths = [
            Path(source, name).expanduser() if is_folder(source) else _download(source, name)
            for name in FILES
        ]
        return {name: path.read_bytes() for name, path in zip(FILES, paths, strict=True)}
    except Exception as error:  # The hub's client raises those of its HTTP library too.
        place = "its folder" if is_folder(source) else "the model hub"
        raise InputError(
            f"The encoder {PurePath(source).name} could not be read from {place} ({type(error).__name__}). "
            f"Let the service reach the hub, or list a folder with {', '.join(FILES)} in CONTOPIC_ENCODERS."
        ) from error


def _download(repository: str, name: str) -> Path:
    import huggingface_hub as hub

    if isinstance(cached := hub.try_to_load_from_cache(repository, name), str):
        return Path(cached)
    # A download would retry for minutes where there is no network; this asks once.
    hub.get_hf_file_metadata(hub.hf_hub_url(repository, FILES[0]), timeout=HUB_PATIENCE_SECONDS)
    return Path(hub.hf_hub_download(repository, name))


ENCODERS_IN_MEMORY = 2


class EncoderStorage(Protocol):
    """Where encoders' files are kept for good."""

    def stored_digest(self, name: str) -> str | None: ...
    def read_encoder(self, digest: str, names: Iterable[str]) -> dict[str, bytes] | None: ...
    def keep_encoder(self, name: str, digest: str, files: Mapping[str, bytes]) -> None: ...


class EncoderRegistry:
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
