"""Gives each new alert a delivery for each of its rule's targets. Write in a transaction that is `alone`."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, select, update

from storage.database import upsert
from storage.tables.alerting import alerts, deliveries


class Unrouted(NamedTuple):
    id: str
    rule: str
    raised: datetime


def unrouted(connection: Connection, rules: Collection[str]) -> list[Unrouted]:
    query = select(alerts.c.id, alerts.c.rule, alerts.c.raised).where(~alerts.c.routed)
    return [Unrouted(*row) for row in connection.execute(query) if row.rule in rules]


def route(connection: Connection, alert: Unrouted, targets: Collection[str], digest_due: datetime | None) -> None:
    row = {"alert_id": alert.id, "form": "digest" if digest_due else "single", "due": digest_due or alert.raised}
    for target in targets:
        connection.execute(upsert(connection, deliveries).on_conflict_do_nothing(), row | {"target": target})
    connection.execute(update(alerts).where(alerts.c.id == alert.id).values(routed=True))


def recall(connection: Connection, rules: Collection[str], targets: Collection[str]) -> None:
    """What waits for a target that is gone, such as a mistyped one, is routed again."""
    stranded = select(deliveries.c.alert_id, deliveries.c.target, alerts.c.rule).join(alerts)
    stranded = stranded.where(deliveries.c.sent.is_(None), deliveries.c.target.not_in(targets))
    for alert_id, target, rule in connection.execute(stranded).all():
        if rule in rules:
            connection.execute(delete(deliveries).filter_by(alert_id=alert_id, target=target))
            connection.execute(update(alerts).where(alerts.c.id == alert_id).values(routed=False))
