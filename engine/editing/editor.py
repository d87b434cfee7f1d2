"""Applying a user's edits to a model, in order. Only the topics that they touch are changed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.corpus.arrays import Corpus
from engine.editing.draft import Draft
from engine.editing.edits import Add, Edit, Merge, Remove, Split, check_edits
from engine.editing.lineage import AnnotatedModel, Change, ChangeKind, Descendant
from engine.editing.pieces import Texts
from engine.editing.refitting import refitted
from engine.editing.subjects import Subject, texts_about, topic_covering
from engine.errors import InputError
from engine.means import unit
from engine.model.keywords import KEYWORDS, Ranking, choose_keywords
from engine.model.topic_model import TopicModel
from engine.tagging.topic_words import words_in_mentions

# A word that a topic was added by is listed among its keywords if the topic has this share of its tokens.
SHOWN_SHARE = 0.2
# A topic that gives up this share of its texts gets new keywords and a new automatic label.
RESHAPING_SHARE = 0.2


class AdoptedTheme(NamedTuple):
    """A discovery's label for a theme, and its documents as the model reads them."""

    label: str
    documents: Corpus


class Editor:
    """`positions` has the documents that edits name by id, and `themes` what they adopt."""

    def __init__(
        self,
        parent: AnnotatedModel,
        corpus: Corpus,
        positions: Mapping[str, int],
        themes: Mapping[tuple[str, int], AdoptedTheme],
    ) -> None:
        self._parent, self._corpus, self._positions, self._themes = parent, corpus, positions, themes
        self._vocabulary = parent.model.vocabulary
        self._draft = Draft(parent.model, Texts.of(corpus, len(self._vocabulary)))
        self._names, self._marks = dict(parent.names), dict(parent.marks)
        self._done: list[tuple[ChangeKind, list[int]]] = []
        self._asked_words: dict[int, list[int]] = {}
        self._theme_labels: dict[int, str] = {}
        self._reshaped: set[int] = set()
        self._warnings: list[str] = []

    def apply(self, edits: Sequence[Edit]) -> Descendant:
        for edit in edits:
            check_edits([edit], self._draft.size, self._draft.retired)
            match edit:
                case Merge():
                    self._merge(edit.topics)
                case Split():
                    self._split(edit)
                case Remove():
                    self._draft.remove(edit.topic)
                    self._done.append(("removed", [edit.topic]))
                case Add():
                    self._add(edit)
        marks = {topic: mark for topic, mark in self._marks.items() if topic not in self._draft.retired}
        model = self._described(self._draft.finished())
        if any(isinstance(edit, Merge | Remove) for edit in edits):
            model = refitted(model, self._parent.model, self._draft.texts, model.retirement.removed)
        child = AnnotatedModel(model, self._names, marks)
        return Descendant(child, [self._change(child, *each) for each in self._done], self._warnings)

    def _merge(self, topics: list[int]) -> None:
        self._draft.merge(topics)
        if (named := next((topic for topic in topics if topic in self._names), None)) is not None:
            self._names[topics[0]] = self._names.pop(named)
        self._record("merged", topics, topics[:1])

    def _split(self, edit: Split) -> None:
        name = self._vocabulary.encode([self._names.get(edit.topic, "")]).words.tolist()
        if not (parts := self._draft.split(edit.topic, edit.into, name)):
            raise InputError(
                f"Topic {edit.topic} has too few different texts for {edit.into} parts. Leave it whole."
            )
        self._record("split", parts, parts)

    def _add(self, edit: Add) -> None:
        if edit.discovery_id is not None and edit.theme is not None:
            label, theme = self._themes[edit.discovery_id, edit.theme]
            counts = np.bincount(theme.words, minlength=len(self._vocabulary))
            topic = self._draft.append(counts, theme.vectors.documents if theme.vectors else None)
            self._theme_labels[topic] = label
        else:
            subject = self._subject(edit)
            chosen = texts_about(subject, self._draft)
            if not self._draft.texts.corpus.lengths[chosen].any():
                asked = ", ".join(edit.words or ()) or edit.description
                raise InputError(
                    f"The corpus lacks the subject {f'{asked[:200]!r}' if asked else 'of these examples'}: "
                    "hardly any text is about it. Try other words or examples."
                )
            if (covering := topic_covering(chosen, self._draft)) is not None:
                self._names |= {covering: edit.label} if edit.label and covering not in self._names else {}
                self._done.append(("kept", [covering]))
                self._warnings.append(f"No topic was added for a subject that topic {covering} already has.")
                return
            self._note_donors(chosen)
            topic = self._draft.add(chosen)
            self._asked_words[topic] = np.flatnonzero(subject.words).tolist() if edit.words else []
        self._names |= {topic: edit.label} if edit.label else {}
        self._record("added", [topic], [topic])

    def _subject(self, edit: Add) -> Subject:
        texts = self._draft.texts
        if edit.document_ids:
            examples = np.flatnonzero(
                np.isin(texts.documents, [self._positions[id] for id in edit.document_ids])
            )
            vector = unit(texts.vectors[examples].sum(0)) if self._draft.centres else None
            return Subject(texts.weights[examples].sum(0), vector, examples)
        if edit.words and (unknown := [word for word in edit.words if not self._vocabulary.indexes(word)]):
            self._warnings.append(f"The vocabulary lacks {', '.join(map(repr, unknown[:20]))}.")
        given = edit.texts or [edit.description or ", ".join(edit.words or ())]
        return Subject.of(self._parent.model, given, edit.words)

    def _note_donors(self, chosen: np.ndarray) -> None:
        """A topic that gives up most of its texts is no longer what its name was given to."""
        owners = self._draft.owners
        for topic in np.unique(owners[chosen]).tolist():
            share = (owners[chosen] == topic).sum() / (owners == topic).sum()
            if topic >= 0 and share > RESHAPING_SHARE:
                self._reshaped.add(topic)
            if share > 0.5 and (name := self._names.pop(topic, None)):
                self._warnings.append(f"Topic {topic} gave up most of its text, and so its name {name!r}.")

    def _record(self, kind: ChangeKind, topics: list[int], reshaped: list[int]) -> None:
        self._done.append((kind, topics))
        self._reshaped.update(reshaped)
        if kind != "added":
            self._theme_labels.pop(topics[0], None)
        # The edit is the cure for whatever the mark was about.
        self._marks = {t: mark for t, mark in self._marks.items() if mark == "good" or t not in reshaped}

    def _described(self, model: TopicModel) -> TopicModel:
        """The model with new keywords and labels for the topics that changed."""
        em, keywords = model.em, model.keywords.copy()
        changed = sorted(self._reshaped)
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
            case _:
                text = f"Topic {child.spell(topics)} already has the subject that was to be added."
        return Change(kind, topics, text)
