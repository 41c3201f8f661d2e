"""A loop that runs in the background for as long as its `with` block."""

import asyncio
from collections.abc import Callable, Collection, Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from threading import Event
from typing import Self, TypeVar

from consumers import outages

Result = TypeVar("Result")
Loop = Callable[[Event], None]  # it returns soon after the event is set


class RoleThread:
    def __init__(self, name: str, work: Loop, *, through_outages: bool = False) -> None:
        self._name = name
        self._loop = partial(outages.through_outages, work) if through_outages else work
        self._stop = Event()

    def __enter__(self) -> Self:
        thread = ThreadPoolExecutor(1, self._name)
        self._work = thread.submit(self._loop, self._stop)
        thread.shutdown(wait=False)
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        """Lets the work in hand finish."""
        self._stop.set()
        wait([self._work])
        if failure is None:
            self.check()

    def check(self) -> None:
        """Raises what ended the thread, so that a process never runs on without one of its roles."""
        if self._work.done():
            self._work.result()


async def while_alive(
    work: Coroutine[None, None, Result], threads: Collection[RoleThread], each_time: Callable[[], None], seconds: float
) -> Result:
    """Does `work`, unless one of the threads dies first."""
    async with asyncio.TaskGroup() as group:
        task = group.create_task(work)
        while not (await asyncio.wait([task], timeout=seconds))[0]:
            for thread in threads:
                thread.check()
            each_time()
    return task.result()
