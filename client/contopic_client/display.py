"""What a notebook shows. Every text is escaped, and marked so that MathJax leaves its dollar signs alone."""

import colorsys
import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from .connection import Json

# Eight hues are as many as can be told apart, so a topic's index always stands beside its colour.
HUES = (210, 28, 135, 325, 180, 52, 268, 0)
SHOWN_TEXTS, SHOWN_TOPICS, SHOWN_PHRASES = 50, 100, 2
QUIET = "opacity:0.7"
LEFT = "text-align:left"
CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class DisplaySpan:
    """A stretch of text: a known token with its likeliest topic, or whatever stands between two."""

    text: str
    topic: int | None = None
    p: float = 0
    opens_topic: bool = False


def display_spans(result: Json) -> Iterator[DisplaySpan]:
    """The whole text of a tagged document, cut into its tagged tokens and the text between them."""
    text, done, previous = result["text"], 0, None
    for token in result["tokens"]:
        if token["topics"]:
            best = token["topics"][0]
            yield DisplaySpan(text[done : token["start"]])
            yield DisplaySpan(
                text[token["start"] : token["end"]], best["topic"], best["p"], best["topic"] != previous
            )
            done, previous = token["end"], best["topic"]
    yield DisplaySpan(text[done:])


def topics_in(result: Json) -> list[int]:
    """The document's own topic and each token's likeliest, the largest first."""
    topics = {token["topics"][0]["topic"] for token in result["tokens"] if token["topics"]}
    topics |= {result["topic"]} - {None}
    return sorted(topics, key=lambda topic: -result["theta"][topic])


def legend(result: Json, labels: list[str]) -> dict[int, str]:
    """A line of plain text for each of a document's topics."""
    return {topic: f"{topic:5} {result['theta'][topic]:4.0%}  {labels[topic]}" for topic in topics_in(result)}


def misfit_note(result: Json) -> str | None:
    """A sentence that says why a document has no topic, or None if it has one."""
    if result["theta"] is None:
        return "This text fits no topic: the model knows none of its words."
    if result["topic"] is None:
        nearest = ". The nearest are:" if topics_in(result) else "."
        return f"This text fits no topic (fit {result['fit']:.2f}){nearest}"
    return None


@dataclass(frozen=True, repr=False)
class ColouredTexts:
    """Tagged texts. A notebook colours each word by its topic; a terminal gives the topics in brackets."""

    results: list[Json]
    labels: list[str]

    def __repr__(self) -> str:
        lines = []
        for result in self.results:
            lines.append(
                "".join(span.text + f"[{span.topic}]" * span.opens_topic for span in display_spans(result))
            )
            if note := misfit_note(result):
                lines.append(f"  {note}")
            lines += legend(result, self.labels).values()
        return printable("\n".join(lines))

    def _repr_html_(self) -> str:
        left_out = len(self.results) - SHOWN_TEXTS
        rest = _quiet(f"{left_out:,} more texts are not shown.") if left_out > 0 else ""
        return _output("".join(map(self._html, self.results[:SHOWN_TEXTS])) + rest)

    def _html(self, result: Json) -> str:
        note, topics = misfit_note(result), topics_in(result)[: len(HUES)]
        hues = _distinct_hues(topics)
        text = "".join(self._mark(span, hues) for span in display_spans(result))
        chips = " \N{EM SPACE} ".join(
            f"{_chip(t, hues[t])} {escape(self.labels[t])} {result['theta'][t]:.0%}" for t in topics
        )
        return (
            f'<div dir="auto" style="white-space:pre-wrap;line-height:1.9;max-width:60em">{text}</div>'
            f'<div style="font-size:0.85em;margin:0.2em 0 1em">{_quiet(note) if note else ""}{chips}</div>'
        )

    def _mark(self, span: DisplaySpan, hues: dict[int, int]) -> str:
        if span.topic is None:
            return escape(span.text)
        style = f"{_tint(hues.get(span.topic), 0.1 + 0.3 * span.p)};border-radius:3px;padding:1px 2px"
        hint = escape(f"{span.topic}: {self.labels[span.topic]} (p = {span.p:.2f})")
        index = f'<sub style="{QUIET}">{span.topic}</sub>' if span.opens_topic else ""
        return f'<span style="{style}" title="{hint}">{escape(span.text)}</span>{index}'


def keywords(topic: Json) -> str:
    """A topic's best phrases, and then those of its words that they lack."""
    phrases = [phrase["phrase"] for phrase in topic["phrases"][:SHOWN_PHRASES]]
    covered = " ".join(phrases).lower().split()
    return ", ".join(
        phrases + [word["word"] for word in topic["words"] if word["word"].lower() not in covered]
    )


def topic_table(title: str, notes: list[str], topics: list[Json], findings: list[Json]) -> str:
    """A model's topics with their sizes and their faults, under its title and the notes on it."""
    largest = max((topic["size"] for topic in topics), default=0) or 1
    header = "".join(
        f'<th style="{LEFT}">{name}</th>' for name in ("", "Topic", "Documents", size_title(topics), "Words")
    )
    rows = "".join(_topic_row(topic, largest, findings) for topic in topics[:SHOWN_TOPICS])
    if len(topics) > SHOWN_TOPICS:
        notes = [*notes, f"These are the largest {SHOWN_TOPICS} topics; topics() has all."]
    return _output(
        f"<div><b>{escape(title)}</b></div>{''.join(map(_quiet, notes))}"
        f'<table style="margin:0.6em 0 0"><thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table>'
    )


def size_title(topics: list[Json]) -> str:
    """The heading of these topics' sizes."""
    return f"Of all {topics[0]['size_of']}" if topics else "Size"


def printable(text: str) -> str:
    """The text, of the same length, without the control characters that a terminal would obey."""
    return CONTROLS.sub(" ", text)


def _topic_row(topic: Json, largest: float, findings: list[Json]) -> str:
    hue, width = HUES[topic["index"] % len(HUES)], 5 * topic["size"] / largest
    bar = f'<span style="display:inline-block;height:0.7em;width:{width:.2f}em;{_tint(hue, 0.7)}"></span>'
    documents = "" if topic["documents"] is None else f"{topic['documents']:,}"
    faults = "".join(_quiet(f"⚠ {it['message']}") for it in findings if it["topic"] == topic["index"])
    return (
        f'<tr><td>{_chip(topic["index"], hue)}</td><td style="{LEFT}"><b>{escape(topic["label"])}</b></td>'
        f'<td>{documents}</td><td style="{LEFT};white-space:nowrap">{bar} {topic["size"]:.1%}</td>'
        f'<td style="{LEFT}">{escape(keywords(topic))}{faults}</td></tr>'
    )


def _distinct_hues(topics: list[int]) -> dict[int, int]:
    """A different hue for each, where possible the one that it has in the table of topics."""
    hues: dict[int, int] = {}
    for topic in topics:
        hues[topic] = next(hue for hue in (HUES[topic % len(HUES)], *HUES) if hue not in hues.values())
    return hues


def _tint(hue: int | None, opacity: float) -> str:
    """A translucent background, which suits light and dark themes alike; grey without a hue."""
    parts = colorsys.hls_to_rgb((hue or 0) / 360, 0.55, 0 if hue is None else 0.85)
    red, green, blue = (round(255 * part) for part in parts)  # JupyterLab drops hsla() from a saved output.
    return f"background-color:rgba({red},{green},{blue},{opacity:.2f})"


def _chip(topic: int, hue: int) -> str:
    return f'<span style="{_tint(hue, 0.4)};border-radius:3px;padding:1px 6px">{topic}</span>'


def _quiet(text: str) -> str:
    return f'<div style="{QUIET}">{escape(text)}</div>'


def _output(html: str) -> str:
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
