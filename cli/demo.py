"""The main job on the bundled sample of model-written texts, through HTTP like any client."""

from importlib.resources import files

from cli.client.connection import Connection, connect
from cli.client.progress import follow
from cli.client.topics import print_topics
from store.settings import settings

TOPICS = 6
WORD = "bank"
TEXTS = ["The bank raised the interest rate on my loan.", "We fished for trout from the bank of the river."]


def show(url: str) -> None:
    """Train on the sample, then print its topics and one word tagged in two senses."""
    keys = settings().write_keys
    with connect(url, keys[0].get_secret_value() if keys else None) as service:
        print("Training on the bundled sample of model-written texts...\n", flush=True)
        model = f"/v1/models/{_train(service)}"
        print_topics(service, model)
        _print_senses(service, model)
    print(f"\nThe dashboard is at {url}, the API at {url}/docs, and this model at {url}{model}")
    print("Press Ctrl+C to stop.", flush=True)


def _train(service: Connection) -> str:
    sample = files("cli").joinpath("sample.csv").read_bytes()
    corpus = service.json("POST", "/v1/corpora", params={"filename": "sample.csv"}, content=sample)
    request = {"corpus_id": corpus["id"], "topics": TOPICS, "name": "demo"}
    model = service.json("POST", "/v1/models", json=request)
    follow(service, model["job_id"])
    return model["id"]


def _print_senses(service: Connection, model: str) -> None:
    tagged = service.json("POST", f"{model}/tag", json={"documents": [{"text": text} for text in TEXTS]})
    print(f'\n"{WORD}" in two senses')
    for text, result in zip(TEXTS, tagged["results"], strict=True):
        best = next(token for token in result["tokens"] if token["word"] == WORD)["topics"][0]
        print(f"  {text}\n    topic {best['topic']} ({tagged['labels'][best['topic']]}), p = {best['p']:.2f}")
