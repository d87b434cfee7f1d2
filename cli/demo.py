"""The main job on the bundled sample of model-written texts, through HTTP like any client."""

from pathlib import Path

from cli.commands.connect import connect
from cli.commands.terminal import print_topics, tell_about_model
from client.contopic_client import Model
from store.settings import settings

SAMPLE = Path(__file__).with_name("sample.csv")
TOPICS = 6
WORD = "bank"
TEXTS = ["The bank raised the interest rate on my loan.", "We fished for trout from the bank of the river."]


def show(url: str) -> None:
    """Train on the sample, then print its topics and one word tagged in two senses."""
    keys = settings().write_keys
    with connect(url, keys[0].get_secret_value() if keys else None) as client:
        print("Training on the bundled sample of model-written texts...\n", flush=True)
        model = client.train(SAMPLE, TOPICS, name="demo")
        print_topics(model)
        tell_about_model(model)
        _print_senses(model)
    print(f"\nThe dashboard is at {url}, the API at {url}/docs, and this model at {url}{model.path}")
    print("Press Ctrl+C to stop.", flush=True)


def _print_senses(model: Model) -> None:
    print(f'\n"{WORD}" in two senses')
    for tag in model.tags(TEXTS):
        if tag["word"] == WORD:
            print(
                f"  {TEXTS[tag['id']]}\n    topic {tag['topic']} ({tag['topic_label']}), p = {tag['p']:.2f}"
            )
