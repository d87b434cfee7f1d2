"""The commands for a corpus that grows: `append`, `erase`, `results`, `alerts` and `retrain`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer
from rich.table import Column

from cli.commands.arguments import (
    DEFAULT_URL,
    FILES_HELP,
    Key,
    ModelChoice,
    MoreOptions,
    ReadChoices,
    TopicCount,
    Url,
    parse_choices,
    parse_options,
)
from cli.commands.connect import connect
from cli.commands.terminal import (
    number_columns,
    print_table,
    print_topics,
    tell,
    tell_about_model,
    tell_warnings,
)
from client.contopic_client import Client, ContopicError, Corpus, Model
from client.contopic_client.display import printable

CorpusChoice = Annotated[
    str | None, typer.Option("--corpus", help="A corpus's id; by default the model's corpus.")
]


def append(
    files: Annotated[list[Path], typer.Argument(help=FILES_HELP)],
    model: ModelChoice = None,
    corpus: CorpusChoice = None,
    read: ReadChoices = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Add a file's documents to a corpus. A known id replaces its document."""
    with connect(url, key) as client:
        found = _named_corpus(client, corpus, model)
        result = found.add(files, **parse_choices(read))
        counts = ", ".join(f"{result[name]:,} {name}" for name in ("added", "replaced", "unchanged"))
        tell(f"Documents: {counts}. {found.id} now has {result['documents']:,}.")
        tell_warnings(result["warnings"])


def erase(
    ids: Annotated[list[str] | None, typer.Argument(help="The documents' ids.")] = None,
    meta: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=VALUE", help="Instead, all with this value. Repeat it as the filter is."),
    ] = None,
    model: ModelChoice = None,
    corpus: CorpusChoice = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Erase documents for good, with all that is stored of them."""
    with connect(url, key) as client:
        if bool(ids) == bool(meta) or not all("=" in pair for pair in meta or []):
            raise ContopicError("Give either the documents' ids, or --meta FIELD=VALUE.")
        wanted: dict[str, list[str]] = {}
        for field, value in (pair.split("=", 1) for pair in meta or []):
            wanted.setdefault(field, []).append(value)
        found = _named_corpus(client, corpus, model)
        result = found.erase(ids or None, meta=wanted or None)
        unknown = f" Ids that no document has: {result['not_found']:,}." if result["not_found"] else ""
        tell(f"Documents erased: {result['erased']:,}.{unknown} {found.id} now has {result['documents']:,}.")
        tell_warnings(result["warnings"])


def _named_corpus(client: Client, corpus_id: str | None, model: str | None) -> Corpus:
    """The newest model is no default here: it may be somebody else's, and this changes its corpus."""
    if not corpus_id and not model:
        raise ContopicError("Name the corpus with --corpus, or one of its models with --model.")
    return client.corpus(corpus_id) if corpus_id else client.model(model).corpus


def results(
    since: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keeps the place, so that the next run gives only what is new."),
    ] = None,
    model: ModelChoice = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Print the stored documents' topics and mentions as JSON Lines."""
    with connect(url, key) as client:
        found = client.model(model)
        corpus_id, _, cursor = (
            since.read_text().strip().partition(" ") if since and since.exists() else ("", "", "")
        )
        if corpus_id not in ("", found.corpus.id):
            raise ContopicError(f"{since} keeps a place in another corpus, {corpus_id}. Name another file.")
        for items, reached in found.pages_since(cursor or None):
            for item in items:
                typer.echo(json.dumps({"model_id": found.id} | item, ensure_ascii=False).encode())
            if since:
                draft = since.with_name(f"{since.name}.new")
                draft.write_text(f"{found.corpus.id} {reached}\n")
                draft.replace(since)


def alerts(
    model: ModelChoice = None,
    period: Literal["day", "week", "month", "quarter", "year"] = "week",
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Answer as of this day.")] = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Print what has changed in the latest period. If more fits no topic, look for new themes in it."""
    with connect(url, key) as client:
        found = client.model(model)
        answer = found.get("alerts", period=period, date_to=until)
        if not answer["start"]:
            raise ContopicError("No document has a date, or none an early enough one.")
        tell(
            f"The {period} from {answer['start']} has {answer['documents']:,} documents. "
            f"Earlier {period}s: {answer['earlier_periods']}. Alerts: {len(answer['items']) or 'none'}."
        )
        for alert in answer["items"]:
            typer.echo(printable(alert["message"]))
        if any(alert["discovery"] for alert in answer["items"]):
            _print_themes(found, answer["start"])


def _print_themes(model: Model, first_day: str) -> None:
    discovery = model.discover(model.corpus, date_from=first_day)
    tell(discovery.summary)
    if themes := discovery.info["themes"]:
        rows = [
            [str(each["index"]), f"{each['documents']:,}", each["label"], " ".join(each["words"])]
            for each in themes
        ]
        print_table(
            [*number_columns("Theme", "Documents"), Column("Label", style="bold"), Column("Words")], rows
        )
        tell(f"`contopic adopt {themes[0]['index']}` makes the first a topic.")


def retrain(
    model: ModelChoice = None,
    topics: TopicCount = None,
    options: MoreOptions = "{}",
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Train a model again on its corpus as that now is. Topics keep their indexes, and an alias moves."""
    with connect(url, key) as client:
        found = client.model(model)
        alias = model if model not in (None, found.id) else None
        trained = found.retrain(found.corpus, **parse_options(options, topics=topics, alias=alias))
        print_topics(trained)
        tell_about_model(trained)
