"""How often the spike rule catches a doubled rate within three days, and how often it cries wolf.

python -m benchmarks.spikes
"""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from consumers.alerting.rules import Rule
from consumers.alerting.spike_rule import RECENT, USUAL, over_time
from storage.alerting.timelines import Point

START = datetime(2025, 1, 1, tzinfo=UTC)
SETTLED = START + RECENT + USUAL
RULE = Rule(name="spike", kind="spike")


class Outlet(NamedTuple):
    rate: float
    correlation: float = 0.05  # between the sentences of an article
    swing: float = 0  # the spread of the logarithm of a whole day's rate
    daily: int = 20


CASES = {
    "rate 7%, correlation 0.08": Outlet(0.07, correlation=0.08),
    "rate 5%": Outlet(0.05),
    "rate 10%": Outlet(0.1),
    "rate 20%": Outlet(0.2),
    "rate 2%": Outlet(0.02),
    "rate 0.3%, as of one technique": Outlet(0.003),
    "rate 10%, correlation 0.15": Outlet(0.1, correlation=0.15),
    "rate 10%, whole days vary by 15%": Outlet(0.1, swing=0.15),
    "rate 10%, 200 articles a day, whole days vary by 15%": Outlet(0.1, swing=0.15, daily=200),
}


def published(outlet: Outlet, chance: random.Random, end: datetime, doubled: datetime | None = None) -> Iterator[Point]:
    """At random times, with a median of 30 sentences in their own voice."""
    days = [chance.lognormvariate(0, outlet.swing) for _ in range((end - START).days + 1)]
    now, spread = START, 1 / outlet.correlation - 1
    while (now := now + timedelta(days=chance.expovariate(outlet.daily))) < end:
        mean = outlet.rate * days[(now - START).days] * (2 if doubled and now > doubled else 1)
        rate = chance.betavariate(mean * spread, (1 - mean) * spread)
        sentences = max(3, round(30 * chance.lognormvariate(0, 0.6)))
        yield Point(now, sentences, sum(chance.random() < rate for _ in range(sentences)))


def caught(outlet: Outlet, trials: int) -> float:
    chance = random.Random(1)
    runs = (list(published(outlet, chance, SETTLED + RECENT, SETTLED)) for _ in range(trials))
    return sum(any(alert.raised > SETTLED for alert in over_time(RULE, "", run)) for run in runs) / trials


def false_alarms_a_year(outlet: Outlet, years: int) -> float:
    points = list(published(outlet, random.Random(2), SETTLED + timedelta(days=365 * years)))
    return sum(alert.raised > SETTLED for alert in over_time(RULE, "", points)) / years


def main() -> None:
    print("| outlet | caught within three days | false alarms a year |\n| --- | --- | --- |")
    for name, outlet in CASES.items():
        trials, years = 8_000 // outlet.daily, 1_000 // outlet.daily
        print(f"| {name} | {caught(outlet, trials):.0%} | {false_alarms_a_year(outlet, years):.2f} |", flush=True)


if __name__ == "__main__":
    main()
