"""What the comparison page compares: each pair of outlets, and each outlet before and from a day."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import combinations
from typing import Any

from sqlalchemy import Connection

from storage.errors import BadInput
from storage.reports.comparison import Comparison, compare
from storage.reports.filters import Filters

MOST_OUTLETS = 6  # as many as a chart has shapes

Side = tuple[str, dict[str, Any]]  # its name, and how its filters differ from the page's


@dataclass(frozen=True, slots=True)
class Difference:
    first: Side
    second: Side
    result: Comparison


def differences(connection: Connection, filters: Filters, split: date | None) -> list[Difference]:
    if len(filters.outlet) > MOST_OUTLETS:
        raise BadInput(f"choose at most {MOST_OUTLETS} outlets")
    if split and not (filters.since or date.min) < split <= (filters.until or date.max):
        raise BadInput("the day that divides the two periods must lie after the first day, and not after the last")
    pairs = list(_pairs(list(dict.fromkeys(filters.outlet)), split))
    results = compare(connection, ((filters.but(**first[1]), filters.but(**second[1])) for first, second in pairs))
    return [Difference(*pair, result) for pair, result in zip(pairs, results, strict=True)]


def _pairs(outlets: list[str], split: date | None) -> Iterator[tuple[Side, Side]]:
    if split:
        for name in outlets:
            yield (
                (f"{name} from {split}", {"outlet": [name], "since": split}),
                (f"{name} before", {"outlet": [name], "until": split - timedelta(1)}),
            )
    yield from combinations([(name, {"outlet": [name]}) for name in outlets], 2)
