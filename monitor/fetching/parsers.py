"""A pool of processes for parsing feeds and pages, which holds the interpreter lock too long for threads."""

import asyncio
import ctypes
import multiprocessing
import signal
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import TypeVar, TypeVarTuple

from consumers.children import end_with_parent
from monitor.http.failures import TryLater
from storage.errors import BadInput

LIMIT_SECONDS = 120
CHECK_SECONDS = 0.25

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")


class Parsers:
    def __init__(self, processes: int) -> None:
        self.processes = processes
        self._closing = multiprocessing.RawValue(ctypes.c_bool)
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
        """Cuts short what is being parsed. Killing a worker instead could leave the pool waiting for half a result."""
        self._closing.value = True
        self._pool.shutdown(cancel_futures=True)

    def _start(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(self.processes, multiprocessing.get_context("spawn"), _prepare, (self._closing,))


_deadline = 0.0  # of the call that this worker is in


def _prepare(closing: ctypes.c_bool) -> None:
    def check(*_: object) -> None:
        if closing.value or time.monotonic() > _deadline:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise _Overtime

    signal.signal(signal.SIGALRM, check)
    end_with_parent()


class _Overtime(BaseException):
    """Not an Exception, which the parsers catch freely."""


def _call(work: Callable[[], Result]) -> Result:
    global _deadline
    _deadline = time.monotonic() + LIMIT_SECONDS
    signal.setitimer(signal.ITIMER_REAL, CHECK_SECONDS, CHECK_SECONDS)
    try:
        return work()
    except _Overtime:
        raise BadInput(f"parsing it took over {LIMIT_SECONDS} s") from None
    except BadInput:
        raise
    except Exception as error:  # one strange page must not stop the daemon
        raise BadInput(f"can't be parsed: {error!r:.200}") from None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
