"""Every Prometheus metric, declared once."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from monitor.operation.status import Status, gather
from monitor.pulse import Pulse
from monitor.roles import USE_STREAM, Role
from monitor.services import Services
from storage.errors import Unavailable


def exposition(services: Services) -> bytes:
    registry = CollectorRegistry(auto_describe=False)
    ProcessCollector(registry=registry)
    registry.register(_Figures(services))
    return generate_latest(registry)


class _Figures(Collector):
    def __init__(self, services: Services) -> None:
        self._services = services

    def collect(self) -> Iterator[Metric]:
        pulse = self._services.pulse
        yield from _of_process(pulse)
        # A service that is known to be down isn't asked, so that the answer comes in time to say so.
        if pulse.looked is not None and pulse.is_up.get("database", True):
            ask_stream = not USE_STREAM.isdisjoint(pulse.roles) and pulse.is_up.get("broker", True)
            with suppress(Unavailable):
                yield from _of_installation(gather(self._services, ask_stream=ask_stream))


def _of_process(pulse: Pulse) -> Iterator[Metric]:
    yield _gauge("role", "The roles of this process.", dict.fromkeys(pulse.roles, 1), "role")
    yield _gauge("service_up", "Whether this process reaches it.", dict(pulse.is_up), "service")
    pages = CounterMetricFamily(
        "spinmeter_pages", "Pages that this process queued, and their ends.", labels=["outcome"]
    )
    for outcome, count in list(pulse.pages.items()):
        pages.add_metric([outcome], count)
    yield pages
    yield CounterMetricFamily("spinmeter_articles_scored", "By this process.", pulse.scored())
    yield CounterMetricFamily("spinmeter_sentences_rewritten", "By this process.", pulse.rewritten())


def _of_installation(status: Status) -> Iterator[Metric]:
    yield _gauge("processes", "Live processes.", {role.value: status.running(role) for role in Role}, "role")
    yield _gauge("lag_messages", "Messages that aren't handled yet.", status.lag, "topic")
    stuck = min((waiting.since for waiting in status.stuck_alerts), default=None)
    for name, meaning, value in (
        ("feeds", "Feeds that are watched.", status.feeds),
        ("feeds_failing", "Feeds whose last poll failed.", status.feeds_failing),
        ("pages_waiting", "Pages still to be read.", status.pages_waiting),
        (
            "last_article_timestamp_seconds",
            "When it was read.",
            status.last_article,
        ),
        ("quarantined_messages", "Messages that couldn't be handled.", status.quarantined),
        ("outbox_alerts", "Deliveries that wait, digests too.", sum(waiting.alerts for waiting in status.outbox)),
        ("outbox_oldest_timestamp_seconds", "When the oldest stuck alert was raised.", stuck),
    ):
        if value is not None:
            yield GaugeMetricFamily(
                f"spinmeter_{name}", meaning, value.timestamp() if isinstance(value, datetime) else value
            )


def _gauge(name: str, meaning: str, values: Mapping[str, float], label: str) -> Metric:
    gauge = GaugeMetricFamily(f"spinmeter_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
