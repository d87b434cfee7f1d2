"""The JSON of tokens, written in batches, is what the plain way of writing it gives."""

import json
from itertools import pairwise
from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from app.tagging import result_json
from app.tagging.inference import TaggedTokens
from engine.corpus.arrays import Corpus
from engine.text import Tokens
from engine.text.tokens import known_tokens

WORDS = np.array(["cat", 'a "b",\n', "ёж"], object)
AWKWARD = st.text('a",\\\n\0 \u2028猫💰', max_size=4)
TOKEN = st.tuples(AWKWARD, st.integers(-1, 2), st.none() | AWKWARD)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(TOKEN, max_size=5)), st.integers(1, 3), st.booleans(), st.integers(1, 20))
def test_any_tokens_in_batches_of_any_size(documents, top, with_context, batch_values):
    random = np.random.default_rng(0)
    forms, words, phrases = ([token[n] for each in documents for token in each] for n in range(3))
    every = Corpus.of([[word for _, word, _ in each] for each in documents])
    starts, corpus = random.integers(10**7, size=len(words)), known_tokens(every)
    tokens = Tokens(starts, starts + 1, forms, every.words, every.offsets, corpus, phrases)
    topics = random.integers(1000, size=(len(corpus.words), top), dtype=np.uint16)
    p, context = (random.random((len(topics), size), np.float32) ** 9 for size in (top, 4))

    expected, rows = [], iter(zip(topics.tolist(), p.tolist(), context.tolist(), strict=True))
    for form, word, phrase, start in zip(forms, words, phrases, starts.tolist(), strict=True):
        own_topics, own_p, own_context = next(rows) if word >= 0 else ([], [], None)
        token = {"text": form, "start": start, "end": start + 1, "word": WORDS[word] if word >= 0 else None}
        token["topics"] = [{"topic": t, "p": round(x, 7)} for t, x in zip(own_topics, own_p, strict=True)]
        if phrase is not None:
            token["phrase"] = phrase
        if with_context:
            token["context"] = own_context and [round(share, 7) for share in own_context]
        expected.append(token)

    tagged = TaggedTokens(tokens, topics, p, context if with_context else None)
    with patch.object(result_json, "BATCH_VALUES", batch_values):
        written = map(b"".join, result_json.as_tokens([{}] * len(documents), tagged, WORDS))
        assert [*map(json.loads, written)] == [{"tokens": expected[a:b]} for a, b in pairwise(every.offsets)]
