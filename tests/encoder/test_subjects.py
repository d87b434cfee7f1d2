"""Finding a subject's texts by meaning, whatever cosine an encoder gives to unrelated sentences."""

import numpy as np
import pytest

from engine.editing.editor import Editor
from engine.editing.edits import Add
from engine.editing.lineage import AnnotatedModel
from engine.encoder.encoder import Encoder
from engine.encoder.sources import ENGLISH, open_source
from engine.errors import InputError
from engine.training.host import Host
from engine.training.options import TrainingOptions
from engine.training.run import prepare


class NarrowEncoder(Encoder):
    """Like e5, it gives unrelated sentences a cosine of about 0.75."""

    def summed_states(self, sentences):
        sums = super().summed_states(sentences)
        return sums + np.linalg.norm(sums, axis=1, keepdims=True) * np.float32((3 / self.size) ** 0.5)


@pytest.mark.parametrize("kind", [Encoder, NarrowEncoder])
def test_a_subject_is_added_only_if_the_corpus_has_it(kind, tickets):
    encoder, options = kind(open_source(ENGLISH)), TrainingOptions.model_validate({"topics": 1})
    training = prepare(
        [each["text"] for each in tickets], options, {}, host=Host(find_encoder=lambda _: encoder)
    )
    *_, state = training.passes()
    parent = AnnotatedModel(training.model(state))

    def added(description):
        editor = Editor(parent, training.sample.corpus)
        return editor.apply([Add(op="add", description=description)])

    assert added("late or missing shipments").changes[0].kind == "added"
    with pytest.raises(InputError, match="lacks the subject"):
        added("volcanic eruptions")
