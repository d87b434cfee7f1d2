"""An encoder gives the vectors that sentence-transformers gave for its folder, or is refused by name."""

import json
from itertools import product

import jax
import numpy as np
import pytest
from numpy.testing import assert_allclose
from safetensors.numpy import load

from engine.encoder.encoder import Encoder
from engine.encoder.encoder_files import EncoderFiles
from engine.encoder.sources import open_source
from engine.errors import InputError
from engine.means import unit
from tests.encoder.record_reference import REFERENCE
from tests.encoder.tiny_encoders import DENSE, KINDS, SENTENCES, files_of, safetensors_of


@pytest.fixture(scope="module")
def reference():
    return json.loads((REFERENCE / "vectors.json").read_text())


def encoder_of(**kind):
    return Encoder(EncoderFiles("tiny", files_of(**kind).get))


@pytest.mark.parametrize("kind", KINDS)
def test_the_vectors_are_those_of_sentence_transformers(kind, reference):
    encoder, expected = encoder_of(**KINDS[kind]), reference["vectors"][kind]
    *vectors, empty = encoder.summed_states([*SENTENCES, ""])
    assert_allclose(unit(np.array(vectors)), expected, atol=1e-5)
    assert (encoder.size, empty.any()) == (len(expected[0]), False)


def test_a_warm_encoder_compiles_nothing(caplog):
    with jax.log_compiles():
        (encoder := encoder_of()).bert.warm()
        assert "Compiling" in caplog.text
        caplog.clear()
        for words, count in product([1, 20, 50], [1, 3, 40]):
            encoder.summed_states([f"{'cat ' * words}{'a' * number}" for number in range(count)])
        assert "Compiling" not in caplog.text


def test_the_mean_state_of_an_inner_layer_is_that_of_transformers(reference):
    states = encoder_of(**KINDS["dense"]).mean_states([*SENTENCES, ""], layers=1, prompt="query: ")
    assert_allclose(states[0], reference["mean of the first layer"], atol=1e-5)
    assert not states[-1].any()


def test_each_row_of_a_long_sentence_has_the_prompt():
    encoder = encoder_of(**KINDS["prompt"])
    whole, first, rest = encoder.summed_states(["cat " * 60 + "dog " * 5, "cat " * 60, "dog " * 5])
    assert_allclose(whole, first + rest, atol=1e-4)
    assert encoder.count_pieces(["cat " * 65]) == 65 + 2 * len(["[CLS]", "query", ":", "[SEP]"])


def test_encoders_have_one_digest_exactly_if_they_give_the_same_vectors(reference):
    by_digest, by_vectors = {}, {}
    for kind, arguments in KINDS.items():
        by_digest.setdefault(encoder_of(**arguments).id.digest, []).append(kind)
        by_vectors.setdefault(str(np.round(reference["vectors"][kind], 5)), []).append(kind)
    # To lower a text before a cased tokenizer keeps its accents, which the sentences don't have.
    by_vectors["accents"] = [by_vectors[str(np.round(reference["vectors"]["mean"], 5))].pop(3)]
    assert by_vectors["accents"] == ["cased, but told to lower"]
    assert sorted(by_digest.values()) == sorted(by_vectors.values())
    assert encoder_of(seed=1).id.digest not in by_digest


def test_a_folder_that_sentence_transformers_saved_again_is_the_same_encoder():
    saved, original = (
        open_source(str(REFERENCE / "saved_again")),
        EncoderFiles("", files_of(**KINDS["dense"]).get),
    )
    assert saved.byte_digest() != original.byte_digest()
    assert Encoder(saved).id.digest == Encoder(original).id.digest


def with_weights(changes):
    weights = load(files_of()["model.safetensors"]) | changes
    return files_of() | {"model.safetensors": safetensors_of(weights)}


def with_modules(old, new):
    return files_of() | {"modules.json": files_of()["modules.json"].replace(old, new)}


REFUSED = {
    "model_type is 'mpnet'": files_of(config={"model_type": "mpnet"}),
    "hidden_act is 'relu'": files_of(config={"hidden_act": "relu"}),
    "relative_key": files_of(config={"position_embedding_type": "relative_key"}),
    "is_decoder": files_of(config={"is_decoder": True}),
    "num_attention_heads is 3": files_of(config={"num_attention_heads": 3}),
    "no encoder.layer.2.": files_of(config={"num_hidden_layers": 3}),
    "more word pieces than": files_of(config={"vocab_size": 9}),
    "pooling is weightedmean": files_of(pooling={"pooling_mode_weightedmean_tokens": True}),
    "is LSTM": files_of(layers=["LSTM"]),
    "is custom_st.Transformer": with_modules(b"sentence_transformers.models.Tr", b"custom_st.Tr"),
    "path is '../1_Pooling'": with_modules(b'"1_Pooling', b'"../1_Pooling'),
    "torch.nn.SiLU": files_of(layers=[DENSE | {"activation_function": "torch.nn.SiLU"}]),
    "use_residual": files_of(layers=[DENSE | {"use_residual": True}]),
    "no linear.weight of shape": files_of(layers=[DENSE | {"in_features": 3}]),
    "no 2_Dense/model.safetensors": files_of(layers=[DENSE]) | {"2_Dense/model.safetensors": None},
    "CrossEncoder": files_of(folder_config={"model_type": "CrossEncoder"}),
    "prompt has over": files_of(folder_config={"prompts": {"a": "cat " * 40}, "default_prompt_name": "a"}),
    "of type I8": files_of(dtype="I8"),
    "not finite": with_weights({"embeddings.LayerNorm.bias": np.full(8, np.nan)}),
    "no tokenizer.json": files_of() | {"tokenizer.json": None},
    **{
        f"{path} is damaged": files_of() | {path: b"<html>"}
        for path in ("config.json", "tokenizer.json", "model.safetensors", "modules.json")
    },
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_run_alike_is_refused_by_name(cause):
    with pytest.raises(InputError, match="The encoder tiny cannot be run") as refusal:
        Encoder(EncoderFiles("tiny", REFUSED[cause].get))
    assert cause in str(refusal.value)
