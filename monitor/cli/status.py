"""`status`."""

import json
from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Literal

import typer

from monitor.cli import options


def status(
    context: typer.Context,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 if anything is wrong.")] = False,
    form: Annotated[Literal["text", "json", "jsonl"], typer.Option("--format", help="text is for people.")] = "text",
) -> None:
    """Show what runs, what waits and what is wrong."""
    from monitor.operation.status import gather

    with options.services(context) as services:
        found = gather(services)
    problems = list(found.problems())
    if form == "text":
        from monitor.cli.views.status import show

        show(found, problems)
    else:
        print(json.dumps({"problems": problems, **asdict(found)}, default=datetime.isoformat))
    raise typer.Exit(int(check and bool(problems)))
