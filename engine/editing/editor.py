"""Applying a user's edits to a model, in order. Only the topics that they touch are changed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from engine.corpus.arrays import Corpus
from engine.editing.categories import Labelling
from engine.editing.draft import Draft
from engine.editing.edits import Add, Assign, Edit, Merge, Remove, Split, check_edits
from engine.editing.encoded_examples import encoded, read_examples
from engine.editing.lineage import AnnotatedModel, Change, ChangeKind, Descendant
from engine.editing.refitting import refitted
from engine.editing.relearning import relearnt
from engine.editing.subjects import moves_to_subject, topic_covering
from engine.editing.teaching import Moves, moves_for, teach
from engine.editing.texts import Texts
from engine.errors import InputError
from engine.means import Integers
from engine.model.examples import TopicExample
from engine.model.keywords import KEYWORDS, Ranking, choose_keywords
from engine.model.topic_model import TopicModel
from engine.tagging.topic_words import words_in_mentions
from engine.text import Text

# A word that a topic was added by is listed among its keywords if the topic has this share of its tokens.
SHOWN_SHARE = 0.2
# A topic that gains or gives up this share of its texts gets new keywords and a new automatic label.
RESHAPING_SHARE = 0.2
NAME_CHARACTERS = 200


class AdoptedTheme(NamedTuple):
    """A discovery's label for a theme, and its documents."""

    label: str
    texts: Sequence[Text]


class Sources(NamedTuple):
    """What edits refer to: documents of the corpus by their ids, and themes by their discovery and index."""

    corpus_id: str | None = None
    documents: Mapping[str, Text] = {}
    themes: Mapping[tuple[str, int], AdoptedTheme] = {}


class Editor:
    def __init__(self, parent: AnnotatedModel, corpus: Corpus, sources: Sources | None = None) -> None:
        self._parent, self._corpus, self._sources = parent, corpus, sources or Sources()
        self._vocabulary = parent.model.vocabulary
        self._draft = Draft(parent.model, Texts.of(corpus, len(self._vocabulary)))
        self._names, self._marks = dict(parent.names), dict(parent.marks)
        self._done: list[tuple[ChangeKind, list[int]]] = []
        self._asked_words: dict[int, list[int]] = {}
        self._theme_labels: dict[int, str] = {}
        self._reshaped: set[int] = set()
        self._warnings: list[str] = []

    def apply(self, edits: Sequence[Edit]) -> Descendant:
        """Assignments in a row are learnt together."""
        for _, run in groupby(enumerate(edits), lambda pair: -1 if isinstance(pair[1], Assign) else pair[0]):
            together = [edit for _, edit in run]
            check_edits(together, self._draft.size, self._draft.retired)
            match edit := together[0]:
                case Merge():
                    self._merge(edit)
                case Split():
                    self._split(edit)
                case Remove():
                    self._draft.remove(edit.topic)
                    self._done.append(("removed", [edit.topic]))
                case Add():
                    self._add(edit)
                case Assign():
                    self._assign([each for each in together if isinstance(each, Assign)])
        marks = {topic: mark for topic, mark in self._marks.items() if topic not in self._draft.retired}
        model = self._described(self._draft.finished())
        if any(isinstance(edit, Merge | Remove) for edit in edits):
            model = refitted(model, self._parent.model, self._draft.texts, model.retirement.removed)
        child = AnnotatedModel(model, self._names, marks)
        return Descendant(child, [self._change(child, *each) for each in self._done], self._warnings)

    def _merge(self, edit: Merge) -> None:
        topics = edit.topics
        name = edit.label or self._merged_name(topics)
        self._draft.merge(topics)
        self._names |= {topics[0]: name} if name else {}
        self._record("merged", topics, topics[:1])

    def _merged_name(self, topics: list[int]) -> str | None:
        """The parts' one name, if those that have it are half of the whole. Or else all the parts' labels."""
        sizes = dict(zip(topics, self._draft.counts[:, topics].sum(0).tolist(), strict=True))
        named = sorted(self._names.keys() & topics, key=lambda topic: -sizes[topic])
        names = list(dict.fromkeys(self._names[topic] for topic in named))
        if len(names) <= 1 and (
            not names or sum(map(sizes.__getitem__, named)) >= 0.45 * sum(sizes.values())
        ):
            return next(iter(names), None)
        labels = self._draft.finished().labels
        others = [
            labels[topic] for topic in sorted(set(topics) - set(named), key=lambda topic: -sizes[topic])
        ]
        name = " + ".join([*names, *(label.split(", ")[0] for label in others if label)])
        return name if len(name) <= NAME_CHARACTERS else f"{name[: NAME_CHARACTERS - 1]}…"

    def _split(self, edit: Split) -> None:
        draft, name = self._draft, self._vocabulary.encode([self._names.get(edit.topic, "")]).words.tolist()

        def by_words(chosen: Integers) -> Integers:
            examples = [TopicExample(part, "words", words) for part, words in enumerate(edit.parts or ())]
            corpus, read = draft.texts.corpus.select(chosen), encoded(draft.model, examples)
            return Labelling.of(corpus, *read, examples, draft.texts.words).by_names()[: len(chosen)]

        if not (parts := draft.split(edit.topic, edit.into, name, by_words if edit.parts else None)):
            raise InputError(
                f"Topic {edit.topic} has too few different texts for {edit.into} parts. Leave it whole."
            )
        self._record("split", parts, parts)

    def _add(self, edit: Add) -> None:
        draft, topic = self._draft, self._draft.size
        if edit.discovery_id is not None and edit.theme is not None:
            label, texts = self._sources.themes[edit.discovery_id, edit.theme]
            # They are only read, since nobody has vouched for each of them.
            examples = [TopicExample(topic, "text", text) for text in texts]
            rows = draft.include(read_examples(draft.finished(), examples).units)
            moves = moves_for(draft, rows, np.full(len(rows), topic))
            self._theme_labels[topic] = label
        else:
            moves = self._moves_to(edit, topic)
            if (covering := topic_covering(moves.rows, draft)) is not None:
                draft.examples = draft.examples.moved({topic: covering})
                self._move(moves._replace(topics=np.full_like(moves.topics, covering)))
                self._names |= {covering: edit.label} if edit.label and covering not in self._names else {}
                self._record("kept", [covering], [])
                self._warnings.append(f"No topic was added for a subject that topic {covering} already has.")
                return
        draft.new_indexes(1)
        self._move(moves)
        self._names |= {topic: edit.label} if edit.label else {}
        self._record("added", [topic], [topic])

    def _moves_to(self, edit: Add, topic: int) -> Moves:
        examples = [TopicExample(topic, "text", text) for text in edit.texts or ()]
        examples += [self._document(topic, id) for id in edit.document_ids or ()]
        examples += [TopicExample(topic, "description", edit.description)] if edit.description else []
        if edit.words:
            examples.append(TopicExample(topic, "words", edit.words))
            self._asked_words[topic] = [id for word in edit.words for id in self._vocabulary.indexes(word)]
            if unknown := [word for word in edit.words if not self._vocabulary.indexes(word)]:
                self._warnings.append(f"The vocabulary lacks {', '.join(map(repr, unknown[:20]))}.")
        if not (moves := moves_to_subject(self._draft, examples)):
            asked = ", ".join(edit.words or ()) or edit.description
            raise InputError(
                f"The corpus lacks the subject {f'{asked[:200]!r}' if asked else 'of these examples'}: "
                "hardly any text is about it. Try other words or examples."
            )
        return moves

    def _assign(self, edits: Sequence[Assign]) -> None:
        """Of two answers about one text, the later holds."""
        given = [self._document(edit.topic, id) for edit in edits for id in edit.document_ids or ()]
        given += [
            replace(self._document(edit.topic, each.document_id), span=(each.start, each.end))
            for edit in edits
            for each in edit.mentions or ()
        ]
        examples = list({(each.document_id, each.span): each for each in given}.values())
        if self._parent.model.unit != "clause" and any(each.span for each in examples):
            raise InputError("This model gives a document one topic. Assign its id in `document_ids`.")
        before, earlier = self._draft.owners.copy(), self._draft.examples
        teach(self._draft, examples)
        if moves := relearnt(self._draft, self._corpus, earlier):
            self._draft.move(*moves)
        self._note_reshaped(before)
        held = self._draft.examples
        if unread := [each for each in held.items[-len(examples) :] if not each.fingerprints]:
            ids = ", ".join(repr(each.document_id) for each in unread[:20])
            message = f"The model finds no word to go by in what was named of {ids}, so that gets no topic."
            if len(unread) == len(examples):
                raise InputError(f"{message} Assign other documents.")
            self._warnings.append(message)
            self._draft.examples = replace(
                held, items=tuple(each for each in held.items if each not in unread)
            )
        for topic in dict.fromkeys(each.topic for each in examples):
            self._record("assigned", [topic], [])

    def _document(self, topic: int, id: str) -> TopicExample:
        return TopicExample(topic, "text", self._sources.documents[id], self._sources.corpus_id, id)

    def _move(self, moves: Moves) -> None:
        before = self._draft.owners.copy()
        self._draft.move(*moves)
        self._note_reshaped(before)

    def _note_reshaped(self, before: Integers) -> None:
        after = self._draft.owners[: len(before)]
        for topic in np.union1d(before[before != after], after[before != after]).tolist():
            had, has = before == topic, after == topic
            if topic >= 0 and (had != has).sum() > RESHAPING_SHARE * had.sum():
                self._reshaped.add(topic)
            if topic in self._names and (had & ~has).sum() > had.sum() / 2:
                self._warnings.append(
                    f"Topic {topic} gave up most of its text. Check its name {self._names[topic]!r}."
                )

    def _record(self, kind: ChangeKind, topics: list[int], reshaped: list[int]) -> None:
        self._done.append((kind, topics))
        self._reshaped.update(reshaped)
        draft = self._draft
        draft.examples = replace(draft.examples, made=draft.examples.made | (set(topics) - draft.retired))
        if kind in ("merged", "split"):
            self._theme_labels.pop(topics[0], None)
        # The edit is the cure for whatever the mark was about.
        self._marks = {t: mark for t, mark in self._marks.items() if mark == "good" or t not in reshaped}

    def _described(self, model: TopicModel) -> TopicModel:
        """The model with new keywords and labels for the topics that changed."""
        em, keywords = model.em, model.keywords.copy()
        changed = sorted(self._reshaped - set(model.retired))
        ranking = Ranking(em.phi, em.topic_counts)
        chosen = choose_keywords(em, self._corpus) if changed and len(self._corpus.words) else None
        for topic in changed:
            counts = em.phi[:, topic] * em.topic_counts[topic]
            asked = [
                w for w in self._asked_words.get(topic, ()) if counts[w] > SHOWN_SHARE * em.word_counts[w]
            ]
            best = (
                ranking.top(topic, KEYWORDS)
                if chosen is None or topic in self._theme_labels
                else chosen[topic]
            )
            words = [*dict.fromkeys([*asked[: KEYWORDS // 2], *best.tolist()]), *[-1] * KEYWORDS]
            keywords[topic] = words[:KEYWORDS]
        keywords[list(model.retired)] = -1
        labels = [self._theme_labels.get(topic, label) for topic, label in enumerate(model.labels)]
        unlabelled = [topic for topic in changed if topic not in self._theme_labels]
        said = words_in_mentions(model, self._corpus) if unlabelled and len(self._corpus.words) else None
        return replace(model, keywords=keywords, labels=labels).relabelled(unlabelled, said)

    def _change(self, child: AnnotatedModel, kind: ChangeKind, topics: list[int]) -> Change:
        def before(*topics: int) -> str:
            return (self._parent if max(topics) < len(self._parent.model.keywords) else child).spell(topics)

        match kind:
            case "merged":
                text = f"Topics {before(*topics)} were merged into {child.spell(topics[:1])}."
            case "split":
                text = f"Topic {before(topics[0])} was split into {child.spell(topics)}."
            case "removed":
                text = f"Topic {before(*topics)} was removed."
            case "added":
                text = f"Topic {child.spell(topics)} was added."
            case "assigned":
                text = f"Topic {child.spell(topics)} was given examples."
            case _:
                text = f"Topic {child.spell(topics)} already has the subject that was to be added."
        return Change(kind, topics, text)
