"""Days, weeks, months and years in a time zone. They are worked out here, since SQLite knows no zones."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from storage.reports.filters import Filters

Period = Literal["day", "week", "month", "year"]

# Any zone can convert these days, and their periods, without leaving the years that Python has.
EARLIEST, LATEST = date(1, 3, 1), date(9999, 1, 1)


def first_day(day: date, every: Period) -> date:
    """Weeks start on Monday."""
    if every == "year":
        return date(day.year, 1, 1)
    return day - timedelta({"day": 0, "week": day.weekday(), "month": day.day - 1}[every])


def last_day(first: date, every: Period) -> date:
    return following(first, every) - timedelta(1)


def following(first: date, every: Period) -> date:
    return first_day(first + timedelta({"day": 1, "week": 7, "month": 31, "year": 366}[every]), every)


def midnight(day: date, zone: str) -> datetime:
    """When the day starts there, in UTC."""
    return datetime.combine(day, time(), ZoneInfo(zone)).astimezone(UTC)


def bounds(filters: Filters) -> tuple[datetime, datetime]:
    """The start of the first day, and of the day after the last."""
    since, until = (min(max(day, EARLIEST), LATEST) for day in (filters.since or EARLIEST, filters.until or LATEST))
    return midnight(since, filters.zone), midnight(until + timedelta(1), filters.zone)
