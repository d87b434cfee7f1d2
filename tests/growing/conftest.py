"""Made-up tickets on three subjects, and a corpus of them that a test may change."""

import random
from datetime import date, timedelta
from itertools import count

import pytest

SUBJECTS = {
    "pets": ["cat", "dog", "pet", "fur", "paw", "leash"],
    "money": ["loan", "cash", "debt", "rate", "fund", "credit"],
    "sport": ["goal", "match", "team", "ball", "coach", "league"],
}
MONDAY = date(2024, 1, 1)
OPTIONS = {"topics": 3, "encoder": "none", "sentiment": False}
_names = count()


def ticket(number, subject=None, day=None, **meta):
    chance = random.Random(number)
    subject = subject or chance.choice([*SUBJECTS])
    moment = MONDAY + timedelta(number // 3 if day is None else day)
    fields = {"date": str(moment), "author": f"author-{number % 7}", "rating": chance.randint(1, 5)}
    text = " ".join(chance.choices(SUBJECTS[subject], k=chance.randint(4, 9)))
    return {"id": f"t{number}", "text": text, "meta": fields | meta}


def tickets(numbers):
    return [ticket(number) for number in numbers]


class Desk:
    """A corpus, and a model of it that has an alias."""

    def __init__(self, api, documents, **options):
        self.api, self.corpus_id = api, api.upload(documents)
        self.model_id, self.alias = api.train(self.corpus_id, **OPTIONS | options), f"desk-{next(_names)}"
        api.put(f"/v1/aliases/{self.alias}", json={"model_id": self.model_id}).raise_for_status()
        self.corpus, self.model = f"/v1/corpora/{self.corpus_id}", f"/v1/models/{self.model_id}"

    def add(self, documents):
        return self.result(self.api.json(f"{self.corpus}/documents", {"documents": documents}))

    def erase(self, **request):
        return self.result(self.api.json(f"{self.corpus}/deletions", request))

    def result(self, accepted):
        assert self.api.finish(accepted) == self.corpus_id
        return self.api.json(f"/v1/jobs/{accepted['job_id']}")["result"]

    def every(self, path, **query):
        page = self.api.json(path, **query)
        items = page["items"]
        while page["next"]:
            page = self.api.json(path, **query, after=page["next"])
            items += page["items"]
        return items

    def ids(self, path=None):
        return [item["id"] for item in self.every(f"{path or self.model}/documents", limit=1000)]


@pytest.fixture
def desk(api):
    return Desk(api, tickets(range(60)))
