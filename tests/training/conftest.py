"""Training through HTTP, on a corpus of planted themes. The options work alike on both backends."""

import io
from types import SimpleNamespace

import numpy as np
import pytest

THEMES = {"pet": 0.4, "loan": 0.3, "star": 0.2, "soup": 0.1}


@pytest.fixture(scope="session")
def api(embedded):
    return embedded.api


@pytest.fixture(scope="session")
def write():
    """Documents of 60 tokens: 70% from a theme's 30 words, 25% from 10 common ones, 5% from any theme."""

    def documents(themes, count, seed=0):
        random, zipf = np.random.default_rng(seed), 1 / np.arange(1, 31)

        def token(theme):
            stem = random.choice([theme, "common", random.choice(list(themes))], p=[0.7, 0.25, 0.05])
            return (
                f"{stem}{random.integers(10) if stem == 'common' else random.choice(30, p=zipf / zipf.sum())}"
            )

        chosen = random.choice(list(themes), count, p=list(themes.values()))
        return [{"tokens": [token(theme) for _ in range(60)]} for theme in chosen]

    return documents


@pytest.fixture(scope="session")
def themes(api, write):
    return api.upload(write(THEMES, 300))


@pytest.fixture(scope="session")
def trained(api, themes):
    """A model with only the regularizers given. `mass(stem)` is each topic's weight on a theme's words."""

    def train(*regularizers, corpus=themes, **options):
        usual = {"topics": 4, "passes": 10, "regularizers": regularizers, "vocabulary": {"max_df_share": 1}}
        id = api.train(corpus, **usual | options)
        arrays = np.load(io.BytesIO(api.get(f"/v1/models/{id}/phi", params={"format": "npz"}).content))
        phi, words, counts = arrays["phi"], arrays["words"], arrays["topic_counts"]

        def mass(stem):
            return phi[np.char.startswith(words, stem)].sum(0)

        return SimpleNamespace(id=id, phi=phi, words=words, shares=counts / counts.sum(), mass=mass)

    return train


@pytest.fixture(scope="session")
def plain(trained):
    return trained()


@pytest.fixture(scope="session")
def failure(api, themes):
    """Why a request was refused, or why its job failed."""

    def detail(**options):
        answer = api.post("/v1/models", json={"corpus_id": themes, "topics": 4} | options)
        problem = api.wait(answer.json()["job_id"])["error"] if answer.is_success else answer.json()
        assert problem["status"] in (404, 422)
        return problem["detail"]

    return detail
