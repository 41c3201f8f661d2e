"""The checks on alert settings that need Apprise or the database."""

import logging
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from pydantic import SecretStr
from sqlalchemy import Connection

from consumers.alerting import in_force
from consumers.alerting.rules import Rule
from monitor.settings import Settings
from storage import feeds
from storage.errors import BadInput
from storage.reports import choices

if TYPE_CHECKING:
    from consumers.alerting.targets import Target

log = logging.getLogger(__name__)


def targets_by_rule(settings: Settings) -> dict[str, list["Target"]]:
    @cache
    def opened(address: SecretStr) -> list["Target"]:
        from consumers.alerting.targets import open_targets

        return open_targets(address.get_secret_value(), settings.timeout)

    def of(rule: Rule) -> list["Target"]:
        if rule.to is not None:
            key, addresses = f"alert rule {rule.name}: to", rule.to
        elif settings.alert_url:
            key, addresses = "setting alert_url", [settings.alert_url]
        else:
            raise BadInput(f"alert rule {rule.name}: to: it is missing, and alert_url isn't set")
        try:
            return [target for address in addresses for target in opened(address)]
        except BadInput as error:
            raise BadInput(f"{key}: {error}") from None

    return {rule.name: of(rule) for rule in settings.rules()}


def check_rules(connection: Connection, rules: Sequence[Rule]) -> None:
    """An unknown outlet or group is no error, since its feed may be added later."""
    in_force.check(connection, rules)
    for rule in rules:
        if rule.outlet:
            outlets = [*choices.outlets(connection), *(feed.outlet or "" for feed in feeds.every(connection))]
            _point_out(rule, "outlet", rule.outlet, outlets)
        _point_out(rule, "group", rule.group, list(feeds.groups(connection).values()))


def _point_out(rule: Rule, key: str, names: list[str], existing: list[str]) -> None:
    for name in names:
        if name.lower() not in map(str.lower, existing):
            log.warning("alert rule %s: %s: none is called %s so far", rule.name, key, name)
