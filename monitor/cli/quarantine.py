"""`quarantine list`, `show` and `retry`."""

import sys
from dataclasses import asdict, fields
from typing import Annotated

import typer

from monitor.cli import data, options
from monitor.cli.options import Format, FormatOption
from monitor.cli.terminal import say, tame
from monitor.text.plurals import counted
from storage.errors import BadInput

app = typer.Typer()


@app.command("list")
def list_held(context: typer.Context, form: FormatOption = Format.text) -> None:
    """List them, oldest first, each with its reason."""
    from storage.stream import quarantine

    with options.services(context) as services, services.database.read() as connection:
        held = quarantine.every(connection)
    if form is not Format.text:
        data.write(map(asdict, held), form, [field.name for field in fields(quarantine.Held)])
    elif held:
        from monitor.cli import views

        rows = ([one.id, one.topic, f"{one.received:%Y-%m-%d %H:%M}", one.bytes, one.reason] for one in held)
        views.table(("Id", "Topic", "Received (UTC)", "Bytes", "Reason"), rows, numbers=["Bytes"])
    else:
        say("The quarantine is empty.")


@app.command()
def show(context: typer.Context, name: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Print one message. Into a file or a pipe it goes byte for byte."""
    from storage.stream import quarantine

    with options.services(context) as services, services.database.read() as connection:
        (held,) = quarantine.named(connection, [name])
        value = quarantine.message(connection, held).value
    say(f"On {held.topic}, with the key {held.key!r}: {held.reason}")
    if sys.stdout.isatty():
        print(tame(value.decode(errors="replace")))
    else:
        sys.stdout.buffer.write(value)


@app.command()
def retry(
    context: typer.Context,
    names: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every message in the quarantine.")] = False,
) -> None:
    """Put messages back on their topics, as after an upgrade. One that fails again comes back."""
    from storage.stream import quarantine

    if bool(names) == every:
        raise BadInput("name the messages to retry, or give --all")
    with options.services(context) as services:
        with services.database.read() as connection:
            chosen = quarantine.named(connection, names) if names else quarantine.every(connection)
        for held in chosen:
            with services.database.read() as connection:
                message = quarantine.message(connection, held)
            services.stream.publish(held.topic, [message])
            with services.database.write() as connection:
                quarantine.release(connection, held)
    say(f"{counted(len(chosen), 'message')} back on the stream, for a running daemon or the next `run --once`.")
