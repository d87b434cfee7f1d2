"""Tagged text in a terminal."""

from itertools import chain, repeat

from rich.text import Text

from cli.client.connection import Json
from cli.client.terminal import harmless, results

COLOURS = ("dodger_blue1", "dark_orange", "green3", "magenta2", "gold3", "dark_cyan", "red1", "medium_purple")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def print_tagged(text: str, result: Json, labels: list[str]) -> None:
    """Colour each word by its likeliest topic, whose index follows wherever the topic changes."""
    known = [(token, token["topics"][0]["topic"]) for token in result["tokens"] if token["topics"]]
    ranked = sorted({topic for _, topic in known}, key=lambda topic: -result["theta"][topic])
    colours = dict(zip(ranked, chain(COLOURS, repeat("grey58")), strict=False))
    text, line, done, previous = harmless(text), Text(), 0, None
    for token, topic in known:
        line.append(text[done : token["start"]])
        line.append(text[token["start"] : token["end"]], f"bold {colours[topic]}")
        if topic != previous:
            line.append(str(topic).translate(SUBSCRIPTS), colours[topic])
        done, previous = token["end"], topic
    results.print(line.append(text[done:]))
    for topic, colour in colours.items():
        results.print(f"{topic:5} {result['theta'][topic]:4.0%}  {harmless(labels[topic])}", style=colour)
    if not known:
        results.print("  The model knows none of these words.", style="dim")
