"""Which encoder suits a corpus, and where its files come from: a folder, or the model hub."""

from pathlib import Path, PurePath

from engine.encoder.encoder import FILES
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
