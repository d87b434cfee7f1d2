"""A model's file."""

import io
import json
import zipfile
from itertools import permutations

import numpy as np
import pytest

from tests.serving.conftest import Model


@pytest.fixture(scope="module")
def arrays(model):
    return dict(np.load(io.BytesIO(model.download("exports/model")), allow_pickle=False))


def file_of(arrays):
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


def edited(**fields):
    return lambda text: np.frombuffer(json.dumps(json.loads(text.tobytes()) | fields).encode(), np.uint8)


@pytest.mark.both_databases
def test_a_copy_keeps_the_topics_options_and_labels(api, model):
    original = model.copy()
    api.patch(original / "topics/1", json={"label": "Mine"}).raise_for_status()
    copy = original.copy()
    assert copy.json("topics")["items"] == original.json("topics")["items"]
    described, trained = (api.json(f"/v1/models/{each.id}") for each in (copy, model))
    assert all(
        described[field] == trained[field] for field in ("options", "figures", "stop_reason", "status")
    )


@pytest.mark.both_databases
def test_a_retried_import_adds_one_model(api, model):
    request = {
        "content": model.download("exports/model"),
        "headers": {"Idempotency-Key": f"import {model.id}"},
    }
    assert len({api.post("/v1/models/import", **request).json()["id"] for _ in range(2)}) == 1


def test_another_installation_agrees_with_what_was_stored(customised, production, pets_and_finance, agree):
    for api, other in permutations([customised.api, production.api]):
        model = Model(api, api.train(api.upload(pets_and_finance), topics=2))
        stored = model.json("documents/pets-3")
        agree(stored, *model.copy(to=other).tag(stored["text"]))


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("manifest", edited(version=99), "version 99"),
        ("manifest", edited(labels={"2": "third"}), "label"),
        ("manifest", edited(options={"topics": "many"}), "topics"),
        ("manifest", lambda _: np.frombuffer(b"[]", np.uint8), "not a whole model file"),
        ("phi", lambda phi: phi * np.nan, "distribution"),
        ("phi", lambda phi: phi * 2, "distribution"),
        ("phi", lambda phi: phi[1:], "11 words"),
        ("phi", lambda phi: phi.astype(object), "phi"),
        ("topic_counts", lambda counts: -counts, "topic_counts"),
        ("keywords", lambda keywords: keywords + 100, "keywords"),
        ("vocabulary", edited(words=["cat"] * 11), "repeated"),
        ("vocabulary", edited(words=[*"abcdefghij", "k" * 100_000]), "long"),
        ("vocabulary", edited(version=99, more=1), "version 99"),
        ("context", edited(window=10**9), "window"),
    ],
)
def test_a_damaged_model_is_refused(api, arrays, refused, name, change, cause):
    file = file_of(arrays | {name: change(arrays[name])})
    refused(api.post("/v1/models/import", content=file), 422, cause)


def test_other_files_are_refused(api, model, refused):
    whole = model.download("exports/model")
    flipped = whole[:300] + bytes([whole[300] ^ 1]) + whole[301:]
    for file in b"", b"id,text", whole[:-100], flipped, model.download("phi"):
        refused(api.post("/v1/models/import", content=file), 422, "Export the model again")


def test_a_claimed_shape_is_refused_before_it_is_allocated(api, arrays, refused):
    file = io.BytesIO(file_of({name: array for name, array in arrays.items() if name != "phi"}))
    with zipfile.ZipFile(file, "a") as archive, archive.open("phi.npy", "w") as member:
        np.lib.format.write_array_header_1_0(
            member, {"descr": "<f4", "fortran_order": False, "shape": (10**9, 2000)}
        )
    refused(api.post("/v1/models/import", content=file.getvalue()), 422, "CONTOPIC_MODEL_CACHE_BYTES")
