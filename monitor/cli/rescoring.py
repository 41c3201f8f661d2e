"""`rescore`."""

import os

import typer

from monitor.cli import options, terminal
from monitor.cli.options import ModelOption
from monitor.cli.terminal import say


def rescore(context: typer.Context, model: ModelOption = None) -> None:
    """Move the stored articles to another model. Reports switch once all are done."""
    from consumers import rescoring

    os.nice(10)  # a daemon on this machine goes first
    with options.services(context, model=model) as services, terminal.progress() as progress:
        name = rescoring.rescore(services.database, services.settings.model, progress)
    say(f"The model in force is {name}.")
