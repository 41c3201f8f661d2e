from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.text.dates import parse_date

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
zones = st.sampled_from([-720, -300, -210, 0, 60, 330, 345, 840]).map(lambda m: timezone(timedelta(minutes=m)))
moments = st.builds(
    lambda seconds, zone: datetime.fromtimestamp(seconds, zone), st.integers(10**8, 3 * 10**9), zone=zones
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mon, 09 Jun 2025 14:30:00 CEST", "2025-06-09T12:30"),
        ("Fri, 13 Jun 2025 00:20 BST", "2025-06-12T23:20"),
        ("Tue, 10 Jun 2025 09:00:00 AEST", "2025-06-09T23:00"),
        ("Thu, 12 June 2025 09:00:00 +05:30", "2025-06-12T03:30"),
        ("Tue, 10 Jun 2025 09:00:00 +530", "2025-06-10T03:30"),
        ("Tue, 10 Jun 2025 09:00:00 GMT+2", "2025-06-10T07:00"),
        ("Tue, 10 Jun 2025 09:00:00 +0530 IST", "2025-06-10T03:30"),
        ("Tue, 10 Jun 2025 09:00:00 Europe/Dublin", "2025-06-10T08:00"),
        ("Tue, 10 Jun 2025 09:00:00 Etc/GMT+2", "2025-06-10T11:00"),
        ("Tue, 10 Jun 2025 09:00:00 (EDT)", "2025-06-10T13:00"),
        ("Tue Jun 10 2025 09:00:00 GMT+0200 (Central European Summer Time)", "2025-06-10T07:00"),
        ("10 Jun 2025 09:00 Eastern Daylight Time", "2025-06-10T13:00"),
        ("Tue Jun 10 09:00:00 EDT 2025", "2025-06-10T13:00"),
        ("Tue Jun 10 09:00:00 -0400 2025", "2025-06-10T13:00"),
        ("Tuesday, 10-Jun-25 09:00:00 GMT", "2025-06-10T09:00"),
        ("Thu, 07 Dec 17 10:00:29 -0800", "2017-12-07T18:00:29"),
        ("Sun, 07 Dec 97 10:00 Z", "1997-12-07T10:00"),
        ("Tue, Jun 10 2025 02:15:00 PM GMT", "2025-06-10T14:15"),
        ("Tuesday, June 10, 2025 - 12:05am", "2025-06-10T00:05"),
        ("Sept. 3rd, 2025 at 12 p.m. ET", "2025-09-03T16:00"),
        ("Jan 3, 2025 9:00 PT", "2025-01-03T17:00"),
        ("3:04 PM EDT, Tue June 10, 2025", "2025-06-10T19:04"),
        ("10 June 2025 14.30 BST", "2025-06-10T13:30"),
        ("2025/6/11 15:07:00 +0000", "2025-06-11T15:07"),
        ("2025-06-10T09:00:00.123456789-04", "2025-06-10T13:00:00.123456"),
        ("2025-06-10T09:00:00+02:00[Europe/Paris]", "2025-06-10T07:00"),
        ("2025-06-10T09:00:00+00:00Z", "2025-06-10T09:00"),
        ("2025-06-10T09:00:00EDT", "2025-06-10T13:00"),
        ("2025-06-10T24:00:00Z", "2025-06-11T00:00"),
        ("2025-06-10+02:00", "2025-06-09T22:00"),
        ("2016-12-31T23:59:60Z", "2016-12-31T23:59:59"),
        ("20250610T090000Z", "2025-06-10T09:00"),
        ("20250610", "2025-06-10T00:00"),
        ("1749546000", "2025-06-10T09:00"),
        ("1749546000000", "2025-06-10T09:00"),
        ("8/29/18", "2018-08-29T00:00"),
        ("29/08/2018 17:00", "2018-08-29T17:00"),
        ("4/4/17", "2017-04-04T00:00"),
        ("01.02.2024", "2024-02-01T00:00"),
        ("mer, 16 nov 2022 00:38:15 +0100", "2022-11-15T23:38:15"),
        ("Seg, 24 Set 2018 19:42:40 -0300", "2018-09-24T22:42:40"),
        ("mar, 10 jun 2025 09:00:00 +0200", "2025-06-10T07:00"),
        ("mar, 11 mar 2025 09:00:00 +0100", "2025-03-11T08:00"),
        ("mar., 17/06/2025 - 09:00", "2025-06-17T09:00"),
        ("Di, 4. März 2025 09:00 MEZ", "2025-03-04T08:00"),
        ("Tue, 07 Okt 2025 09:00:00 GMT", "2025-10-07T09:00"),
        ("1er août 2025 à 14h30", "2025-08-01T14:30"),
        ("10 de junio de 2025", "2025-06-10T00:00"),
        ("Вт, 10 июня 2025 09:00:00 +0300", "2025-06-10T06:00"),
        ("2025年6月10日 09:00", "2025-06-10T09:00"),
    ],
)
def test_spellings(text, expected):
    assert parse_date(text) == datetime.fromisoformat(f"{expected}Z")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "yesterday",
        "2025",
        "June 2025",
        "June 10, 2025 noon",
        "10 June",
        "14:30",
        "01/02/2024",
        "25-06-10",
        "31 June 2025",
        "2025-13-01",
        "10 Jun 2025 14:30 AM",
        "10 Jun 2025 25:30",
        "10 Jun 2025 09:00 IST",
        "Tue Jun 10 09:00:00 AST 2025",
        "10 Jun 2025 09:00 XYZ",
        "10 Jun 2025 09:00 +2500",
        "10 Jun 2025 09:00 Mars/Olympus",
        "10 listopada 2025",  # November in Polish, October in Croatian
        "0001-11-30",
        "Mon, 30 Nov -0001 00:00:00 +0000",
        "Thu, 01 Jan 1970 00:00:00 +0000",
    ],
)
def test_what_is_unreadable_ambiguous_or_a_placeholder_gives_no_date(text):
    assert parse_date(text) is None


@seeded
@given(moments)
def test_every_spelling_of_a_moment_reads_back(moment):
    layouts = ["%Y/%m/%d %H:%M:%S %z", "%A, %B %d, %Y %I:%M:%S %p GMT%z", "%d %b %y %H:%M:%S %z", "%Y%m%dT%H%M%S%z"]
    for text in [moment.isoformat(), format_datetime(moment), *map(moment.strftime, layouts)]:
        assert parse_date(text) == moment, text


@seeded
@given(moments, st.sampled_from([("dmy", "%d/%m/%Y"), ("mdy", "%m/%d/%Y"), ("dmy", "%d-%m-%y"), ("mdy", "%m/%d/%y")]))
def test_a_numeric_date_is_right_with_its_order_and_never_wrong_without(moment, spelling):
    order, layout = spelling
    day = datetime(moment.year, moment.month, moment.day, tzinfo=UTC)
    assert parse_date(day.strftime(layout), order) == day
    assert parse_date(day.strftime(layout)) in (day, None)


@seeded
@given(st.text() | st.lists(st.sampled_from(["Jun", "10", "9999", "23:59", "-", "/", " ", "+14", "PM"])).map("".join))
def test_any_text_gives_utc_or_nothing(text):
    moment = parse_date(text)
    assert moment is None or moment.tzinfo is UTC
