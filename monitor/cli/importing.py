"""`import`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

import typer

from monitor.cli import options, terminal
from monitor.cli.options import ModelOption
from monitor.cli.terminal import say
from monitor.roles import Role
from monitor.text.plurals import counted
from storage.errors import BadInput


def import_archives(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(help="JSON Lines or CSV with url, outlet, title, published and text.")],
    wait: Annotated[bool, typer.Option(help="Score here until all is done, or leave it to a running scorer.")] = True,
    date_order: Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="How to read a date like 3/8/17.")] = None,
    model: ModelOption = None,
) -> None:
    """Put an archive through the same stream and scorer."""
    from monitor import importing
    from monitor.files.archives import read_archive
    from monitor.operation.presence import present
    from monitor.roles.consuming import ConsumerThread, scorer

    sent = refused = 0
    with (
        options.services(context, model=model) as services,
        terminal.progress() as progress,
        ConsumerThread(services, scorer) if wait else nullcontext() as scoring,
        present(services, [Role.score] * wait),
    ):
        for path in files:
            for result in importing.publish(services.stream, read_archive(path, date_order)):
                if isinstance(result, BadInput):
                    refused += 1
                    terminal.fail(result)
                else:
                    sent += result
                    progress("Reading", sent, 0)
        if scoring:
            scoring.catch_up("Scoring", progress)
    parts = [f"{counted(sent, 'article')} read", *[f"{refused:,} refused"] * bool(refused)]
    if scoring:
        parts += [f"{scoring.handler.scored:,} newly scored here"]
        parts += [f"{scoring.handler.unscorable:,} that can't be scored"] * bool(scoring.handler.unscorable)
    say(", ".join(parts) + ("." if scoring else "; `spinmeter run --role score` scores them."))
    raise typer.Exit(int(bool(refused)))
