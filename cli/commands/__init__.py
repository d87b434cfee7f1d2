"""Commands that use a service, through the Python client."""

from collections.abc import Callable

import typer

from cli.commands import discover, edits, export, impact, jobs, models, report, tag, topics, train

PANELS: dict[str, list[Callable[..., None]]] = {
    "From a file to topics": [report.report, train.train],
    "Ask a model": [topics.topics, topics.tree, tag.tag, impact.impact, export.export],
    "Correct a model": [
        topics.findings,
        edits.merge,
        edits.split,
        edits.remove,
        edits.add,
        edits.undo,
        models.rename,
    ],
    "Prepare the next round": [discover.discover, discover.adopt, models.mark, models.steer],
    "Manage": [models.models, jobs.jobs, jobs.cancel],
}

commands = typer.Typer()

for panel, members in PANELS.items():
    for command in members:
        commands.command(rich_help_panel=panel)(command)
