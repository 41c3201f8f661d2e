"""`run --once`: one pass of every role, in the order that an article takes."""

import asyncio
from collections import Counter
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass, field

from monitor.fetching.fetcher import open_fetcher
from monitor.operation.presence import present
from monitor.roles import Role
from monitor.roles.alerting import Alerter
from monitor.roles.consuming import start_consumers
from monitor.roles.thread import while_alive
from monitor.services import Services
from storage.progress import Progress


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

            def show_progress() -> None:
                progress("Reading pages", pages.total() - pages["queued"], pages["queued"])

            summary.feeds_read, summary.feeds_failed = await while_alive(
                fetcher.once(), consumers.values(), show_progress, 0.2
            )

    with ExitStack() as running:
        consumers = start_consumers(services, roles, running, through_outages=False)
        running.enter_context(present(services, roles))
        if Role.fetch in roles:
            asyncio.run(fetch())
        if Role.score in roles:
            consumers[Role.score].catch_up("Scoring", progress)
        if alerter and alerter.rules:
            progress("Sending alerts", 0, 0)
            summary.alerts_sent, summary.alerts_waiting = alerter.once()
        if Role.rewrite in roles:
            consumers[Role.rewrite].catch_up("Rewriting", progress)
    summary.scored, summary.rewritten = pulse.scored(), pulse.rewritten()
    return summary
