"""The commands that correct a model. Each edit gives a new model, and `undo` goes back to the one before."""

from collections.abc import Callable
from typing import Annotated

import typer

from cli.commands.arguments import DEFAULT_URL, Key, ModelChoice, NewLabel, TopicNumber, Url
from cli.commands.connect import connect
from cli.commands.terminal import print_topics, results, tell, tell_about_model, tell_flagged
from client.contopic_client import Client, ContopicError, Json, Model
from client.contopic_client.display import printable


def merge(
    topics: Annotated[
        list[int] | None, typer.Argument(min=0, help="Two or more. The first keeps its index and label.")
    ] = None,
    themes: Annotated[
        int | None, typer.Option(min=1, help="Instead, merge each of the themes that `tree --themes` shows.")
    ] = None,
    model: ModelChoice = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Make several topics one."""
    with connect(url, key) as client:
        if (themes is None) != (len(topics or []) > 1) or (themes and topics):
            raise ContopicError("Name two topics or more, or else give --themes.")
        apply_edit(client, model, lambda parent: parent.merge(*topics) if topics else parent.cut(themes))


def split(
    topic: TopicNumber,
    into: Annotated[int, typer.Option(min=2, help="How many parts.")] = 2,
    model: ModelChoice = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Make one topic several."""
    with connect(url, key) as client:
        apply_edit(client, model, lambda parent: parent.split(topic, into))


def remove(
    topics: Annotated[list[int], typer.Argument(min=0, help="Their indexes.")],
    model: ModelChoice = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Remove topics. Their text goes to other topics, or to none."""
    with connect(url, key) as client:
        apply_edit(client, model, lambda parent: parent.remove(*topics))


def add(
    words: Annotated[list[str] | None, typer.Argument(help="Words of the subject.")] = None,
    description: Annotated[str | None, typer.Option(help="Instead, a sentence that describes it.")] = None,
    text: Annotated[list[str] | None, typer.Option(help="Instead, an example text; repeat it.")] = None,
    document: Annotated[list[str] | None, typer.Option(help="Instead, an example's id; repeat it.")] = None,
    label: NewLabel = None,
    model: ModelChoice = None,
    url: Url = DEFAULT_URL,
    key: Key = None,
) -> None:
    """Add a topic that the model has missed."""

    def edit(parent: Model) -> Model:
        return parent.add(
            *words or [], description=description, texts=text, document_ids=document, label=label
        )

    with connect(url, key) as client:
        if sum(map(bool, [words, description, text, document])) != 1:
            raise ContopicError("Give one of these: words, --description, --text or --document.")
        apply_edit(client, model, edit)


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
