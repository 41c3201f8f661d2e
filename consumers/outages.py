"""Waits for a database or a broker that has gone away. However many threads notice, it is said once."""

import logging
import time
from collections.abc import Callable
from math import inf
from threading import Event, Lock

from storage.errors import Unavailable, first_of

log = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 8
# A full disk can take a small write and refuse a large one, so a service is back only once all have tried again.
QUIET_SECONDS = 2.5 * LONGEST_PAUSE_SECONDS

_lock = Lock()
_last_failure: dict[str, float] = {}  # by service


def note(error: Unavailable) -> None:
    with _lock:
        if error.service not in _last_failure:
            log.warning("%s; waiting for it", error)
        _last_failure[error.service] = time.monotonic()


def failed_since(service: str, moment: float) -> bool:
    with _lock:
        return _last_failure.get(service, -inf) > moment


def failing() -> list[str]:
    with _lock:
        return list(_last_failure)


def answered(service: str) -> None:
    with _lock:
        if service in _last_failure and time.monotonic() - _last_failure[service] > QUIET_SECONDS:
            del _last_failure[service]
            log.info("the %s is back", service)


def through_outages(work: Callable[[Event], None], stop: Event) -> None:
    """Starts `work` again, after a growing pause, whenever the database or the broker goes away."""
    pause = 1
    while not stop.is_set():
        started = time.monotonic()
        try:
            return work(stop)
        except* Unavailable as errors:
            if time.monotonic() - started > 60:  # it had recovered, so this is a new outage
                pause = 1
            note(first_of(errors))
        stop.wait(pause)
        pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
    return None


def repeat(step: Callable[[], object], seconds: float, stop: Event) -> None:
    while not stop.is_set():
        step()
        stop.wait(seconds)
