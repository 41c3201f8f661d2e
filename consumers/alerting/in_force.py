"""The rules, as the database knows them."""

from collections.abc import Sequence

from sqlalchemy import Connection

from consumers.alerting.rules import Rule
from storage.alerting import alerts
from storage.errors import BadInput
from storage.reports.selection import Selection


def check(connection: Connection, own: Sequence[Rule]) -> None:
    """Only the database knows the techniques of a user's own model."""
    for rule in own:
        try:
            Selection(connection, rule.filters())
        except BadInput as error:
            raise BadInput(f"alert rule {rule.name}: {error}") from None


def rules(connection: Connection, own: Sequence[Rule]) -> list[Rule]:
    """The alert role's too, so that a scorer with no settings for alerts, such as an import's, loses none."""
    stored = map(Rule.model_validate, alerts.stored_rules(connection))
    return list({rule.name: rule for rule in (*stored, *own)}.values())
