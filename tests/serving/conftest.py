from dataclasses import dataclass

import numpy as np
import pytest

from tests.harness.service import Api

LETTERS = [
    ("007", "The Cat and the dog: pet fur, paw!", "2024-01-31", "mail", 5),
    ("7", "=SUM(loan) cash debt 💰 rate fund", "2024-02-01", "phone", 1),
    ("ё/1", "cat dog bank pet. loan bank cash debt fund", "2024-04-30", "mail", 3),
    ("unknown", "zzz qqq", "2024-04-02", "mail", 2),
    ("undated", "loan cash", "", "", 4),
]


@dataclass(frozen=True)
class Model:
    """A model's part of the API."""

    api: Api
    id: str

    def __truediv__(self, path):
        return f"/v1/models/{self.id}/{path}"

    def json(self, path, body=None, **query):
        return self.api.json(self / path, body, **query)

    def download(self, path, **query):
        return self.api.get(self / path, params=query).raise_for_status().content

    def tag(self, *documents, **options):
        return self.json("tag", {"documents": documents, **options})["results"]

    def topic_of(self, text):
        return int(np.argmax(self.tag(text)[0]["theta"]))

    def copy(self, to=None):
        """The model as imported from its file, free to be changed."""
        api = to or self.api
        imported = api.post("/v1/models/import", content=self.download("exports/model"))
        return Model(api, imported.raise_for_status().json()["id"])


@pytest.fixture(scope="session")
def model(api, model_id):
    return Model(api, model_id)


@pytest.fixture(scope="session")
def train(api, corpus_id):
    """Trains another model, by default on pets and finance."""
    return lambda corpus_id=corpus_id, api=api, **options: Model(api, api.train(corpus_id, **options))


@pytest.fixture(scope="session")
def wide(train):
    """More topics than are stored for a token, and than the corpus can fill."""
    return train(topics=200, passes=3)


@pytest.fixture(scope="session")
def pets(model):
    return model.topic_of("cat dog")


@pytest.fixture(scope="session")
def finance(model):
    return model.topic_of("loan cash")


@pytest.fixture(scope="session")
def letters(api, model, tmp_path_factory):
    """The query that names a second corpus, with dates and metadata, which the model has tagged."""
    file = tmp_path_factory.mktemp("letters") / "letters.tsv"
    rows = [("id", "Body", "date", "channel", "stars"), *LETTERS]
    file.write_text("\n".join("\t".join(map(str, row)) for row in rows), "utf-8")
    query = {"corpus_id": api.upload(file, text_column="Body")}
    api.finish(model.json("taggings", query))
    return query


@pytest.fixture(scope="session")
def refused():
    """Checks that an answer is a problem with this status, whose detail holds these words."""

    def check(response, status, *words):
        assert (response.status_code, response.headers["content-type"]) == (
            status,
            "application/problem+json",
        )
        assert [word for word in words if word not in response.json()["detail"]] == [], response.text

    return check


@pytest.fixture(scope="session")
def agree():
    """Checks that two results for one document have the same tokens, θ and tags, to what is stored."""

    def parts(result):
        places = [(token["text"], token["start"], token["end"], token["word"]) for token in result["tokens"]]
        p = [each["p"] for token in result["tokens"] for each in token["topics"]]
        likely = [
            [each["topic"] for each in token["topics"] if each["p"] > 0.5] for token in result["tokens"]
        ]
        return (places, likely), result["theta"] + p

    def check(first, second):
        (exact, numbers), (other_exact, other_numbers) = parts(first), parts(second)
        assert exact == other_exact
        assert numbers == pytest.approx(other_numbers, abs=2e-5)

    return check
