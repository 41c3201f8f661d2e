"""The database for coroutines: each call is one transaction, on a thread of its own."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import TypeVar, TypeVarTuple

from sqlalchemy import Connection

from storage.database import Database

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class AsyncDatabase:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._thread = ThreadPoolExecutor(1, "database")

    async def read(self, query: Callable[[Connection, *Arguments], Result], *arguments: *Arguments) -> Result:
        return await self._run(self._database.read(), lambda connection: query(connection, *arguments))

    async def write(self, change: Callable[[Connection, *Arguments], Result], *arguments: *Arguments) -> Result:
        return await self._run(self._database.write(alone=True), lambda connection: change(connection, *arguments))

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    async def _run(
        self, transaction: AbstractContextManager[Connection], work: Callable[[Connection], Result]
    ) -> Result:
        def run() -> Result:
            with transaction as connection:
                return work(connection)

        return await asyncio.wrap_future(self._thread.submit(run))
