"""Downloads from the Hugging Face hub, which give up as soon as the hub falls silent.

The hub's own `hf_hub_download` tries a stalled host six times, for over a minute, and no argument changes
that. So files are read through its HTTP session, and put into its cache, which both ways then share.
"""

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import huggingface_hub as hub
from huggingface_hub.file_download import repo_folder_name
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status

from engine.encoder.encoder_files import CONFIG

PATIENCE_SECONDS = 5
COMMIT = re.compile(r"[0-9a-f]{40}")


def main_commit(repository: str) -> str:
    """The commit of the main branch, as the cache has it or else as the hub does."""
    reference = _cache_folder(repository) / "refs" / "main"
    if reference.is_file():
        return reference.read_text()
    commit = hub.get_hf_file_metadata(
        hub.hf_hub_url(repository, CONFIG), timeout=PATIENCE_SECONDS
    ).commit_hash
    if not commit or not COMMIT.fullmatch(commit):
        raise ValueError("the hub named no commit")
    _cache(repository, Path("refs", "main"), commit.encode())
    return commit


def read_file(repository: str, commit: str, path: str) -> bytes | None:
    """A file of a commit, or None if it has no such file."""
    if not COMMIT.fullmatch(commit):
        raise ValueError("not a commit")
    if cached := hub.try_to_load_from_cache(repository, path, revision=commit):
        # Any other answer than a path is the cache's note that there is no such file.
        return Path(cached).read_bytes() if isinstance(cached, str) else None
    content = _download(hub.hf_hub_url(repository, path, revision=commit))
    if content is not None:
        _cache(repository, Path("snapshots", commit, path), content)
    # With no file of the commit in the cache, it may be the whole commit that a mirror lacks.
    elif (_cache_folder(repository) / "snapshots" / commit).is_dir():
        _cache(repository, Path(".no_exist", commit, path), b"")
    return content


def _download(url: str) -> bytes | None:
    """It may be slow, and goes on after a dropped connection, but fails if nothing comes for a while."""
    # An operator whose mirror is slow to start says so with the hub's own variable.
    patience = float(os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT", PATIENCE_SECONDS))
    headers, content = build_hf_headers() | {"Accept-Encoding": "identity"}, bytearray()
    while True:
        had, last_heard = len(content), time.monotonic()
        rest = {"Range": f"bytes={had}-"} if had else {}
        try:
            with hub.get_session().stream("GET", url, headers=headers | rest, timeout=patience) as response:
                if response.status_code == 404:
                    return None
                hf_raise_for_status(response)
                if response.status_code != 206:
                    content.clear()
                for piece in response.iter_bytes():
                    content += piece
                    last_heard = time.monotonic()
            return bytes(content)
        except Exception:  # The session raises those of its HTTP library, which changes between versions.
            if len(content) <= had or time.monotonic() - last_heard >= patience:
                raise


def _cache(repository: str, path: Path, content: bytes) -> None:
    """The file appears whole or not at all. A cache that is full or read-only is done without."""
    target = _cache_folder(repository) / path
    partial = target.with_name(f"{uuid4().hex}.incomplete")
    with suppress(OSError):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def _cache_folder(repository: str) -> Path:
    return Path(hub.constants.HF_HUB_CACHE, repo_folder_name(repo_id=repository, repo_type="model"))
