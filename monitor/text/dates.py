"""Dates as feeds, pages and spreadsheets spell them.

General date parsers skip what they don't know and guess the rest. Here every word and number must be
accounted for, or there is no date.
"""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal

from monitor.text.months import month_named
from monitor.text.zones import ZONE_PATTERN, read_zone

DateOrder = Literal["dmy", "mdy"]

_LONGEST = 120
_EARLIEST_YEAR = 1700
_UNSET_CLOCK = datetime(1970, 1, 1, tzinfo=UTC)

_TIMESTAMP = re.compile(r"(\d{10})(?:\d{3}|\.\d+)?")
_COMPACT = re.compile(r"^((?:19|20)\d\d)(\d\d)(\d\d)(?:[T ]?(\d\d)(\d\d)(\d\d)?)?(?!\d)")
_CLOCK = re.compile(
    r"(?:(?<=\d)T|(?<![\d:+]))(?P<hour>\d\d?)"
    r"(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?(?![\d:])|(?= ?[ap]\.?m\b))"
    rf"(?: ?(?P<half>[ap])\.?m\b\.?)?(?: uhr| hrs| h\b)?,? ?\(?(?P<zone>{ZONE_PATTERN})",
    re.IGNORECASE,
)
_DOTTED_CLOCK = re.compile(r"(?<=[ T])(\d\d?)\.(\d\d)(?:\.(\d\d))?(?= ?(?:[ap]m)? ?(?:[A-Z]{1,5}|[+-][\d:]+)?$)")
_ZONE_AFTER_DAY = re.compile(r"(?<=\d{4}-\d\d-\d\d)(?= ?(?:Z|UTC|GMT|[+-]\d\d:\d\d)$)")
_SPELLED_ZONE = re.compile(r"(?:Eastern|Central|Mountain|Pacific)(?: Standard| Daylight)? Time")
_NUMERIC = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th|er|o)\b")
_WORD = re.compile(r"[^\d\s,./|()·•@:–—-]+")


def parse_date(text: str, order: DateOrder | None = None) -> datetime | None:
    """The moment in UTC, or None if it is unreadable or ambiguous. No zone means UTC.

    `order` says how to read a date that is only numbers with the year last, such as 3/8/17.
    """
    if len(text := " ".join(text.split())) > _LONGEST:
        return None
    try:
        moment = _read(_respell(text), order).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    # Publishing systems write year 1 or the Unix epoch for "no date".
    return None if moment.year < _EARLIEST_YEAR or moment == _UNSET_CLOCK else moment


def _respell(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    text = re.sub(r"(\d+) ?[年년] ?(\d+) ?[月월] ?(\d+) ?[日일]", r"\1-\2-\3 ", text)
    text = _SPELLED_ZONE.sub(lambda zone: re.sub("[^A-Z]", "", zone[0]), text)
    if ":" not in text and re.search(r"\d{4}\b.*\.", text):
        text = _DOTTED_CLOCK.sub(lambda clock: ":".join(filter(None, clock.groups())), text)
    return _ZONE_AFTER_DAY.sub("T00:00", _COMPACT.sub(_spell_out, text))


def _spell_out(compact: re.Match[str]) -> str:
    year, month, day, hour, minute, second = compact.groups()
    return f"{year}-{month}-{day}" + (f"T{hour}:{minute}:{second or '00'}" if hour else "")


def _read(text: str, order: DateOrder | None) -> datetime:
    if timestamp := _TIMESTAMP.fullmatch(text):
        return datetime.fromtimestamp(int(timestamp[1]), UTC)
    if not (clock := _CLOCK.search(text)):
        return datetime.combine(_read_day(text, order), time(), UTC)
    day = _read_day(f"{text[: clock.start()]} {text[clock.end() :]}", order)
    return datetime.combine(day, time(), read_zone(clock["zone"])) + _since_midnight(clock)


def _since_midnight(clock: re.Match[str]) -> timedelta:
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    half = (clock["half"] or "").lower()
    if (hour, minute, second) > (24, 0, 0) or minute > 59 or second > 60 or (half == "a" and hour > 12):
        raise ValueError("not a time of day")
    if half and hour <= 12:
        hour = hour % 12 + (12 if half == "p" else 0)
    microseconds = int((clock["fraction"] or "")[:6].ljust(6, "0"))
    return timedelta(hours=hour, minutes=minute, seconds=min(second, 59), microseconds=microseconds)


def _read_day(text: str, order: DateOrder | None) -> date:
    text = _ORDINAL.sub("", text.lower())
    numbers = re.findall(r"\d+", text)
    month = month_named(tuple(_WORD.findall(text)))
    if month and len(numbers) == 2:
        year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
        return date(_full_year(year), month, int(day))
    # Beside three numbers, "mar" is a French, Italian or Spanish Tuesday.
    if (not month or re.match(r"mar\b", text)) and len(numbers) == 3 and (numeric := _NUMERIC.search(text)):
        return _read_numeric_day(numeric, order)
    raise ValueError("not a day, a month and a year")


def _read_numeric_day(numeric: re.Match[str], order: DateOrder | None) -> date:
    start, separator, middle, year = numeric.groups()
    first, second = int(start), int(middle)
    if len(start) == 4:
        return date(first, second, int(year))
    if order is None:
        if separator == "-" and len(year) == 2:
            raise ValueError("the year may be at either end")
        if first > 12 or first == second or (separator == "." and second <= 12):
            order = "dmy"
        elif second <= 12:
            raise ValueError("the day and the month may be either way round")
    day, month = (first, second) if order == "dmy" else (second, first)
    return date(_full_year(year), month, day)


def _full_year(digits: str) -> int:
    if len(digits) == 2:
        return int(digits) + (1900 if int(digits) >= 69 else 2000)  # the POSIX rule
    return int(digits)
