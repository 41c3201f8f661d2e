"""The alerts that were raised, and the rules that scorers follow."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select

from storage.database import upsert
from storage.records import Record
from storage.tables.alerting import alert_rules, alerts, deliveries


@dataclass(frozen=True, slots=True)
class Alert:
    id: str  # made from the rule and the event, so that raising it again changes nothing
    rule: str
    kind: str
    raised: datetime
    outlet: str
    headline: str
    detail: str  # the figures, in words
    rate: float | None = None
    low: float | None = None
    article_id: str | None = None
    url: str | None = None
    sentences: list[Record] = field(default_factory=list)  # the strongest first, each with `text` and `techniques`


_FIELDS = [alerts.c[name] for name in Alert.__dataclass_fields__]


def save(connection: Connection, alert: Alert) -> None:
    connection.execute(upsert(connection, alerts).on_conflict_do_nothing(), asdict(alert) | {"routed": False})


def raised_since(connection: Connection, rule: str, outlet: str, moment: datetime) -> bool:
    same = alerts.c.rule == rule, alerts.c.outlet == outlet
    return bool(connection.scalar(select(exists().where(*same, alerts.c.raised > moment))))


def delivered_by(connection: Connection, *of_deliveries: ColumnElement[bool]) -> list[Alert]:
    query = select(*_FIELDS).join(deliveries).where(*of_deliveries).order_by(alerts.c.raised, alerts.c.id)
    return [Alert(*row) for row in connection.execute(query)]


def count(connection: Connection) -> int:
    return connection.scalar(select(func.count()).select_from(alerts)) or 0


def history(connection: Connection, limit: int | None, skip: int = 0, rule: str | None = None) -> list[Record]:
    """Newest first, each with its `deliveries` and a `state`: `sent`, `waiting`, `failing` or `no target`."""
    chosen = select(*_FIELDS, alerts.c.routed).order_by(alerts.c.raised.desc(), alerts.c.id).limit(limit).offset(skip)
    chosen = chosen.where(alerts.c.rule == rule) if rule else chosen
    shown = (deliveries.c[name] for name in ("alert_id", "target", "form", "sent", "failures", "error"))
    query = select(*shown).where(deliveries.c.alert_id.in_(select(chosen.subquery().c.id)))
    by_alert = defaultdict(list)
    for delivery in map(dict, connection.execute(query.order_by(deliveries.c.target)).mappings()):
        by_alert[delivery.pop("alert_id")].append(delivery)
    found = list(map(dict, connection.execute(chosen).mappings()))
    for alert in found:
        alert |= {"state": _state(alert.pop("routed"), by_alert[alert["id"]]), "deliveries": by_alert[alert["id"]]}
    return found


def stored_rules(connection: Connection) -> list[Record]:
    return list(connection.scalars(select(alert_rules.c.rule)))


def store_rules(connection: Connection, rules: list[Record]) -> None:
    """Call it in a transaction that is `alone`."""
    connection.execute(delete(alert_rules))
    if rules:
        connection.execute(insert(alert_rules), [{"name": rule["name"], "rule": rule} for rule in rules])


def _state(routed: bool, its_deliveries: list[Record]) -> str:
    unsent = [delivery for delivery in its_deliveries if not delivery["sent"]]
    if unsent or not routed:
        return "failing" if any(delivery["error"] for delivery in unsent) else "waiting"
    return "sent" if its_deliveries else "no target"
