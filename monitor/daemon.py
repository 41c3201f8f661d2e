"""`run`: the roles side by side, until the process is told to stop."""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Collection
from contextlib import ExitStack
from threading import Event

from consumers import outages
from monitor.fetching.fetcher import open_fetcher
from monitor.fetching.schedule import Schedule
from monitor.operation import endpoints
from monitor.operation.presence import present
from monitor.roles import Role
from monitor.roles.alerting import Alerter
from monitor.roles.consuming import start_consumers
from monitor.roles.thread import RoleThread, while_alive
from monitor.services import Services
from storage.errors import Unavailable, first_of

log = logging.getLogger(__name__)

LOOK_SECONDS = 1
TELL_SECONDS = 5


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

    def log_progress(seconds: float = TELL_SECONDS) -> None:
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
        threads: list[RoleThread] = [*running.enter_context(present(services, roles, watch_broker=True))]
        site = None
        if Role.web in roles:
            from monitor.web.server import open_site

            site = running.enter_context(open_site(services, alone=set(roles) == {Role.web}))
        consumers = start_consumers(services, roles, running, through_outages=True)
        if Role.score in roles and pulse.detector:
            name, device = pulse.detector()
            log.info("scoring with %s on the %s", name, "GPU" if device == "cuda" else "CPU")
            if site:
                site.pasted.share(consumers[Role.score].handler)
        threads += [*consumers.values(), *filter(None, [site])]
        threads += [running.enter_context(RoleThread(name, loop, through_outages=True)) for name, loop in loops.items()]
        try:
            log_progress()
            asyncio.run(
                while_alive(
                    fetch() if Role.fetch in roles else asyncio.sleep(math.inf), threads, log_progress, LOOK_SECONDS
                )
            )
        finally:
            log_progress(0)
            pulse.looked = None
