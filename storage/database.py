"""Connections and transactions, the same on SQLite and PostgreSQL."""

import fcntl
import json
import zlib
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Executable,
    NullPool,
    Table,
    create_engine,
    event,
    func,
    make_url,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DatabaseError, DBAPIError, OperationalError, ProgrammingError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from storage.errors import SpinmeterError, Unavailable
from storage.migrations import is_current, is_ours, upgrade

LONGEST_SILENCE = "2min"
READ_ONLY = "25006"  # PostgreSQL's code for a write to a standby
WRITE_LOCK = 0x7370696E  # "spin", as the key of a PostgreSQL advisory lock


class Database:
    """Connects, and brings the tables up to date."""

    def __init__(self, url: str | URL, *, must_exist: bool = False) -> None:
        address = _parse(url)
        self.is_sqlite = address.get_backend_name() == "sqlite"
        # The query can hold a password too.
        self.name = address.database if self.is_sqlite else str(address.set(drivername="postgresql", query={}))
        self._engine = _sqlite_engine(address) if self.is_sqlite else _postgres_engine(address)
        # A lock can be held for long, so its connection is none of those that the other roles wait for.
        self._unpooled = self._engine if self.is_sqlite else _postgres_engine(address, poolclass=NullPool)
        try:
            with self.read() as connection:
                if must_exist and not is_ours(connection):
                    raise SpinmeterError(f"{self.name} is not a database of spinmeter's")
                current = is_current(connection)
            if not current:
                with self.write(alone=True) as connection:
                    upgrade(connection)
        except DatabaseError as error:
            raise SpinmeterError(self._describe(error)) from error

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One snapshot, so that the figures of a report agree with each other."""
        with self._connect() as connection:
            # PostgreSQL overrates the cost of a trend, and would take longer to compile it than to run it.
            connection.exec_driver_sql(
                "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL jit = off"
            )
            yield connection.execution_options(answers={})

    @contextmanager
    def write(self, *, alone: bool = False) -> Iterator[Connection]:
        """One transaction. Those that decide by what they read ask to be `alone`, and take turns."""
        with self._connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                # A writer that is suspended, or whose machine loses power, would keep all others waiting.
                limit = func.set_config("idle_in_transaction_session_timeout", LONGEST_SILENCE, True)
                connection.execute(select(limit, *[func.pg_advisory_xact_lock(WRITE_LOCK)] * alone))
            yield connection
            connection.commit()

    @contextmanager
    def lock(self, name: str) -> Iterator[bool]:
        """Says at once whether it was had. It is free again the moment its holder dies, so no restart waits for it."""
        key = zlib.crc32(name.encode()) >> 1
        if self.is_sqlite:
            with Path(f"{self.name}-lock-{key}").open("a") as file:
                yield _try_lock(file)
            return
        with self._connect(self._unpooled) as connection:
            # A machine that loses power never hangs up.
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '10min'")
            yield bool(connection.scalar(select(func.pg_try_advisory_xact_lock(WRITE_LOCK, key))))
            with suppress(DBAPIError):  # a lost connection has freed it already
                connection.rollback()

    def vacuum_into(self, path: Path) -> None:
        """SQLite's own way to copy a snapshot."""
        with self._connect() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(path),))

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _connect(self, engine: Engine | None = None) -> Iterator[Connection]:
        try:
            with (engine or self._engine).connect() as connection:
                yield connection
        except ProgrammingError as error:  # a missing privilege, most often
            raise SpinmeterError(self._describe(error)) from error
        except DBAPIError as error:
            is_standby = getattr(error.orig, "sqlstate", None) == READ_ONLY
            if isinstance(error, OperationalError) or error.connection_invalidated or is_standby:
                if is_standby:  # after a failover the address may lead elsewhere
                    self._engine.dispose()
                raise Unavailable(self._describe(error)) from error
            if type(error) is DatabaseError:  # a damaged file, which is no fault of what was being written
                raise SpinmeterError(self._describe(error)) from error
            raise
        except PoolTimeout as error:
            raise Unavailable(f"can't use the database {self.name}: every connection to it is busy") from error

    def _describe(self, error: DBAPIError) -> str:
        cause = str(error.orig).partition("\n")[0]
        return f"can't use the database {self.name}: {' '.join(cause.split())}"


def answers(connection: Connection) -> dict[Hashable, Any]:
    """A place for what has been asked of this snapshot, which can't change. In a write, nothing is kept."""
    kept: dict[Hashable, Any] = connection.get_execution_options().get("answers", {})
    return kept


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def put(connection: Connection, table: Table, **row: object) -> None:
    """Inserts a row, or overwrites the one with its primary key."""
    connection.execute(_overwriting(connection.dialect.name, table, tuple(row)), row)


def insert_plain(connection: Connection, table: Table, rows: Sequence[Mapping[str, object]]) -> None:
    """Whole rows of numbers, truth values and text, which need none of SQLAlchemy's slow conversions."""
    if not rows:
        return
    if connection.dialect.name == "sqlite":
        names = table.c.keys()
        connection.exec_driver_sql(f"INSERT INTO {table.name} ({', '.join(names)}) VALUES (:{', :'.join(names)})", rows)
    else:
        # Not as escapes, which a server with the encoding SQL_ASCII refuses.
        given = f"json_populate_recordset(NULL::{table.name}, %s)"
        connection.exec_driver_sql(
            f"INSERT INTO {table.name} SELECT * FROM {given}", (json.dumps(rows, ensure_ascii=False),)
        )


@cache
def _overwriting(dialect: str, table: Table, columns: tuple[str, ...]) -> Executable:
    statement = sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)
    changed = {name: statement.excluded[name] for name in columns}
    return statement.on_conflict_do_update(index_elements=list(table.primary_key), set_=changed)


def _try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _parse(url: str | URL) -> URL:
    hint = "it should look like postgresql://user:password@host:5432/name"
    try:
        address = make_url(url)
    except (ArgumentError, ValueError):
        raise SpinmeterError(f"the database address can't be read: {hint}") from None
    if "@" in (address.host or ""):
        raise SpinmeterError("the database address can't be read: write an @ in the password as %40")
    if address.get_backend_name() in ("postgres", "postgresql"):
        return address.set(drivername="postgresql+psycopg")
    if address.drivername != "sqlite" or address.database in (None, "", ":memory:"):
        raise SpinmeterError(f"the database address names neither PostgreSQL nor an SQLite file: {hint}")
    return address


def _postgres_engine(address: URL, **options: Any) -> Engine:
    defaults = {"connect_timeout": "10", "application_name": "spinmeter", "client_encoding": "utf8"}
    # A server that loses power never hangs up.
    defaults |= {"keepalives_idle": "20", "keepalives_interval": "10", "tcp_user_timeout": "60000"}
    address = address.set(query=defaults | dict(address.query))
    return create_engine(address, pool_pre_ping=True, hide_parameters=True, **options)


def _sqlite_engine(address: URL) -> Engine:
    Path(str(address.database)).parent.mkdir(parents=True, exist_ok=True)
    # With no isolation level the driver opens no transaction by itself; `read` and `write` do.
    engine = create_engine(address, connect_args={"timeout": 60, "isolation_level": None}, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def prepare(driver: Any, _: object) -> None:
        driver.execute("PRAGMA journal_mode = WAL")
        driver.execute("PRAGMA foreign_keys = ON")
        # SQLite's own knows only ASCII.
        driver.create_function("lower", 1, lambda text: text and text.lower(), deterministic=True)

    return engine
