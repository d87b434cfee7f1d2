"""The main job on the bundled sample of model-written texts, through HTTP like any client."""

import time
from importlib.resources import files
from typing import Any

import httpx

from store.settings import settings

TOPICS = 6
WORD = "bank"
TEXTS = ["The bank raised the interest rate on my loan.", "We fished for trout from the bank of the river."]


def show(url: str) -> None:
    """Train on the sample, then print its topics and one word tagged in two senses."""
    keys = settings().write_keys
    headers = {"Authorization": f"Bearer {keys[0].get_secret_value()}"} if keys else {}
    with httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as client:
        print("Training on the bundled sample of model-written texts...", flush=True)
        model = f"/v1/models/{_train(client)}"
        topics = _json(client.get(f"{model}/topics", params={"words": 8}))["items"]
        results = _json(client.post(f"{model}/tag", json={"documents": [{"text": text} for text in TEXTS]}))
    print("\nTopics")
    for topic in topics:
        print(
            f"  {topic['index']}  {topic['share']:4.0%}  {' '.join(word['word'] for word in topic['words'])}"
        )
    print(f'\n"{WORD}" in two senses')
    for text, result in zip(TEXTS, results["results"], strict=True):
        best = next(token for token in result["tokens"] if token["word"] == WORD)["topics"][0]
        print(f"  {text}\n    topic {best['topic']} ({topics[best['topic']]['label']}), p = {best['p']:.2f}")
    print(f"\nThe dashboard is at {url}, the API at {url}/docs, and this model at {url}{model}.")
    print("Press Ctrl+C to stop.", flush=True)


def _train(client: httpx.Client) -> str:
    sample = files("cli").joinpath("sample.csv").read_bytes()
    corpus = _json(client.post("/v1/corpora", params={"filename": "sample.csv"}, content=sample))
    model = _json(
        client.post("/v1/models", json={"corpus_id": corpus["id"], "topics": TOPICS, "name": "demo"})
    )
    while not _json(client.get(f"/v1/jobs/{model['job_id']}"))["finished_at"]:
        time.sleep(0.1)
    return model["id"]


def _json(response: httpx.Response) -> Any:
    if response.is_error:
        print(f"The demo failed: {response.json()['detail']}", flush=True)
        raise SystemExit(1)
    return response.json()
