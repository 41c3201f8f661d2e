"""The alert role: checks the rules, watches outlets over time, and gives each target a sender of its own."""

import logging
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event

from consumers.alerting.watching import Watcher
from consumers.outages import repeat
from monitor.roles.alert_setup import check_rules, targets_by_rule
from monitor.roles.thread import Loop
from monitor.services import Services
from storage.alerting import alerts, outbox, routing

log = logging.getLogger(__name__)

ROUTE_SECONDS = 0.5
RECALL_SECONDS = 60
WATCH_SECONDS = 15 * 60


class Alerter:
    def __init__(self, services: Services) -> None:
        """Puts its rules in force. With none, that turns alerts off."""
        settings, self._database = services.settings, services.database
        self.rules = {rule.name: rule for rule in settings.rules()}
        self._routes = targets_by_rule(settings)
        self._watcher = Watcher(self._database, settings.rules())
        self._senders = {}
        for target in (target for targets in self._routes.values() for target in targets):
            from consumers.alerting.sending import Sender  # Apprise takes a second to load

            self._senders[target.name] = Sender(self._database, target, settings.alerts_per_hour)
        with self._database.read() as connection:
            check_rules(connection, settings.rules())
        with self._database.write(alone=True) as connection:
            alerts.store_rules(connection, [rule.without_secrets() for rule in self.rules.values()])
            routing.recall(connection, self.rules, self._senders)

    def loops(self) -> dict[str, Loop]:
        """By the name of its thread."""
        if not self.rules:
            return {}
        log.info("alert rules: %s; sent to %s", ", ".join(self.rules), ", ".join(self._senders) or "the site only")
        return {
            "alert routing": partial(repeat, self._route, ROUTE_SECONDS),
            "alert watching": partial(repeat, self._watcher.look, WATCH_SECONDS),
            "alert recalling": partial(repeat, self._recall, RECALL_SECONDS),
            **{name: sender.run for name, sender in self._senders.items()},
        }

    def once(self) -> tuple[int, int]:
        """Counts the deliveries made, and those that still wait."""
        self._watcher.look(caught_up=True)
        self._route()
        stop = Event()
        with ThreadPoolExecutor(len(self._senders) or 1, "alert") as threads:
            try:
                sent = sum(threads.map(lambda sender: sender.once(stop), self._senders.values()))
            finally:
                stop.set()
        with self._database.read() as connection:
            return sent, sum(waiting.alerts for waiting in outbox.waiting(connection))

    def _recall(self) -> None:
        """Not only at the start, when the process that this one replaces may still route to its old target."""
        with self._database.write(alone=True) as connection:
            routing.recall(connection, self.rules, self._senders)

    def _route(self) -> None:
        with self._database.read() as connection:
            # A run without the settings, from another shell, has turned them off.
            is_off = not alerts.stored_rules(connection)
            if not is_off and not routing.unrouted(connection, self.rules):
                return
        with self._database.write(alone=True) as connection:
            if is_off:
                alerts.store_rules(connection, [rule.without_secrets() for rule in self.rules.values()])
            for alert in routing.unrouted(connection, self.rules):
                targets = [target.name for target in self._routes[alert.rule]]
                routing.route(connection, alert, targets, self.rules[alert.rule].digest_due(alert.raised))
