"""Commands that talk to a running service."""

import typer

from cli.client import export, jobs, tag, topics, train

commands = typer.Typer()

for command in (train.train, topics.topics, tag.tag, export.export, jobs.jobs, jobs.cancel):
    commands.command(rich_help_panel="Use a running service")(command)
