"""The `contopic` command. Commands import what they need when they run, so that --help answers at once."""

from collections.abc import Callable

import typer

from cli import embedded, service
from cli.commands import ask, correct, grow, manage, prepare, train

PANELS: dict[str, list[Callable[..., None]]] = {
    "From a file to topics": [train.report, train.train],
    "Ask a model": [ask.topics, ask.tree, ask.tag, ask.complaints, ask.impact, ask.export],
    "Correct a model": [
        correct.findings,
        correct.accuracy,
        correct.doubts,
        correct.assign,
        correct.merge,
        correct.split,
        correct.remove,
        correct.add,
        correct.undo,
        correct.rename,
        correct.names,
        correct.columns,
    ],
    "Prepare the next round": [prepare.discover, prepare.adopt, prepare.mark, prepare.steer],
    "Keep a corpus up to date": [grow.append, grow.erase, grow.results, grow.alerts, grow.retrain],
    "Manage": [manage.models, manage.jobs, manage.cancel],
}

main = typer.Typer(
    name="contopic",
    help="Contextual topic modelling: a topic for every token.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for service_command in service.serve, service.worker, service.migrate, service.secrets, service.demo:
    main.command()(service_command)
main.command(hidden=True)(embedded.embedded)
for panel, commands in PANELS.items():
    for command in commands:
        main.command(rich_help_panel=panel)(command)
