"""A whole model as one file: an npz of its arrays and a JSON manifest. It never holds pickle."""

import math
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import IO, Any

import numpy as np
import orjson
from pydantic import ValidationError

from engine.em.options import MAX_TOPICS
from engine.encoder.encoder import Encoder, EncoderId
from engine.errors import InputError, check_version
from engine.model.keywords import KEYWORDS
from engine.model.topic_model import TopicModel

VERSION = 3
PIECE_BYTES = 1 << 20
MAX_MANIFEST_BYTES = 32 << 20
MAX_WORD_CHARACTERS, MAX_LABEL_CHARACTERS = 256, 4096
MAX_ARRAYS = 48
DAMAGE = (
    *(ValueError, KeyError, TypeError, EOFError, OverflowError, RuntimeError, OSError),
    *(zipfile.BadZipFile, zlib.error),
)


def npz(arrays: Mapping[str, Any]) -> Iterator[bytes]:
    """The arrays as an npz file, in pieces."""
    with tempfile.TemporaryFile() as file:
        np.savez(file, allow_pickle=False, **arrays)
        file.seek(0)
        yield from iter(lambda: file.read(PIECE_BYTES), b"")


def write(model: TopicModel, manifest: dict[str, Any]) -> Iterator[bytes]:
    """The file, in pieces."""
    described = orjson.dumps({"version": VERSION, **manifest}, option=orjson.OPT_NON_STR_KEYS)
    return npz({"manifest": np.frombuffer(described, np.uint8), **model.to_arrays()})


def read(
    file: IO[bytes], max_bytes: int, find_encoder: Callable[[EncoderId], Encoder]
) -> tuple[TopicModel, dict[str, Any]]:
    """The model and the manifest of a file that anyone may have made."""
    try:
        with zipfile.ZipFile(file) as archive:
            if _claimed_bytes(archive, "manifest") > MAX_MANIFEST_BYTES:
                raise ValueError(f"the manifest is over {MAX_MANIFEST_BYTES:,} bytes")
            manifest = orjson.loads(_array(archive, "manifest").tobytes())
            check_version("The model file", manifest["version"], VERSION)
            names = {name.removesuffix(".npy") for name in archive.namelist()[:MAX_ARRAYS]} - {"manifest"}
            if (size := sum(_claimed_bytes(archive, name) for name in names)) > max_bytes:
                raise InputError(
                    f"The model claims {size:,} bytes, over the limit of {max_bytes:,} "
                    "(CONTOPIC_MODEL_CACHE_BYTES). Raise that setting, or train a smaller model."
                )
            model = TopicModel.from_arrays({name: _array(archive, name) for name in names}, find_encoder)
        _check_model(model)
        _check_fit(model)
        _check_retirement(model)
        _check_examples(model)
    except InputError:
        raise
    except DAMAGE as error:
        raise damaged(error) from error
    return model, manifest


def damaged(error: Exception) -> InputError:
    """What to tell of a file that did not read or validate."""
    cause = str(error)
    if isinstance(error, ValidationError):
        cause = "{}: {msg}".format(".".join(map(str, error.errors()[0]["loc"])), **error.errors()[0])
    return InputError(
        f"This is not a whole model file ({cause[:200]}). Export the model again, and send that file."
    )


def _claimed_bytes(archive: zipfile.ZipFile, name: str) -> int:
    """Reads only the array's header, so a false claim allocates nothing."""
    with archive.open(f"{name}.npy") as member:
        if np.lib.format.read_magic(member) != (1, 0):
            raise ValueError(f"{name} has an unknown header")
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
    if dtype.kind not in "fiu":
        raise ValueError(f"{name} does not hold numbers")
    return abs(math.prod(shape)) * dtype.itemsize


def _array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(f"{name}.npy") as member:
        return np.lib.format.read_array(member, allow_pickle=False)


def _check_model(model: TopicModel) -> None:
    phi, counts, words = model.em.phi, model.em.topic_counts, model.vocabulary.words
    if phi.dtype != np.float32 or counts.dtype != np.float32 or counts.ndim != 1:
        raise ValueError("phi must be a matrix and topic_counts a vector, of float32")
    if phi.shape != (len(words), len(counts)) or not 1 <= len(counts) <= MAX_TOPICS or not words:
        raise ValueError(
            f"phi is {phi.shape}, for {len(words)} words and {len(counts)} topics (1 to {MAX_TOPICS})"
        )
    if len(set(words)) < len(words) or not all(words):
        raise ValueError("the vocabulary has a repeated or empty word")
    if max(map(len, words)) > MAX_WORD_CHARACTERS:
        raise ValueError(f"the vocabulary has a word longer than {MAX_WORD_CHARACTERS} characters")
    if not (phi.min() >= 0 and np.allclose(phi.sum(0, np.float64), 1, atol=1e-3)):
        raise ValueError("a column of phi is not a distribution")
    if not (counts.min() >= 0 and 1e-6 < counts.sum(dtype=np.float64) < 1e15):
        raise ValueError("topic_counts are not counts")
    if not set(model.em.background) <= set(range(len(counts))):
        raise ValueError("background names a topic that the model lacks")
    if model.general not in (None, *model.live):
        raise ValueError("general names a topic that the model lacks")
    if model.labels and (
        len(model.labels) != len(counts) or max(map(len, model.labels)) > MAX_LABEL_CHARACTERS
    ):
        raise ValueError("labels are not one short text for each topic")
    keywords = model.keywords
    shaped = keywords.dtype == np.int32 and keywords.shape == (len(counts), KEYWORDS)
    if not (shaped and keywords.min() >= -1 and keywords.max() < len(words)):
        raise ValueError(f"keywords are not {KEYWORDS} word ids for each topic")


def _check_fit(model: TopicModel) -> None:
    if not (np.isfinite(model.fit_scale).all() and model.fit_scale.spread > 0):
        raise ValueError("fit_scale is not a threshold and a spread")
    if model.encoder and (centres := model.em.centres):
        count, size, real = (
            len(centres.owners),
            model.encoder.size,
            (centres.mean, centres.sums, centres.sizes),
        )
        if [(each.shape, each.dtype) for each in real] != [
            (shape, np.float32) for shape in ((size,), (count, size), (count,))
        ]:
            raise ValueError(f"the centres are not {count} vectors of {size} float32")
        if not (all(abs(each).max() < 1e12 for each in real) and centres.sizes.min() > 1e-12):
            raise ValueError("the centres are not finite, or have no documents")
        owners = centres.owners
        if not (
            owners.dtype == np.int32
            and owners.ndim == 1
            and 0 <= owners.min() <= owners.max() < len(model.keywords)
        ):
            raise ValueError("a centre names a topic that the model lacks")


def _check_retirement(model: TopicModel) -> None:
    retirement, unused = model.retirement, set(np.flatnonzero(model.em.topic_counts == 0).tolist())
    if not set(retirement.removed) <= set(model.retired) <= unused:
        raise ValueError("a retired topic is not one without a share")
    if not set(retirement.empty) <= set(model.live):
        raise ValueError("an empty topic is one that the model lacks")
    if retirement.centres:
        _check_fit(replace(model, em=replace(model.em, centres=retirement.centres)))


def _check_examples(model: TopicModel) -> None:
    examples, live = model.examples, set(model.live)
    if not {*examples.made, *(each.topic for each in examples.items)} <= live:
        raise ValueError("an example names a topic that the model lacks")
    if not {each.guess for each in examples.items} <= {None, *range(len(model.keywords))}:
        raise ValueError("an example's guess is a topic that the model lacks")
    if not 0 <= examples.words <= len(model.vocabulary):
        raise ValueError("the examples were read with another vocabulary")
    if model.loose:
        _check_fit(replace(model, em=replace(model.em, centres=model.loose)))
