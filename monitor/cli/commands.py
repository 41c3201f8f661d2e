"""Every command, and where it is. Only the one that runs is imported, so that the others cost its start nothing."""

from pkgutil import resolve_name
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup
from typer.main import get_command, get_group

COMMANDS = {
    "run": ("running:run", "Watch the feeds, score, send alerts and serve the site."),
    "demo": ("running:demo", "Try it all on a small invented newsroom."),
    "score": ("scoring:score", "Score texts or pages without storing them."),
    "import": ("importing:import_archives", "Score and store an archive."),
    "report": ("reporting:report", "Each outlet's rate, or its trend."),
    "compare": ("reporting:compare", "The difference between two outlets or periods."),
    "export": ("reporting:export", "The articles or sentences behind a report."),
    "feeds": ("feeds:app", "The feeds and their health."),
    "alerts": ("alerts:app", "See what was sent, and try targets and rules."),
    "review": ("review:app", "Label random sentences, to correct the rates."),
    "status": ("status:status", "What runs, what waits and what is wrong."),
    "quarantine": ("quarantine:app", "Messages that couldn't be handled."),
    "rescore": ("rescoring:rescore", "Move the stored articles to another model."),
    "backup": ("backups:backup", "Write all that is stored to one file."),
    "restore": ("backups:restore", "Read a backup into an empty database."),
    "move": ("backups:move", "Copy the embedded database to PostgreSQL."),
    "delete": ("backups:delete", "Delete articles with their scores, for good."),
    "model": ("model:app", "Train, measure and export models."),
}


class Commands(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.commands = {name: TyperCommand(name, short_help=summary) for name, (_, summary) in COMMANDS.items()}

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if (name := args[0]) in COMMANDS:
            found = resolve_name(f"{__package__}.{COMMANDS[name][0]}")
            alone = typer.Typer(add_completion=False, rich_markup_mode=None)
            if isinstance(found, typer.Typer):
                alone.add_typer(found, name=name, help=COMMANDS[name][1], no_args_is_help=True)
                self.commands[name] = get_group(alone).commands[name]
            else:
                alone.command(name)(found)
                self.commands[name] = get_command(alone)
        return super().resolve_command(ctx, args)
