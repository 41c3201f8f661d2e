"""The `spinmeter` command. Its modules parse and print; each imports the heavy parts only when it runs."""

import gc
import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli import terminal
from monitor.cli.commands import Commands
from storage.errors import SpinmeterError, first_of

app = typer.Typer(
    cls=Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"spinmeter {version('spinmeter')}")
        raise typer.Exit


@app.callback()
def before_any_command(
    context: typer.Context,
    home: Annotated[Path | None, typer.Option(help="The folder of the embedded database.")] = None,
    database_url: Annotated[str | None, typer.Option(help="A PostgreSQL address.")] = None,
    kafka_brokers: Annotated[str | None, typer.Option(help="host:port, several with commas.")] = None,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Watches news outlets for propaganda techniques. Try `spinmeter demo`."""
    context.obj = {"home": home, "database_url": database_url, "kafka_brokers": kafka_brokers}


def main() -> None:
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    sys.setswitchinterval(0.0005)  # or a core waits 5 ms for its next window while Python works
    terminal.prepare()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        app()
    except* BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except* (SpinmeterError, OSError) as errors:
        terminal.fail(first_of(errors))
        raise SystemExit(1) from None
    finally:
        if "torch" not in sys.modules:  # whose libraries would report the objects as leaked
            gc.freeze()  # or Python would search them all once more as it exits
