"""Tagged text in a terminal."""

from itertools import chain, repeat

from rich.text import Text

from cli.commands.terminal import results
from client.contopic_client import Json
from client.contopic_client.display import legend, misfit_note, printable, runs

COLOURS = ("dodger_blue1", "dark_orange", "green3", "magenta2", "gold3", "dark_cyan", "red1", "medium_purple")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def print_tagged(result: Json, labels: list[str]) -> None:
    """Colour each word by its likeliest topic, whose index follows wherever the topic changes."""
    lines = legend(result, labels)
    colours = dict(zip(lines, chain(COLOURS, repeat("grey58")), strict=False))
    text = Text()
    for run in runs(result):
        text.append(printable(run.text), None if run.topic is None else f"bold {colours[run.topic]}")
        if run.topic is not None and run.opens_topic:
            text.append(str(run.topic).translate(SUBSCRIPTS), colours[run.topic])
    results.print(text)
    if note := misfit_note(result):
        results.print(f"  {note}", style="dim")
    for topic, line in lines.items():
        results.print(printable(line), style=colours[topic])
