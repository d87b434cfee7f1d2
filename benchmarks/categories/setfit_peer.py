"""SetFit on the same encoder and examples, with the settings of its paper: 20 pairs of each kind a text.

python -m benchmarks.categories.setfit_peer CORPORA_FOLDER CORPUS EXAMPLES_EACH
"""

import sys
import tempfile
import time
from pathlib import Path

from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments

from benchmarks.categories.data import split_of
from engine.encoder.sources import ENGLISH

SEED = 10

split = split_of(Path(sys.argv[1]), sys.argv[2])
rows = [split.training[position] for position in split.examples(int(sys.argv[3]), SEED)]
given = {"text": [row["text"] for row in rows], "label": [row["labels"][0] for row in rows]}
model, started = SetFitModel.from_pretrained(ENGLISH), time.process_time()
with tempfile.TemporaryDirectory() as folder:
    arguments = TrainingArguments(folder, num_iterations=20, seed=SEED, save_strategy="no", report_to="none")
    Trainer(model, arguments, train_dataset=Dataset.from_dict(given)).train()
seconds = time.process_time() - started
topics = model.predict([row["text"] for row in split.unseen]).tolist()
print(f"Accuracy {split.accuracy(topics):.3f}, after {seconds:.0f} CPU seconds of training.")
