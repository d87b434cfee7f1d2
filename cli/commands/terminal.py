"""Writing for people. Results go to standard output, and everything else to standard error."""

from datetime import datetime
from itertools import chain, repeat
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from client.contopic_client import Json, Model
from client.contopic_client.display import display_spans, keywords, legend, misfit_note, printable, size_title

VERDICT_STYLES = {"good": "green", "fair": "yellow", "poor": "red"}
COLOURS = ("dodger_blue1", "dark_orange", "green3", "magenta2", "gold3", "dark_cyan", "red1", "medium_purple")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
SHOWN_WORDS = 8

# Users' text is never read as markup.
results = Console(markup=False, emoji=False, highlight=False)
messages = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)


def tell(message: str, style: str | None = None) -> None:
    """Print one line to standard error."""
    messages.print(" ".join(printable(message).split()), style=style)


def local_time(moment: str) -> str:
    """A time that the service gave, in short."""
    return f"{datetime.fromisoformat(moment).astimezone():%d %b %H:%M}"


def number_columns(*names: str) -> list[Column]:
    """Right-aligned columns with these headings."""
    return [Column(name, justify="right", no_wrap=True) for name in names]


def print_table(columns: list[Column], rows: list[list[str]]) -> None:
    """Print aligned columns. In a pipe, a row is never wrapped."""
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    if not results.is_terminal:
        results.width = 10_000
    results.print(table)


def print_topics(model: Model, words: int = SHOWN_WORDS, only: set[int] | None = None) -> None:
    """Print a row for each topic, the largest first."""
    if topics := [topic for topic in model.live_topics(words) if only is None or topic["index"] in only]:
        columns = [
            *number_columns("Topic", size_title(topics)),
            Column("Label", style="bold"),
            Column("Words"),
        ]
        print_table(columns, [_topic_row(topic) for topic in topics])


def _topic_row(topic: Json) -> list[str]:
    return [str(topic["index"]), f"{topic['size']:.1%}", topic["label"], keywords(topic)]


def tell_about_model(model: Model) -> None:
    """Say what a new model is, what changed from its parent, what is in doubt, and how good it is."""
    tell(model.summary)
    if model.changes:
        tell(f"Changes from {model.info['parent_id']}:")
    for change in model.changes:
        tell(f"- {change}")
    verdict = model.info["verdict"]
    told = [*model.changes, *([verdict["summary"]] if verdict else [])]
    tell_warnings(
        [
            warning
            for warning in model.info["warnings"]
            if not any(each in warning or warning in each for each in told)
        ]
    )
    if model.info["figures"]["example_texts"] and (measured := model.accuracy):
        tell_accuracy(measured)
    if verdict:
        tell(f"Verdict: {verdict['level']}. {model.verdict}", VERDICT_STYLES[verdict["level"]])


def tell_accuracy(measured: Json) -> None:
    """Say how often a text gets its category."""
    tell(
        "Accuracy: {value:.0%} ({low:.0%} to {high:.0%}), cross-validated on {examples:,} examples.".format(
            **measured
        )
    )


def tell_flagged(model: Model) -> None:
    """Name the topics that the verdict has flagged, if there is one."""
    if model.verdict and (flagged := sorted({finding["topic"] for finding in model.findings()})):
        tell(f"Flagged topics: {', '.join(map(str, flagged))}. `contopic findings` says why.")


def tell_warnings(warnings: list[str]) -> None:
    """Pass on the service's warnings about a corpus or a model."""
    for warning in warnings:
        tell(f"Warning: {warning}", "yellow")


def tell_saved(file: Path) -> None:
    """Say where a download is."""
    tell(f"Saved {file} ({file.stat().st_size:,} bytes).")


def print_tagged(result: Json, labels: list[str]) -> None:
    """Colour each word by its likeliest topic, whose index follows wherever the topic changes."""
    lines = legend(result, labels)
    colours = dict(zip(lines, chain(COLOURS, repeat("grey58")), strict=False))
    text = Text()
    for span in display_spans(result):
        text.append(printable(span.text), None if span.topic is None else f"bold {colours[span.topic]}")
        if span.topic is not None and span.opens_topic:
            text.append(str(span.topic).translate(SUBSCRIPTS), colours[span.topic])
    results.print(text)
    if note := misfit_note(result):
        results.print(f"  {note}", style="dim")
    for topic, line in lines.items():
        results.print(printable(line), style=colours[topic])
