"""What a consumer does with a topic's messages."""

import logging
from collections.abc import Sequence
from typing import Any, Protocol, TypeVar

from storage.database import Database
from storage.errors import BadInput
from storage.stream import quarantine
from storage.stream.protocol import Message

log = logging.getLogger(__name__)
Item = TypeVar("Item")

LONGEST_SECONDS = 3_600  # for one batch; anything longer hangs


class Handler(Protocol[Item]):
    topic: str
    database: Database

    @property
    def batch(self) -> int: ...

    def rehearse(self) -> None:
        """Does its work on an easy text and stores nothing. If that fails, no message is to blame."""

    def decode(self, message: Message) -> Item:
        """Raises `BadInput` for a message that no later try could handle."""

    def handle(self, items: Sequence[Item]) -> None:
        """Must be idempotent, because a message can come twice."""


def handle(handler: Handler[Any], messages: Sequence[Message]) -> None:
    items = []
    for message in messages:
        try:
            items.append(handler.decode(message))
        except BadInput as error:
            set_aside(handler, message, str(error))
    if items:
        handler.handle(items)


def set_aside(handler: Handler[Any], message: Message, reason: str) -> None:
    with handler.database.write() as connection:
        quarantine.keep(connection, handler.topic, message, reason)
    log.warning("a message on %s went to the quarantine: %s", handler.topic, reason)
