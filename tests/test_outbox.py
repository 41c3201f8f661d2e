"""Limits, digests and retries, with the clock in the test's hand."""

from contextlib import closing
from datetime import timedelta
from itertools import pairwise

from storage.alerting import routing
from storage.alerting.outbox import HOUR, LONGEST_PAUSE, Outbox, waiting
from storage.database import Database
from tests.alerting import alert, history, raise_all
from tests.stored import THEN

SECOND, MINUTE = timedelta(seconds=1), timedelta(minutes=1)
OUTBOX = Outbox("chat", per_hour=3, gather=MINUTE)


def queue(database, numbers, now=THEN, digest_due=None, rule="default", targets=("chat",)):
    raise_all(database, [alert(number, raised=now, rule=rule) for number in numbers])
    with database.write() as connection:
        for one in routing.unrouted(connection, [rule]):
            routing.route(connection, one, targets, digest_due)


def tries(database, now, refuse=lambda _: False):
    """Each message that is due, as its form and its alerts' numbers."""
    tried = []
    with database.write() as connection:
        while notice := OUTBOX.next(connection, now):
            numbers = [int(alert.id, 16) for alert in notice.alerts]
            tried.append((notice.form, *numbers))
            if refuse(numbers):
                OUTBOX.failed(connection, notice, "it is down", now)
            else:
                OUTBOX.sent(connection, notice, now)
    return tried


def down(_):
    return True


def test_past_the_limit_the_rest_come_as_one_summary_an_hour(database):
    queue(database, range(6))
    assert tries(database, THEN) == [("single", 0), ("single", 1), ("single", 2)]
    queue(database, [6], THEN + SECOND)
    assert tries(database, THEN + SECOND) == []
    assert tries(database, THEN + MINUTE) == [("summary", 3, 4, 5, 6)]
    queue(database, [7, 8], THEN + 2 * MINUTE)
    assert [tries(database, THEN + minutes * MINUTE) for minutes in (2, 5, 59)] == [[], [], []]
    queue(database, [9], THEN + HOUR + 2 * MINUTE)
    assert tries(database, THEN + HOUR + 2 * MINUTE) == [("summary", 7, 8), ("single", 9)]
    assert {alert["state"] for alert in history(database)} == {"sent"}


def test_a_long_outage_ends_in_no_flood_and_no_loss(database):
    for hour in range(12):
        queue(database, [hour], THEN + hour * HOUR)
        tries(database, THEN + hour * HOUR, down)
    arrived = tries(database, THEN + 12 * HOUR)
    assert sorted(form for form, *_ in arrived) == ["single"] * 3 + ["summary"]
    arrived += tries(database, THEN + 13 * HOUR + MINUTE)
    assert sorted(number for _, *numbers in arrived for number in numbers) == list(range(12))


def test_pauses_grow_to_a_limit(database):
    queue(database, [1])
    times = [second for second in range(0, 1800, 10) if tries(database, THEN + second * SECOND, down)]
    pauses = [after - before for before, after in pairwise(times)]
    assert pauses == sorted(pauses)
    assert (pauses[0], pauses[-1]) == (10, LONGEST_PAUSE.total_seconds())
    assert history(database)[0]["state"] == "failing"


def test_messages_that_are_always_refused_hold_up_no_other(database):
    queue(database, [1, 2])
    tries(database, THEN, down)
    for hour, numbers in ((2, [3]), (4, [4, 5, 6])):
        queue(database, numbers, THEN + hour * HOUR)
        tried = tries(database, THEN + hour * HOUR, lambda numbers: numbers[0] < 3)
        assert {("single", number) for number in numbers} <= set(tried)


def test_each_rule_has_its_digest_at_its_time(database):
    queue(database, range(5), digest_due=THEN + HOUR)
    queue(database, [5], digest_due=THEN + HOUR, rule="other")
    queue(database, [6], digest_due=THEN + 25 * HOUR)
    with database.write() as connection:
        OUTBOX.hurry(connection, THEN)
    assert tries(database, THEN + HOUR - SECOND) == []
    assert tries(database, THEN + HOUR) == [("digest", 0, 1, 2, 3, 4), ("digest", 5)]


def test_what_waited_for_a_mistyped_target_goes_to_the_corrected_one(database):
    queue(database, [1], targets=["chat", "mial"])
    assert tries(database, THEN) == [("single", 1)]
    with database.write() as connection:
        routing.recall(connection, ["default"], ["chat", "mail"])
    queue(database, [], targets=["chat", "mail"])
    with database.read() as connection:
        assert [(row.target, row.alerts) for row in waiting(connection)] == [("mail", 1)]


def test_a_lock_has_one_holder(database, database_url):
    with closing(Database(database_url)) as other:
        with database.lock("a") as first, other.lock("a") as second, other.lock("b") as apart:
            assert (first, second, apart) == (True, False, True)
        with other.lock("a") as later:
            assert later
