"""When to poll a feed and when to try a page again. No I/O."""

import random
from collections.abc import Sequence
from datetime import datetime, timedelta

from storage.feeds import Feed
from storage.records import Entry

QUIETEST = 24  # times the shortest interval
FIRST_RETRY_SECONDS = 60
LONGEST_RETRY_SECONDS = 6 * 3600
BELIEVE_UNCHANGED_TIMES = 3
TRY_PAGE_FOR = timedelta(days=7)
TRY_PAGE_TIMES = 10
LOOK_AGAIN_TIMES = 6
LOOK_AGAIN_SECONDS = 300


def interval(previous: float | None, listed: Sequence[Entry], new: int, now: datetime, shortest: float) -> float:
    """Seconds to wait: at first the time between its latest entries, then by what each poll finds."""
    if previous is None:
        dates = (entry.published or entry.updated for entry in listed)
        ages = sorted((now - date).total_seconds() for date in dates if date and date <= now)[:10]
        seconds = ages[-1] / len(ages) if ages else 3 * shortest
    else:
        seconds = previous / (1 + new) if new else previous * 1.25
    return min(max(seconds, shortest), QUIETEST * shortest)


def back_off(failures: int, first: float = FIRST_RETRY_SECONDS) -> float:
    """It stops growing, because a feed is never given up."""
    return float(min(first * 2 ** min(failures - 1, 20), max(first, LONGEST_RETRY_SECONDS)))


def after(now: datetime, seconds: float, not_before: datetime | None = None) -> datetime:
    """With jitter, so that feeds added together drift apart."""
    return max(now + timedelta(seconds=seconds * random.uniform(0.9, 1.1)), not_before or now)


def conditions(feed: Feed) -> dict[str, str]:
    """The headers of a conditional request, and none now and then, because validators lie."""
    if feed.unchanged >= BELIEVE_UNCHANGED_TIMES:
        return {}
    headers = {"If-None-Match": feed.etag, "If-Modified-Since": feed.last_modified}
    return {name: value for name, value in headers.items() if value}


def next_look(attempts: int, now: datetime) -> datetime | None:
    """For a page that says it isn't there: a feed can be ahead of its site, and maintenance ends."""
    return after(now, back_off(attempts + 1, LOOK_AGAIN_SECONDS)) if attempts < LOOK_AGAIN_TIMES else None


def gives_up_page(attempts: int, first_seen: datetime, now: datetime) -> bool:
    return attempts >= TRY_PAGE_TIMES and now - first_seen > TRY_PAGE_FOR
