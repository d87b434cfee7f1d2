"""The `contopic` command. Commands import what they need when they run, so that --help answers at once."""

import typer

from cli import commands, embedded, service

main = typer.Typer(
    name="contopic",
    help="Contextual topic modelling: a topic for every token.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
main.add_typer(service.commands)
main.add_typer(commands.commands)
main.command(hidden=True)(embedded.embedded)
