"""Commands that print a model's topics: as a list, as a tree, or with their faults."""

from typing import Annotated

import typer
from rich.table import Column
from rich.text import Text
from rich.tree import Tree

from cli.commands.options import DEFAULT_URL, Key, ModelChoice, Url
from cli.commands.session import connect
from cli.commands.terminal import figures, print_table, results, tell
from client.contopic_client import Json, Model
from client.contopic_client.display import keywords, printable

WORDS = 8


def topics(
    model: ModelChoice = None,
    words: Annotated[int, typer.Option(min=1, max=1000, help="How many words for each topic.")] = WORDS,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Print a model's topics."""
    with connect(url, key) as client:
        print_topics(client.model(model), words)


def tree(
    model: ModelChoice = None,
    themes: Annotated[int | None, typer.Option(min=1, help="How many groups; by default a few.")] = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Print a model's topics, grouped into themes. `merge --themes` makes each theme one topic."""
    with connect(url, key) as client:
        found = client.model(model)
        live = found.live_topics(words=0)
        for theme in found.get("hierarchy", themes=themes)["themes"]:
            branch = Tree(Text(f"{printable(theme['label'])} ({theme['share']:.1%})", "bold"))
            for topic in (topic for topic in live if topic["index"] in theme["topics"]):
                branch.add(Text(f"{topic['index']:3} {topic['share']:6.1%}  {printable(topic['label'])}"))
            results.print(branch)


def findings(model: ModelChoice = None, url: Url = DEFAULT_URL, key: Key = None) -> None:
    """Print the topics that the quality report flags, each with the command that would fix it."""
    with connect(url, key) as client:
        found, named = client.model(model), f" -m {model}" if model else ""
        for finding in found.findings():
            results.print(printable(f"Topic {finding['topic']} ({finding['label']})"), style="bold")
            results.print(printable(f"  {finding['message']}"), soft_wrap=True)
            if finding["edit"]:
                results.print(f"  contopic {_command(finding['edit'])}{named}", style="dim")
        if found.verdict:
            tell(found.verdict)


def print_topics(model: Model, words: int = WORDS, only: set[int] | None = None) -> None:
    """Print a row for each topic, the largest first."""
    rows = [_row(topic) for topic in model.live_topics(words) if only is None or topic["index"] in only]
    if rows:
        print_table([*figures("Topic", "Share"), Column("Label", style="bold"), Column("Words")], rows)


def _command(edit: Json) -> str:
    """The arguments that make an edit."""
    parts = [edit["op"], *edit.get("topics", [edit.get("topic")])]
    return " ".join(map(str, parts + (["--into", edit["into"]] if "into" in edit else [])))


def _row(topic: Json) -> list[str]:
    return [str(topic["index"]), f"{topic['share']:.1%}", topic["label"], keywords(topic)]
