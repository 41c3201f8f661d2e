"""Copies a whole database into an empty one of either kind: a backup, a restore, or a move to PostgreSQL."""

import os
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, Connection, Row, Table, func, insert, select

from storage import search
from storage.database import Database, insert_plain
from storage.errors import BadInput, SpinmeterError
from storage.progress import Progress
from storage.records import whole_text
from storage.tables import metadata
from storage.tables.operating import leases, processes
from storage.tables.results import article_words, articles, sentences, spans, story_marks, sums
from storage.tables.streaming import attempts

ROWS_AT_A_TIME = 1_000
# The first two are made anew from the articles, and the others are of processes that ran on the source.
_NOT_COPIED = (sums, article_words, processes, leases, attempts)
_PLAIN = (sentences, spans, story_marks)  # which hold nearly all the rows


def copy(source: Database, target: Database, progress: Progress) -> int:
    """One snapshot, in one transaction, so the target gets all or nothing. Counts the articles."""
    tables = [table for table in metadata.sorted_tables if table not in _NOT_COPIED]
    with source.read() as old, target.write(alone=True) as new:
        if used := next((table.name for table in tables if _count(new, table)), None):
            raise BadInput(f"{target.name} is not empty (it has {used}): name a new database")
        for table in tables:
            total, done, names = _count(old, table), 0, table.c.keys()
            for rows in old.execute(select(table).execution_options(yield_per=ROWS_AT_A_TIME)).partitions():
                progress(f"Copying {table.name}", done, total)
                values = [dict(zip(names, row, strict=True)) for row in rows]
                if table in _PLAIN:
                    insert_plain(new, table, values)
                else:
                    new.execute(insert(table), values)
                if table is articles:
                    search.add(new, {row.id: whole_text(row.title, row.body) for row in rows})
                done += len(rows)
            _number_on(new, table)
        if any(_count(old, table) != _count(new, table) for table in tables) or _sums(old) != _sums(new):
            raise SpinmeterError("the copy doesn't add up to the original, so nothing was written")
        return _count(new, articles)


def back_up(source: Database, path: Path, progress: Progress) -> None:
    """To an SQLite file, which appears only once it is whole. It has feeds' logins, so only its owner may read it."""
    if path.exists():
        raise BadInput(f"{path} exists: name a new file")
    with TemporaryDirectory(dir=path.parent, prefix=".spinmeter-") as folder:
        partial = Path(folder, "backup")
        if source.is_sqlite:
            source.vacuum_into(partial)
        else:
            with closing(Database(URL.create("sqlite", database=str(partial)))) as target:
                copy(source, target, progress)
        partial.chmod(0o600)
        with partial.open("rb") as file:
            os.fsync(file)
        partial.replace(path)


def _count(connection: Connection, table: Table) -> int:
    return connection.scalar(select(func.count()).select_from(table)) or 0


def _sums(connection: Connection) -> set[Row[object]]:
    return set(connection.execute(select(sums).where(sums.c.stored > 0)))


def _number_on(connection: Connection, table: Table) -> None:
    """PostgreSQL's counters don't notice the ids that are given."""
    if connection.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
        counter = func.pg_get_serial_sequence(table.name, serial.name)
        connection.execute(select(func.setval(counter, func.coalesce(func.max(serial), 0) + 1, False)))
