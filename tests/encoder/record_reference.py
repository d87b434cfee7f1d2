"""Records what sentence-transformers makes of the tiny encoders, in an environment that has it.

python -m tests.encoder.record_reference
"""

import json
import shutil
import tempfile
from pathlib import Path

from tests.encoder.tiny_encoders import KINDS, SENTENCES, files_of, write

REFERENCE = Path(__file__).parent / "reference"


def record():
    import sentence_transformers
    import torch

    def load(kind):
        path = str(write(Path(temporary, kind), files_of(**KINDS[kind])))
        # It would compute in the type of the weights, and contopic always computes in float32.
        return sentence_transformers.SentenceTransformer(path, device="cpu").float()

    def rounded(vectors):
        return vectors.astype(float).round(6).tolist()

    with tempfile.TemporaryDirectory() as temporary, torch.no_grad():
        vectors = {kind: rounded(load(kind).encode(SENTENCES, normalize_embeddings=True)) for kind in KINDS}
        model = load("mean")
        inputs = model.tokenizer(f"query: {SENTENCES[0]}", return_tensors="pt")
        first_layer = model[0].auto_model(**inputs, output_hidden_states=True).hidden_states[1][0].mean(0)
        shutil.rmtree(REFERENCE, ignore_errors=True)
        load("dense").save(str(REFERENCE / "saved_again"), create_model_card=False)
    recorded = {"version": sentence_transformers.__version__, "vectors": vectors}
    recorded["mean of the first layer"] = rounded(first_layer.numpy())
    (REFERENCE / "vectors.json").write_text(json.dumps(recorded) + "\n")


if __name__ == "__main__":
    record()
