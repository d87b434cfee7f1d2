"""The main job on the bundled samples of model-written texts, through HTTP like any client."""

from pathlib import Path

from cli.commands.ask import print_complaints
from cli.commands.connect import connect
from cli.commands.terminal import print_topics, tell_about_model
from client.contopic_client import Client, Model
from store.settings import settings

SAMPLE, SAMPLE_TOPICS = Path(__file__).with_name("sample.csv"), 6
REVIEWS, REVIEW_TOPICS = Path(__file__).with_name("reviews.csv"), 7
WORD = "bank"
TEXTS = ["The bank raised the interest rate on my loan.", "We fished for trout from the bank of the river."]


def show(url: str) -> None:
    """Print the sample's topics and one word tagged in two senses, and then what the reviews say to fix."""
    keys = settings().write_keys
    with connect(url, keys[0].get_secret_value() if keys else None) as client:
        print("Training on the bundled sample of model-written texts...\n", flush=True)
        model = client.train(SAMPLE, SAMPLE_TOPICS, name="demo")
        print_topics(model)
        tell_about_model(model)
        _print_senses(model)
        if model.info["encoder"]["name"] == "none":
            print("\nThe sample of reviews is left out: telling complaints from praise takes an encoder.")
        else:
            model = _show_reviews(client)
    print(f"\nThe dashboard is at {model.url}\nThe API is at {url}/docs, and this model at {url}{model.path}")
    print("Press Ctrl+C to stop.", flush=True)


def _show_reviews(client: Client) -> Model:
    print("\nTraining on model-written reviews of a furniture shop...\n", flush=True)
    model = client.train(REVIEWS, REVIEW_TOPICS, name="Furniture reviews")
    print("What to fix first", flush=True)
    print_complaints(model, "rating", REVIEW_TOPICS)
    return model


def _print_senses(model: Model) -> None:
    print(f'\n"{WORD}" in two senses')
    for tag in model.tags(TEXTS):
        if tag["word"] == WORD:
            print(
                f"  {TEXTS[tag['id']]}\n    topic {tag['topic']} ({tag['topic_label']}), p = {tag['p']:.2f}"
            )
