"""The score and rewrite roles, beside whatever else the process does."""

import logging
import os
import threading
from collections.abc import Callable, Collection
from contextlib import ExitStack
from functools import partial
from threading import Event
from typing import Any, Generic, TypeVar

from consumers.handling import Handler
from consumers.loop import Consumer
from consumers.rewriting import RewriteHandler
from consumers.scoring import Scorer
from monitor.roles import Role
from monitor.roles.thread import RoleThread
from monitor.services import Services
from monitor.settings import Settings
from storage.progress import Progress
from storage.stream import embedded
from storage.stream.protocol import ARTICLES

log = logging.getLogger(__name__)

Kind = TypeVar("Kind", bound=Handler[Any])


def scorer(services: Services) -> Scorer:
    return Scorer(services.database, services.stream, services.settings.model, services.settings.rules())


def rewrite_handler(services: Services) -> RewriteHandler:
    return RewriteHandler(services.database, services.settings.rewriter)


class ConsumerThread(RoleThread, Generic[Kind]):
    def __init__(self, services: Services, make: Callable[[Services], Kind], *, through_outages: bool = False) -> None:
        self._stream = services.stream
        self.handler = make(services)
        if services.settings.kafka_brokers:
            embedded.hand_over(services.database, self.handler.topic, self._stream)
        self._consumer = Consumer(self._stream, self.handler, partial(_in_child, make, services.settings))
        super().__init__(self.handler.topic, self._run, through_outages=through_outages)

    def check(self) -> None:
        if self._consumer.hangs():  # a thread can't be stopped, so there is no tidy way out
            log.warning("a batch of %s has hung for an hour, so this process ends", self.handler.topic)
            os._exit(1)
        super().check()

    def catch_up(self, work: str, progress: Progress) -> None:
        """Returns once all that is on the stream now has been handled, here or by another process."""
        mark = self._stream.mark(self.handler.topic)
        total = left = self._stream.backlog(self.handler.topic, mark)
        while left:
            progress(work, total - left, total)
            self._consumer.committed.wait(1)
            self._consumer.committed.clear()
            self.check()
            left = self._stream.backlog(self.handler.topic, mark)

    def _run(self, stop: Event) -> None:
        if self.handler.topic != ARTICLES:
            _give_way()
        self._consumer.run(stop)


def _in_child(make: Callable[[Services], Kind], settings: Settings) -> Kind:
    """Its connections end with it."""
    return make(Services(settings, ExitStack()))


def _give_way() -> None:
    """To the scorer. Linux gives each thread a priority, which those that it starts inherit."""
    if os.uname().sysname == "Linux":
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 19)


def start_consumers(
    services: Services, roles: Collection[Role], running: ExitStack, *, through_outages: bool
) -> dict[Role, ConsumerThread[Any]]:
    """Started, and known to the pulse. The scorer works while the rewriter loads."""
    pulse, started = services.pulse, dict[Role, ConsumerThread[Any]]()
    if Role.score in roles:
        started[Role.score] = running.enter_context(ConsumerThread(services, scorer, through_outages=through_outages))
        scoring: Scorer = started[Role.score].handler
        pulse.scored = lambda: scoring.scored
        pulse.detector = lambda: (scoring.detector.name, scoring.detector.backend.device)
    if Role.rewrite in roles:
        started[Role.rewrite] = running.enter_context(
            ConsumerThread(services, rewrite_handler, through_outages=through_outages)
        )
        rewriting: RewriteHandler = started[Role.rewrite].handler
        pulse.rewritten = lambda: rewriting.rewritten
    return started
