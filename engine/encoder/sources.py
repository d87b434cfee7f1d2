"""Which encoder suits a corpus, and where its files come from: a folder, or the model hub."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from engine.encoder.encoder_files import EncoderFiles
from engine.errors import InputError

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_LANGUAGES = """ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt
lv mk mn mr ms my nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh"""
# These commits are known to pool by the mean and do nothing else, so BERT's own files are all that they need.
MEAN_POOLED_COMMITS = {
    ENGLISH: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


def encoder_for(languages: list[str]) -> str | None:
    """The name of the encoder that was trained on these languages, the main one first."""
    if languages == ["en"]:
        return ENGLISH
    return MULTILINGUAL if languages[0] in MULTILINGUAL_LANGUAGES.split() else None


def find_source(name: str, allowed: list[str]) -> str | None:
    """The operator's entry for this name, if any. A folder stands for every name that ends as it does."""
    for source in allowed:
        if PurePath(source).name == PurePath(name).name and (is_folder(source) or source.endswith(name)):
            return source
    return None


def allowed_source(name: str, allowed: list[str]) -> str:
    """The operator's entry for this name; an error if there is none."""
    if source := find_source(name, allowed):
        return source
    names = ", ".join(PurePath(source).name if is_folder(source) else source for source in allowed)
    raise InputError(f"The encoder {name} is not in CONTOPIC_ENCODERS, which allows {names or 'none'}.")


def is_folder(source: str) -> bool:
    return source.startswith(("/", ".", "~"))


def open_source(source: str, commit: str | None = None) -> EncoderFiles:
    """The files of a folder, or of a hub repository at this commit or at its latest."""
    return _open_folder(source) if is_folder(source) else _open_repository(source, commit)


def _open_folder(source: str) -> EncoderFiles:
    folder = Path(source).expanduser()

    def read(path: str) -> bytes | None:
        with _reading(source):
            file = folder.resolve(strict=True) / path
            return file.read_bytes() if file.exists() else None

    return EncoderFiles(folder.name, read)


def _open_repository(source: str, commit: str | None) -> EncoderFiles:
    from engine.encoder import hub  # Its client is slow to import, and seldom needed.

    with _reading(source):
        revision = commit or hub.main_commit(source)

    def read(path: str) -> bytes | None:
        with _reading(source):
            return hub.read_file(source, revision, path)

    return EncoderFiles(source, read, revision, bert_only=MEAN_POOLED_COMMITS.get(source) == revision)


@contextmanager
def _reading(source: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub's client raises those of its HTTP library too.
        place = "its folder" if is_folder(source) else "the model hub"
        raise InputError(
            f"The encoder {PurePath(source).name} could not be read from {place} ({type(error).__name__}). "
            "Let the service reach the hub, or list a folder with the encoder's files in CONTOPIC_ENCODERS."
        ) from error
