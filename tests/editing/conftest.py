"""Corpora of made-up subjects that share no word, so that the right topic of each document is known."""

import random
from collections import Counter

import pytest

from engine.editing.lineage import AnnotatedModel
from engine.training.options import TrainingOptions
from engine.training.run import prepare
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


def train(texts, **options):
    """A model by words alone, made by the engine itself."""
    training = prepare(texts, TrainingOptions.model_validate({"encoder": "none"} | options), {})
    *_, state = training.passes()
    return AnnotatedModel(training.model(state))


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
