"""The state of the whole installation, and what is wrong with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from monitor.operation import presence
from monitor.services import Services
from storage import feeds
from storage.addresses import without_login
from storage.alerting import outbox
from storage.alerting.outbox import Waiting
from storage.errors import Unavailable
from storage.processes import Process
from storage.reports import health
from storage.stream import quarantine
from storage.stream.protocol import ARTICLES, SCORED

FEEDS_NAMED = 5
OVERDUE = timedelta(hours=1)
QUIET = timedelta(days=1)
UNROUTED = timedelta(minutes=5)


@dataclass(frozen=True, slots=True)
class Status:
    database: str
    stream: str
    model: str | None
    processes: list[Process]
    feeds: int
    feeds_failing: int
    feeds_overdue: int
    feed_errors: dict[str, str]  # of the few that have failed longest
    pages_waiting: int
    scored: int
    unscored: int
    last_article: datetime | None  # when it was read
    lag: dict[str, int]  # by topic
    stream_error: str | None
    quarantined: int
    outbox: list[Waiting]

    def running(self, role: str) -> int:
        return sum(role in process.roles for process in self.processes)

    @property
    def stuck_alerts(self) -> list[Waiting]:
        """A digest that waits for its hour isn't stuck."""
        late = datetime.now(UTC) - UNROUTED
        return [waiting for waiting in self.outbox if waiting.error or (not waiting.target and waiting.since < late)]

    def problems(self) -> Iterator[str]:
        if self.stream_error:
            yield self.stream_error
        for process in self.processes:
            if process.trouble:
                yield f"{', '.join(process.roles)} on {process.machine}, pid {process.pid}: {process.trouble}"
        if self.lag.get(ARTICLES) and not self.running("score"):
            yield f"articles wait, and no scorer runs: {self.lag[ARTICLES]:,}"
        if self.feeds_overdue:
            cause = "" if self.running("fetch") else ", and no fetcher runs"
            yield f"feeds overdue by over an hour{cause}: {self.feeds_overdue:,}"
        if self.feeds_failing:
            yield f"feeds failing: {self.feeds_failing:,} of {self.feeds:,} (`spinmeter feeds list`)"
        if self.feeds and self.last_article and datetime.now(UTC) - self.last_article > QUIET:
            yield "no article has come for over a day"
        if self.quarantined:
            yield f"messages in the quarantine: {self.quarantined:,} (`spinmeter quarantine list`)"
        for waiting in self.stuck_alerts:
            cause = f"for {waiting.target}, {waiting.error}" if waiting.target else "no alert role has taken them"
            yield f"alerts waiting: {waiting.alerts:,}; {cause}"


def gather(services: Services, *, ask_stream: bool = True) -> Status:
    with services.database.read() as connection:
        progress, running, known = health.progress(connection), presence.running(connection), feeds.every(connection)
        last_article = health.last_article(connection)
        quarantined, waiting = quarantine.count(connection), outbox.waiting(connection)
    topics = [ARTICLES, *[SCORED] * any("rewrite" in process.roles for process in running)] if ask_stream else []
    try:
        lag, error = {topic: services.stream.backlog(topic, services.stream.mark(topic)) for topic in topics}, None
    except Unavailable as outage:
        lag, error = {}, str(outage)
    failing = sorted((feed for feed in known if feed.failures), key=lambda feed: -feed.failures)
    late = datetime.now(UTC) - OVERDUE
    return Status(
        database=str(services.database.name),
        stream=f"Kafka at {brokers}" if (brokers := services.settings.kafka_brokers) else "embedded",
        model=progress.model,
        processes=running,
        feeds=progress.feeds,
        feeds_failing=progress.failing,
        feeds_overdue=sum(feed.next_poll is not None and feed.next_poll < late for feed in known),
        feed_errors={without_login(feed.url): feed.error or "" for feed in failing[:FEEDS_NAMED]},
        pages_waiting=progress.waiting,
        scored=progress.scored,
        unscored=progress.unscored,
        last_article=last_article,
        lag=lag,
        stream_error=error,
        quarantined=quarantined,
        outbox=waiting,
    )
