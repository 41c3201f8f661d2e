"""How this process is doing. The roles write here, and the endpoints read."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from secrets import token_hex

STUCK_SECONDS = 120


@dataclass(slots=True)
class Pulse:
    id: str = field(default_factory=lambda: token_hex(8))
    roles: list[str] = field(default_factory=list)
    looked: float | None = None  # when the daemon last found all its threads alive; None until it has started
    is_up: dict[str, bool] = field(default_factory=dict)  # by service
    pages: Counter[str] = field(default_factory=Counter)  # by outcome
    scored: Callable[[], int] = int
    rewritten: Callable[[], int] = int
    detector: Callable[[], tuple[str, str]] | None = None  # its name and device

    def why_unhealthy(self) -> str | None:
        """What a restart could mend. An outage is not that."""
        is_stuck = self.looked is not None and time.monotonic() - self.looked > STUCK_SECONDS
        return "the main loop is stuck" if is_stuck else None

    def why_unready(self) -> str | None:
        return self.why_unhealthy() or self.outage() or ("it is starting" if self.looked is None else None)

    def outage(self) -> str | None:
        return ", ".join(f"it can't use the {name}" for name, is_up in list(self.is_up.items()) if not is_up) or None
