"""A report as HTML. The template escapes every value, and the page's policy lets nothing load or run."""

from datetime import date
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from app.cache.metadata import as_text
from app.exports.html_report import figures
from app.exports.html_report.content import ReportContent
from engine.readers.columns.numerals import shortest
from engine.text.quoting import quoted

POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
# What a quality finding means to someone who did not train the model.
CAUTIONS = {
    "dead": "Hardly used",
    "duplicate": "Overlaps another topic",
    "background": "General words, not a subject",
    "mixed": "Mixes two subjects",
    "incoherent": "No clear subject",
    "language": "A language, not a subject",
}
TRUST = {"good": "Good.", "fair": "Fair: check the quotes.", "poor": "Poor: do not rely on the figures."}


def render(content: ReportContent) -> str:
    """The whole page."""
    return (
        _environment()
        .get_template("report.html")
        .render(
            report=content,
            means=figures.means_figures(content),
            standouts=figures.standouts(content),
            charts=figures.trend_charts(content),
            course=figures.rating_course(content),
            today=date.today(),
        )
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "counted": lambda count, noun: f"{count:,} {noun}{'' if count == 1 else 's'}",
        "decimal": lambda value: f"{value:z,.2f}".replace("-", "−"),
        "percent": _percent,
        "signed": _signed,
        "day": _day,
        "cell": lambda value: quoted(value) if isinstance(value, str) else as_text(value),
        "as_number": shortest,
    }
    environment.globals |= {
        "policy": POLICY,
        "cautions": CAUTIONS,
        "trust": TRUST,
        "min_documents": figures.MIN_DOCUMENTS,
    }
    return environment


def _signed(value: float) -> str:
    """With two decimals, or with three if that would leave no more than one digit."""
    return f"{value:+z.{3 if abs(value) < 0.0995 else 2}f}".replace("-", "−")


def _percent(share: float) -> str:
    if 0 < share < 0.001:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def _day(day: date, period: str = "day") -> str:
    """A date, no more exactly than suits the period."""
    if period in ("year", "decade"):
        return str(day.year)
    return f"{day:%b} {day.year}" if period in ("month", "quarter") else f"{day.day} {day:%b} {day.year}"
