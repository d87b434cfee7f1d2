"""Commands that talk to a running service."""

import typer

commands = typer.Typer()
