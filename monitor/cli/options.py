"""Options that several commands share."""

import gc
from contextlib import AbstractContextManager
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli import terminal

if TYPE_CHECKING:
    from monitor.services import Services
    from monitor.settings import Settings


class Format(StrEnum):
    text = "text"
    json = "json"
    jsonl = "jsonl"
    csv = "csv"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="text is for people.")]
ModelOption = Annotated[str | None, typer.Option(help="fast, accurate, a model's folder or its hub name.")]


def settings(context: typer.Context, **flags: object) -> "Settings":
    from monitor.settings import load

    loaded = load(**context.obj | flags)
    terminal.style.json = loaded.log_format == "json"
    return loaded


def services(context: typer.Context, **flags: object) -> AbstractContextManager["Services"]:
    from monitor.services import open_services

    gc.set_threshold(2_000)  # the start is over, and a long run must not gather garbage
    return open_services(settings(context, **flags))
