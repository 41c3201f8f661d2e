"""A pool of processes for parsing feeds and pages, which holds the interpreter lock too long for threads."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import TypeVar, TypeVarTuple

from monitor.pages.failures import TryLater
from storage.errors import BadInput

LIMIT_SECONDS = 120

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class Parsers:
    def __init__(self, processes: int) -> None:
        self.processes = processes
        self._pool = self._start()

    async def call(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        pool = self._pool
        try:
            # A worker that starts here inherits the mask, so Ctrl-C reaches this process alone.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            try:
                future = pool.submit(_call, partial(function, *arguments))
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            return await asyncio.wrap_future(future)
        except BrokenProcessPool as error:
            if pool is self._pool:
                self._pool = self._start()
            raise TryLater("the process that was parsing it died") from error

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _start(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(self.processes, multiprocessing.get_context("spawn"), initializer=_prepare)


def _prepare() -> None:
    signal.signal(signal.SIGALRM, _give_up)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


class _Overtime(BaseException):
    """Not an Exception, which the parsers catch freely."""


def _give_up(*_: object) -> None:
    raise _Overtime


def _call(work: Callable[[], Result]) -> Result:
    signal.alarm(LIMIT_SECONDS)
    try:
        return work()
    except _Overtime:
        raise BadInput(f"parsing it took over {LIMIT_SECONDS} s") from None
    except BadInput:
        raise
    except Exception as error:  # one strange page must not stop the daemon
        raise BadInput(f"can't be parsed: {error!r:.200}") from None
    finally:
        signal.alarm(0)
