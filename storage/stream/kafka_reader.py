"""One member of a Kafka consumer group."""

import time
from contextlib import suppress

from kafka import KafkaConsumer
from kafka.errors import CommitFailedError, KafkaTimeoutError, RebalanceInProgressError

from storage.stream.kafka_cluster import CONNECT_SECONDS, Cluster
from storage.stream.protocol import Message

# Heartbeats come from a thread of their own, so a dead reader is noticed soon while a slow batch has long.
SESSION_SECONDS = 7
BATCH_SECONDS = 3600
IDLE_COMMIT_SECONDS = 2
# kafka-python discards a join that ends between two polls, so with no wait at all it would never join.
SHORTEST_POLL_SECONDS = 0.1


class KafkaReader:
    def __init__(self, cluster: Cluster, topic: str, group: str) -> None:
        self._cluster = cluster
        self._consumer = cluster.connect(
            KafkaConsumer,
            group_id=group,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            isolation_level="read_committed",
            allow_auto_create_topics=False,
            session_timeout_ms=SESSION_SECONDS * 1000,
            heartbeat_interval_ms=1000,
            max_poll_interval_ms=BATCH_SECONDS * 1000,
            metrics_enabled=False,
        )
        self._holds_unhandled = False
        self._committed_at = time.monotonic()
        self._consumer.subscribe([topic])
        try:
            with cluster.failures_as_unavailable():
                # Loads the topic's partitions: a member that joins without them assigns none.
                self._consumer.bootstrap(timeout_ms=CONNECT_SECONDS * 1000, refresh=True)
        except BaseException:
            self.close()
            raise

    def poll(self, limit: int, timeout: float) -> list[Message]:
        batches = {}
        with self._cluster.failures_as_unavailable(), suppress(KafkaTimeoutError):
            batches = self._consumer.poll(timeout_ms=max(timeout, SHORTEST_POLL_SECONDS) * 1000, max_records=limit)
        # Other producers may leave out the key or the value; what to do with such a message is the handler's call.
        messages = [
            Message((record.key or b"").decode(errors="replace"), record.value or b"")
            for records in batches.values()
            for record in records
        ]
        if messages:
            self._holds_unhandled = True
        elif not self._holds_unhandled and time.monotonic() - self._committed_at > IDLE_COMMIT_SECONDS:
            # Makes up for a commit lost to a rebalance, steps over transaction markers and notices a dead broker.
            self.commit()
        return messages

    def commit(self) -> None:
        self._holds_unhandled = False
        self._committed_at = time.monotonic()
        # This commits only positions in partitions that are still ours, and they pass only what `poll` returned.
        with self._cluster.failures_as_unavailable(), suppress(CommitFailedError, RebalanceInProgressError):
            self._consumer.commit()

    def close(self) -> None:
        self._consumer.close(autocommit=False, timeout_ms=2000)
