"""`backup`, `restore`, `move` and `delete`: the commands that look after the stored data."""

import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli import options, terminal
from monitor.cli.terminal import say
from monitor.text.plurals import counted
from storage.errors import BadInput

if TYPE_CHECKING:
    from storage.database import Database


def backup(context: typer.Context, file: Annotated[Path, typer.Argument(help="A new file.")]) -> None:
    """Write all that is stored to one SQLite file. The daemon can keep running."""
    from storage import copying

    with options.services(context) as services, terminal.progress() as progress:
        if not services.settings.database_url:
            _existing(services.embedded_file)  # a mistyped home mustn't give an empty backup
        copying.back_up(services.database, file, progress)
    say(f"Written to {file}. `spinmeter restore` reads it into an empty database of either kind.")


def restore(context: typer.Context, file: Annotated[Path, typer.Argument(help="From `spinmeter backup`.")]) -> None:
    """Read a backup into the database, which must be empty."""
    from storage import copying

    with options.services(context) as services, terminal.progress() as progress:
        # Opening a database migrates it, and the backup must stay as it is.
        services.settings.home.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=services.settings.home) as folder:
            spare = shutil.copyfile(_existing(file), Path(folder, file.name))
            with closing(_open(spare)) as source:
                restored = copying.copy(source, services.database, progress)
    say(f"{counted(restored, 'article')} restored.")


def move(
    context: typer.Context,
    url: Annotated[str | None, typer.Argument(help="An empty PostgreSQL database; by default database_url.")] = None,
) -> None:
    """Copy the embedded home to PostgreSQL, whole. The home stays as it is."""
    from monitor.operation import presence
    from storage import copying

    with options.services(context, **({"database_url": url} if url else {})) as services:
        if not services.settings.database_url:
            raise BadInput("name the PostgreSQL database to move to, or set SPINMETER_DATABASE_URL")
        # The write lock keeps out what would be stored after the snapshot, and left behind.
        with closing(_open(services.embedded_file)) as source, source.write() as lock, terminal.progress() as progress:
            if running := presence.running(lock):
                raise BadInput(f"spinmeter still runs on this home, as pid {running[0].pid}: stop it first")
            moved = copying.copy(source, services.database, progress)
        say(f"{counted(moved, 'article')} moved to {services.database.name}. Set SPINMETER_DATABASE_URL to use it.")


def delete(
    context: typer.Context,
    outlet: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Of this outlet; it can be repeated.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="DAY", help="Published on this day of UTC, or before.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Delete them. Without it they are only counted.")] = False,
) -> None:
    """Delete articles with their scores, for good. Reviewers' labels and past alerts stay."""
    from storage import articles
    from storage.reports import exporting
    from storage.reports.filters import Filters

    named = [*(("outlet", name) for name in outlet or ()), *([("until", until)] if until is not None else [])]
    if not named or not all(value.strip() for _, value in named):
        raise BadInput("say which articles to delete, with --outlet or --until, and leave neither empty")
    with options.services(context) as services, terminal.progress() as progress:
        with services.database.read() as connection:
            ids = exporting.ids(connection, Filters.parse(named))
        # In parts, so that the daemon's writes get their turns.
        for start in range(0, len(ids) if yes else 0, exporting.AT_A_TIME):
            progress("Deleting", start, len(ids))
            with services.database.write(alone=True) as connection:
                articles.remove(connection, ids[start : start + exporting.AT_A_TIME])
    say(f"{counted(len(ids), 'article')} {'deleted.' if yes else 'would be deleted; --yes does it.'}")


def _open(file: Path) -> "Database":
    """Never a new one."""
    from sqlalchemy import URL

    from storage.database import Database

    return Database(URL.create("sqlite", database=str(_existing(file))), must_exist=True)


def _existing(file: Path) -> Path:
    if not file.is_file() or not file.stat().st_size:
        raise BadInput(f"there is no database at {file}")
    return file
