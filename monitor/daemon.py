"""Wires the roles together, for one pass or for good."""

import asyncio
import logging
import math
import time
from collections import Counter
from collections.abc import Callable, Collection, Coroutine
from contextlib import ExitStack
from dataclasses import dataclass, field
from threading import Event
from typing import Any, Protocol, TypeVar

from consumers import outages
from consumers.rewriting import Rewording
from consumers.scoring import Scorer
from monitor.fetching.fetcher import Schedule, open_fetcher
from monitor.operation import endpoints
from monitor.operation.presence import present
from monitor.roles import Role
from monitor.roles.alerting import Alerter
from monitor.roles.consuming import ConsumerThread, rewording, scorer
from monitor.roles.thread import RoleThread
from monitor.services import Services
from storage.errors import Unavailable, first_of
from storage.progress import Progress

log = logging.getLogger(__name__)

Result = TypeVar("Result")

LOOK_SECONDS = 1
TELL_SECONDS = 5


class Watched(Protocol):
    def check(self) -> None:
        """Raises what ended the role's thread."""


@dataclass(slots=True)
class Summary:
    feeds_read: int = 0
    feeds_failed: int = 0
    pages: Counter[str] = field(default_factory=Counter)
    scored: int = 0
    rewritten: int = 0
    alerts_sent: int | None = None  # None with no rules
    alerts_waiting: int = 0


def run_once(services: Services, roles: Collection[Role], progress: Progress) -> Summary:
    summary, pulse = Summary(), services.pulse
    alerter = Alerter(services) if Role.alert in roles else None

    async def fetch() -> None:
        async with open_fetcher(services) as fetcher:
            pages = summary.pages = fetcher.pages.outcomes

            def look() -> None:
                progress("Reading pages", pages.total() - pages["queued"], pages["queued"])

            summary.feeds_read, summary.feeds_failed = await _watched(fetcher.once(), consumers.values(), look, 0.2)

    with ExitStack() as running:
        consumers = _consumers(services, roles, running, through_outages=False)
        running.enter_context(present(services, roles))
        if Role.fetch in roles:
            asyncio.run(fetch())
        if Role.score in roles:
            consumers[Role.score].catch_up(lambda done, total: progress("Scoring", done, total))
        if alerter and alerter.rules:
            progress("Sending alerts", 0, 0)
            summary.alerts_sent, summary.alerts_waiting = alerter.once()
        if Role.rewrite in roles:
            consumers[Role.rewrite].catch_up(lambda done, total: progress("Rewriting", done, total))
    summary.scored, summary.rewritten = pulse.scored(), pulse.rewritten()
    return summary


def run_forever(services: Services, roles: Collection[Role], prepare: Callable[[], object] = object) -> None:
    """Until Ctrl-C or SIGTERM, or an error that waiting can't mend. `prepare` runs once the database answers."""
    pulse = services.pulse

    def start(_: Event) -> None:
        pulse.is_up.clear()
        try:
            prepare()
            _run(services, roles)
        except* Unavailable as errors:
            pulse.is_up[first_of(errors).service] = False
            raise

    with endpoints.served(services):
        outages.through_outages(start, Event())


def _run(services: Services, roles: Collection[Role]) -> None:
    pulse, told, told_at = services.pulse, (0, 0), 0.0

    def look(seconds: float = TELL_SECONDS) -> None:
        nonlocal told, told_at
        pulse.looked = time.monotonic()
        if (counts := (pulse.pages["read"], pulse.scored())) != told and pulse.looked - told_at >= seconds:
            told, told_at = counts, pulse.looked
            log.info("so far: %d articles fetched, %d scored here", *counts)

    async def fetch() -> None:
        async with open_fetcher(services) as fetcher:
            pulse.pages = fetcher.pages.outcomes
            await Schedule(fetcher, pulse).run()

    with ExitStack() as running:
        # Before the models load, so that a mistake in the settings shows at once.
        loops = Alerter(services).loops() if Role.alert in roles else {}
        threads: list[Watched] = [*running.enter_context(present(services, roles, watch_broker=True))]
        site = None
        if Role.web in roles:
            from monitor.web.server import open_site

            site = running.enter_context(open_site(services, alone=set(roles) == {Role.web}))
        consumers = _consumers(services, roles, running, through_outages=True)
        if Role.score in roles and pulse.detector:
            name, device = pulse.detector()
            log.info("scoring with %s on the %s", name, "GPU" if device == "cuda" else "CPU")
            if site:
                site.pasted.share(consumers[Role.score].handler)
        threads += [*consumers.values(), *filter(None, [site])]
        threads += [running.enter_context(RoleThread(name, loop, through_outages=True)) for name, loop in loops.items()]
        try:
            look()
            asyncio.run(
                _watched(fetch() if Role.fetch in roles else asyncio.sleep(math.inf), threads, look, LOOK_SECONDS)
            )
        finally:
            look(0)
            pulse.looked = None


def _consumers(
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
            ConsumerThread(services, rewording, through_outages=through_outages)
        )
        rewriting: Rewording = started[Role.rewrite].handler
        pulse.rewritten = lambda: rewriting.rewritten
    return started


async def _watched(
    work: Coroutine[None, None, Result], threads: Collection[Watched], look: Callable[[], None], seconds: float
) -> Result:
    async with asyncio.TaskGroup() as group:
        task = group.create_task(work)
        while not (await asyncio.wait([task], timeout=seconds))[0]:
            for thread in threads:
                thread.check()
            look()
    return task.result()
