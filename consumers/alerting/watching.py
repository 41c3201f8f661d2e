"""Runs the rules that watch an outlet over time, and replays any rule over what is stored."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from sqlalchemy import Connection

from consumers.alerting import article_rule, dark_rule, spike_rule
from consumers.alerting.rules import Rule
from storage.alerting import alerts
from storage.alerting.alerts import Alert
from storage.database import Database


class Watcher:
    def __init__(self, database: Database, rules: Sequence[Rule]) -> None:
        self._database = database
        self._rules = rules
        self._suspected: set[str] = set()

    def look(self, *, caught_up: bool = False) -> None:
        """Unless scoring has `caught_up`, a silence must be seen twice: after a restart, articles are on their way."""
        with self._database.read() as connection:
            now = datetime.now(UTC)
            risen = [
                a for rule in self._rules if rule.kind == "spike" for a in spike_rule.current(connection, rule, now)
            ]
            dark = [a for rule in self._rules if rule.kind == "dark" for a in dark_rule.current(connection, rule)]
        sure = [alert for alert in dark if caught_up or alert.id in self._suspected]
        self._suspected = {alert.id for alert in dark}
        if risen or sure:
            with self._database.write(alone=True) as connection:
                for alert in sure + [alert for alert in risen if not spike_rule.is_repeat(connection, alert)]:
                    alerts.save(connection, alert)


def preview(connection: Connection, rule: Rule) -> Iterator[Alert]:
    """As if every stored article had arrived when it was published."""
    replay = {"article": article_rule.replay, "spike": spike_rule.replay, "dark": dark_rule.replay}[rule.kind]
    return replay(connection, rule, rule.filters())
