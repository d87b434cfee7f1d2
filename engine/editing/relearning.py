"""What answers teach a model of categories: the rule runs on its corpus again, with them and without."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.corpus.arrays import Corpus
from engine.editing.categories import REGRESSED_EXAMPLES, Labelling, sampled_documents
from engine.editing.draft import Draft
from engine.editing.encoded_examples import encoded
from engine.editing.teaching import Moves
from engine.em.pins import Pins
from engine.means import Integers
from engine.model.examples import Examples, TopicExample


def relearnt(draft: Draft, corpus: Corpus, earlier: Examples) -> Moves | None:
    """The texts to which the rule gives another category by the draft's examples than by the `earlier` ones.

    `corpus` has the documents of the draft's texts. Among very many examples an answer reaches only the
    texts near it, so this is None then, as it is where no answer gives a whole document a category.
    """
    old, new = _of_categories(earlier, earlier.categories), _of_categories(draft.examples, earlier.categories)
    categories = np.unique([each.topic for each in old + new])
    if len(categories) < 2 or old == new or not (old and new) or len(old) > REGRESSED_EXAMPLES:
        return None
    examples = [replace(each, topic=int(categories.searchsorted(each.topic))) for each in old + new]
    chosen, texts = sampled_documents(corpus), draft.texts
    both = Labelling.of(corpus.select(chosen), *_encoded(draft, corpus, examples), examples, texts.words)
    rows = np.setdiff1d(np.flatnonzero(np.isin(texts.documents, chosen)), draft.pinned_rows())
    units, documents = texts.corpus.select(rows), chosen.searchsorted(texts.documents[rows])

    def topics_by(part: slice) -> Integers:
        shares = replace(both, examples=examples[part], rows=both.rows[part]).shares()
        return categories[both.scores_of_units(shares, units, documents).argmax(1)]

    before, after = topics_by(slice(len(old))), topics_by(slice(len(old), None))
    # A text that has its topic for another reason, such as a merge or a split, keeps it.
    moving = (before != after) & (before == draft.owners[rows])
    return Moves(rows[moving], after[moving], np.ones(moving.sum(), np.float32))


def _of_categories(examples: Examples, categories: set[int]) -> list[TopicExample]:
    """Those that can be read, and that speak of a whole text."""
    return [
        each
        for each in examples.items
        if each.topic in categories and each.text is not None and not each.span
    ]


def _encoded(draft: Draft, corpus: Corpus, examples: Sequence[TopicExample]) -> tuple[Corpus, Integers]:
    """As `encoded` gives them, but those that are documents of the corpus are taken from it."""
    whole = ((each.fingerprints[-1], k) for k, each in enumerate(examples) if each.fingerprints)
    pins = Pins.of(draft.examples.words, whole)
    found, rows = pins.found_in(corpus) if pins else {}, np.full(len(examples), -1)
    for row, numbers in enumerate(found.values()):
        rows[numbers] = row
    parts = [corpus.select(np.array(list(found)))] if found else []
    if len(absent := np.flatnonzero(rows < 0)):
        read, own = encoded(draft.model, [examples[k] for k in absent.tolist()])
        parts, rows[absent] = [*parts, read], len(found) + own
    return Corpus.joined(parts), rows
