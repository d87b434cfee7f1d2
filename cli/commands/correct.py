"""The commands that correct a model. Each edit gives a new model, and `undo` goes back to the one before."""

from collections.abc import Callable
from typing import Annotated

import typer
from rich.table import Column

from cli.commands.arguments import DEFAULT_URL, Key, ModelChoice, NewLabel, TopicNumber, Url
from cli.commands.connect import connect
from cli.commands.terminal import (
    number_columns,
    print_table,
    print_topics,
    results,
    tell,
    tell_about_model,
    tell_accuracy,
    tell_flagged,
    tell_warnings,
)
from client.contopic_client import Client, ContopicError, Json, Model
from client.contopic_client.display import printable
from client.contopic_client.model import addition, assignments

Preview = Annotated[bool, typer.Option("--preview", help="Only show what would change.")]
SHOWN_CHARACTERS = 160


def merge(
    topics: Annotated[
        list[int] | None, typer.Argument(min=0, help="Two or more. The first keeps its index.")
    ] = None,
    themes: Annotated[
        int | None, typer.Option(min=1, help="Instead, merge each of the themes that `tree --themes` shows.")
    ] = None,
    label: Annotated[str | None, typer.Option(help="Your name for the whole.")] = None,
    model: ModelChoice = None,
    preview: Preview = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Make several topics one."""
    with connect(url, key) as client:
        if (themes is None) != (len(topics or []) > 1) or (themes and topics):
            raise ContopicError("Name two topics or more, or else give --themes.")
        edits = [{"op": "merge", "topics": topics, "label": label}]
        if themes and not (edits := client.model(model).get("hierarchy", themes=themes)["edits"]):
            raise ContopicError("Each of these themes is one topic already. Ask for fewer.")
        _make(client, model, edits, preview)


def split(
    topic: TopicNumber,
    into: Annotated[int, typer.Option(min=2, help="How many parts.")] = 2,
    model: ModelChoice = None,
    preview: Preview = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Make one topic several."""
    with connect(url, key) as client:
        _make(client, model, [{"op": "split", "topic": topic, "into": into}], preview)


def remove(
    topics: Annotated[list[int], typer.Argument(min=0, help="Their indexes.")],
    model: ModelChoice = None,
    preview: Preview = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Remove topics. Their text goes to other topics, or to none."""
    with connect(url, key) as client:
        _make(client, model, [{"op": "remove", "topic": topic} for topic in topics], preview)


def add(
    words: Annotated[list[str] | None, typer.Argument(help="Words of the subject.")] = None,
    description: Annotated[str | None, typer.Option(help="Instead, a sentence that describes it.")] = None,
    text: Annotated[list[str] | None, typer.Option(help="Instead, an example text; repeat it.")] = None,
    document: Annotated[list[str] | None, typer.Option(help="Instead, an example's id; repeat it.")] = None,
    label: NewLabel = None,
    model: ModelChoice = None,
    preview: Preview = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Add a topic that the model has missed."""
    with connect(url, key) as client:
        if sum(map(bool, [words, description, text, document])) != 1:
            raise ContopicError("Give one of these: words, --description, --text or --document.")
        _make(client, model, [addition(words or [], description, text, document, label)], preview)


def assign(
    answers: Annotated[list[str], typer.Argument(metavar="ID=TOPIC...", help="Documents and their topics.")],
    model: ModelChoice = None,
    preview: Preview = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Move documents to topics for good. Those that are like them follow."""
    with connect(url, key) as client:
        pairs = [answer.rpartition("=") for answer in answers]
        if not all(id and topic.isdecimal() for id, _, topic in pairs):
            raise ContopicError(
                "Give each answer as a document's id and a topic's index, such as ticket-17=3."
            )
        _make(client, model, assignments({id: int(topic) for id, _, topic in pairs}), preview)


def doubts(
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many.")] = 20,
    model: ModelChoice = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Print the documents most worth checking, each with its likeliest topics."""
    with connect(url, key) as client:
        found = client.model(model)
        labels = found.labels
        rows = [
            [
                each["id"],
                " / ".join(f"{t} {labels[t]}" for t in each["candidates"][:2]),
                _start_of(each["text"]),
            ]
            for each in found.doubts(limit)
        ]
        print_table([Column("Document"), Column("Topics", style="bold"), Column("Text")], rows)
        tell("Answer with `contopic assign ID=TOPIC ...`, also where the first topic is right.")


def accuracy(model: ModelChoice = None, url: Url = DEFAULT_URL, key: Key = None) -> None:
    """Print how often each category's examples are told right, and the pairs that get confused."""
    with connect(url, key) as client:
        found = client.model(model)
        if not (measured := found.accuracy):
            raise ContopicError("Accuracy needs categories with examples: train with --label-field.")
        labels = found.labels
        rows = [
            [str(each["index"]), f"{each['examples']:,}", f"{each['value']:.0%}", labels[each["index"]]]
            for each in measured["topics"]
        ]
        print_table([*number_columns("Topic", "Examples", "Right"), Column("Label", style="bold")], rows)
        for each in measured["confusions"]:
            tell(f"{labels[each['topic']]} was taken for {labels[each['taken_for']]}: {each['examples']:,}.")
        tell_accuracy(measured)


def _make(client: Client, name: str | None, edits: list[Json], preview: bool) -> None:
    if not preview:
        apply_edit(client, name, lambda parent: parent.edit(*edits))
        return
    answer = client.model(name).preview(*edits)
    rows = [
        [
            each["id"],
            *(" ".join(map(str, each[side])) for side in ("left", "joined")),
            _start_of(each["text"]),
        ]
        for each in answer["examples"]
    ]
    if rows:
        print_table([Column("Document"), *number_columns("From", "To"), Column("Text")], rows)
    for change in answer["changes"]:
        tell(f"- {change['text']}")
    tell_warnings(answer["warnings"])
    tell("This was a preview. Nothing has changed.")


def _start_of(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= SHOWN_CHARACTERS else f"{line[:SHOWN_CHARACTERS]}…"


def undo(
    model: ModelChoice = None,
    delete: Annotated[bool, typer.Option("--delete", help="Delete the model that is left behind.")] = False,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Go back to the model before an edit or a retraining: move the alias back, or delete the later model."""
    with connect(url, key) as client:
        current = client.model(model)
        if not (parent := current.parent):
            raise ContopicError(f"{current.id} has no parent to go back to.")
        if not (_move_alias(model, current, parent) or delete):
            raise ContopicError(
                f"There is no alias to move back. Use -m {parent.id} from now on, "
                f"or delete {current.id} with `contopic undo --delete`."
            )
        parent = current.undo()
        if delete:
            current.delete()
            tell(f"Deleted {current.id}. Its parent is {parent.id}.")
        print_topics(parent)


def apply_edit(client: Client, name: str | None, edit: Callable[[Model], Model]) -> None:
    """Edit the model of this name, and print the topics that have changed. An alias follows the edit."""
    parent = client.model(name)
    model = edit(parent)
    tell(f"Made {model.id}.")
    print_topics(model, only={topic for change in model.info["changes"] for topic in change["topics"]})
    tell_about_model(model)
    tell_flagged(model)
    _move_alias(name, parent, model)


def _move_alias(name: str | None, source: Model, target: Model) -> bool:
    if name is None or name == source.id:
        return False
    target.set_alias(name)
    tell(f"{name} now stands for {target.id}.")
    return True


def findings(model: ModelChoice = None, url: Url = DEFAULT_URL, key: Key = None) -> None:
    """Print the topics that the quality report flags, each with the command that would fix it."""
    with connect(url, key) as client:
        found, named = client.model(model), f" -m {model}" if model else ""
        for finding in found.findings():
            results.print(printable(f"Topic {finding['topic']} ({finding['label']})"), style="bold")
            results.print(printable(f"  {finding['message']}"), soft_wrap=True)
            if finding["edit"]:
                results.print(f"  contopic {_command_for(finding['edit'])}{named}", style="dim")
        if found.verdict:
            tell(found.verdict)


def _command_for(edit: Json) -> str:
    """The arguments that make an edit."""
    parts = [edit["op"], *edit.get("topics", [edit.get("topic")])]
    return " ".join(map(str, parts + (["--into", edit["into"]] if "into" in edit else [])))


def rename(
    name: Annotated[
        str, typer.Argument(help='The new name. For a topic, "" brings the automatic label back.')
    ],
    topic: Annotated[int | None, typer.Option(min=0, help="Rename this topic, not the model.")] = None,
    model: ModelChoice = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Give a model, or one of its topics, a name of your own."""
    with connect(url, key) as client:
        found = client.model(model)
        if topic is None:
            found.rename(name or None)
            tell(f"Renamed {found.id}.")
        else:
            found.rename_topic(topic, name or None)
            print_topics(found, only={topic})


def names(
    write: Annotated[
        bool,
        typer.Option("--write", help="Send words and a few lines to the operator's language model first."),
    ] = False,
    forget: Annotated[bool, typer.Option("--forget", help="Delete what it has written.")] = False,
    themes: Annotated[int | None, typer.Option(min=1, help="How many themes it names, as in `tree`.")] = None,
    model: ModelChoice = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Print each topic's name with a line on it, or have a language model write both."""
    with connect(url, key) as client:
        if (write and forget) or (themes and not write):
            raise ContopicError("Give either --write, with any --themes, or --forget.")
        found = client.model(model)
        if forget:
            found.forget_names()
        if write:
            counts = found.write_names(themes)
            tell("Names written: {written:,}. Without a usable answer: {unusable:,}.".format(**counts))
        rows = [
            [str(topic["index"]), topic["label"], topic["summary"] or topic["description"] or ""]
            for topic in found.live_topics(words=0)
        ]
        print_table([*number_columns("Topic"), Column("Label", style="bold"), Column("In a line")], rows)


def columns(
    kinds: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[COLUMN=KIND]...", help="Correct these to rating, number, date, category or identifier."
        ),
    ] = None,
    decimal: Annotated[str | None, typer.Option(help="Their decimal mark: point or comma.")] = None,
    missing: Annotated[
        str | None, typer.Option(help='Their numbers for no answer, such as 0,99; or "" for none.')
    ] = None,
    scale: Annotated[str | None, typer.Option(help="Their lowest and highest rating, such as 1,5.")] = None,
    corpus: Annotated[str | None, typer.Option(help="A corpus's id; by default the model's own.")] = None,
    model: ModelChoice = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Print what each column of a corpus is taken to be, or correct that. No new training is needed."""
    lists = {"missing": missing, "scale": scale}
    details: Json = {name: text.replace(",", " ").split() for name, text in lists.items() if text is not None}
    details |= {"decimal": decimal} if decimal else {}
    with connect(url, key) as client:
        if not all("=" in pair for pair in kinds or []) or (details and not kinds):
            raise ContopicError("Name each column to correct as COLUMN=KIND, such as shop=category.")
        found = client.corpus(corpus) if corpus else client.model(model).corpus
        if kinds:
            pairs = (pair.rsplit("=", 1) for pair in kinds)
            found.correct_columns({name: {"kind": kind} | details for name, kind in pairs})
        rows = [[name, each["kind"], _convention(each)] for name, each in found.column_types.items()]
        print_table([Column("Column", style="bold"), Column("Kind"), Column("Read with")], rows)
        tell_warnings([warning for each in found.column_types.values() for warning in each["warnings"]])


def _convention(type: Json) -> str:
    parts = [
        type["scale"] and "a scale from {:g} to {:g}".format(*type["scale"]),
        type["unit"] and f"the unit {type['unit']}",
        type["decimal"] and f"a decimal {type['decimal']}",
        type["missing"] and " or ".join(f"{code:g}" for code in type["missing"]) + " for no answer",
        type["date_order"] and f"the order {type['date_order']}",
        type["date_language"] and f"the language {type['date_language']}",
    ]
    return ", ".join(filter(None, parts))
