"""How a request fails."""

from datetime import datetime

from storage.errors import BadInput


class TryLater(BadInput):
    """A time-out, a dead connection, a 429 or a 5xx. Any other `BadInput` from a request is final."""

    def __init__(self, message: str, not_before: datetime | None = None) -> None:
        super().__init__(message)
        self.not_before = not_before
