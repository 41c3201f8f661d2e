"""The database and the stream that the settings name."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property

from sqlalchemy import URL

from monitor.pulse import Pulse
from monitor.settings import Settings
from storage.database import Database
from storage.stream.embedded import EmbeddedStream
from storage.stream.protocol import Stream


class Services:
    def __init__(self, settings: Settings, exits: ExitStack) -> None:
        self.settings = settings
        self._exits = exits
        self.embedded_file = settings.home / "spinmeter.db"
        self.pulse = Pulse()

    @cached_property
    def database(self) -> Database:
        """Opened on first use, so that a daemon can wait for it."""
        named = self.settings.database_url
        url = named.get_secret_value() if named else URL.create("sqlite", database=str(self.embedded_file))
        return self._exits.enter_context(closing(Database(url)))

    @cached_property
    def stream(self) -> Stream:
        """Opened on first use, so that a report doesn't need the broker."""
        settings = self.settings
        if not settings.kafka_brokers:
            return EmbeddedStream(self.database)
        from storage.stream.kafka import KafkaStream

        stream = KafkaStream(
            settings.kafka_brokers,
            prefix=settings.kafka_prefix,
            partitions=settings.kafka_partitions,
            options=settings.kafka_security(),
        )
        return self._exits.enter_context(closing(stream))


@contextmanager
def open_services(settings: Settings) -> Iterator[Services]:
    with ExitStack() as exits:
        yield Services(settings, exits)
