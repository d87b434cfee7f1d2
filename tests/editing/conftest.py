"""Corpora of made-up subjects that share no word, so that the right topic of each document is known."""

import random
from collections import Counter

import pytest
from pydantic import TypeAdapter

from engine.editing.editor import Editor, Sources
from engine.editing.edits import Edit
from engine.editing.lineage import AnnotatedModel
from engine.editing.succession import succeed
from engine.em.tagger import QUICK_TOP, Tagger
from engine.tagging.mentions import find_subjects
from engine.training.host import Host
from engine.training.options import TrainingOptions
from engine.training.run import prepare
from engine.training.start import judged_texts
from tests.serving.conftest import Model, agree, refused  # noqa: F401

SUBJECTS = {
    "pets": "cat dog puppy kitten fur paw leash kennel",
    "money": "loan cash debt interest fund mortgage credit tax",
    "space": "moon orbit comet planet rocket galaxy telescope asteroid",
    "food": "bread cheese soup oven recipe butter onion flour",
    "music": "guitar piano drum melody chord concert violin choir",
    "sea": "ship anchor harbour sailor wave mast tide lighthouse",
}
FIRST = "pets", "money", "space", "food"


def documents(*subjects, count=30, seed=0):
    """Those of a subject have the ids pets-0, pets-1 and so on."""
    chance = random.Random(seed)
    return [
        {"id": f"{subject}-{n}", "text": " ".join(chance.choices(SUBJECTS[subject].split(), k=10))}
        for subject in subjects
        for n in range(count)
    ]


def texts_of(documents):
    return [document["text"] for document in documents]


def train(texts, parent=None, examples=(), encoder=None, **options):
    """A model that the engine itself makes, by words alone unless it is given an encoder."""
    asked = TrainingOptions.model_validate({"encoder": "auto" if encoder else "none"} | options)
    training = prepare(texts, asked, {}, True, parent, Host(find_encoder=lambda _: encoder), examples)
    *_, state = training.passes()
    if parent is None:
        return AnnotatedModel(training.model(state))
    judged = judged_texts(training.trained_sample, training.vocabulary)
    return succeed(parent, training.model(state), judged, training.inheritance)[0].annotated


def edited(parent, documents, *edits):
    """The child that the engine makes of a model, on these documents."""
    sources = Sources("corpus", {each["id"]: each["text"] for each in documents})
    editor = Editor(parent, parent.model.encode(texts_of(documents)), sources)
    return editor.apply(TypeAdapter(list[Edit]).validate_python(edits)).annotated


def topics_of(annotated, documents):
    """Each document's topic by its id."""
    corpus, model = annotated.model.encode(texts_of(documents)), annotated.model
    topics = find_subjects(model, corpus, Tagger(model.em).tag(corpus, QUICK_TOP)).fits.topics
    return dict(zip((each["id"] for each in documents), topics.tolist(), strict=True))


class Editable(Model):
    """A model that can be edited and retrained, and that tells which subjects its topics have."""

    @property
    def view(self):
        return self.api.json(f"/v1/models/{self.id}")

    @property
    def topics(self):
        return self.json("topics")["items"]

    def edited(self, *edits, **request):
        return Editable(self.api, self.api.finish(self.json("edits", {"edits": edits, **request})))

    def retrained(self, *subjects, way="replaces", **options):
        corpus = self.api.upload(documents(*subjects, seed=1))
        return Editable(self.api, self.api.train(corpus, **{way: self.id}, **options))

    def change(self, topic, **changes):
        return self.api.patch(self / f"topics/{topic}", json=changes).raise_for_status().json()

    def places(self, **query):
        """The topic that most stored documents of each subject have."""
        found = {}
        for document in self.json("documents", limit=1000, **query)["items"]:
            found.setdefault(document["id"].split("-")[0], Counter())[document["topic"]] += 1
        return {subject: topics.most_common(1)[0][0] for subject, topics in found.items()}

    def changes(self):
        return [(each["kind"], each["topics"]) for each in self.view["changes"]]


@pytest.fixture(scope="session")
def first_corpus(api):
    return api.upload(documents(*FIRST))


@pytest.fixture(scope="session")
def trained(api, first_corpus):
    """Trains a model of the first subjects by words alone."""
    return lambda **options: Editable(api, api.train(first_corpus, encoder="none", **options))


@pytest.fixture(scope="session")
def named(trained):
    """A topic for each subject, named after it. Do not change it."""
    model = trained(topics=len(FIRST), name="First")
    for subject, topic in model.places().items():
        model.change(topic, label=subject)
    return model


@pytest.fixture(scope="session")
def at(named):
    """The index of each subject."""
    places = named.places()
    assert sorted(places.values()) == [0, 1, 2, 3]
    return places


@pytest.fixture(scope="session")
def merged(named, at):
    """Pets and money as one topic. Do not change it."""
    return named.edited({"op": "merge", "topics": [at["pets"], at["money"]]})
