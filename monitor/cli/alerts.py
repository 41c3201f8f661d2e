"""`alerts`: the history, a trial of the targets, and what a rule would send."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Annotated

import typer

from monitor.cli import options, terminal
from monitor.cli.options import Format, FormatOption
from monitor.cli.terminal import say, tame
from monitor.text.plurals import counted
from storage.errors import BadInput
from storage.records import Record

app = typer.Typer()

NO_RULES = "no alert is set up: set SPINMETER_ALERT_URL, or add [[alert_rules]] to spinmeter.toml"
COLUMNS = ("id", "raised", "rule", "kind", "outlet", "headline", "url", "rate", "low", "detail", "article_id")
SHOWN = 20

Limit = Annotated[int | None, typer.Option(min=1, max=10**9, help=f"The newest so many; as text, {SHOWN} by default.")]


@app.command("list")
def history(
    context: typer.Context,
    rule: Annotated[str | None, typer.Option(help="Only this rule's.")] = None,
    limit: Limit = None,
    form: FormatOption = Format.text,
) -> None:
    """The alerts that were raised, newest first, and whether each has been sent."""
    from storage.alerting import alerts, outbox

    with options.services(context) as services, services.database.read() as connection:
        found = alerts.history(connection, _most(limit, form), rule=rule)
        _print(found, form, (*COLUMNS, "state"))
        for waiting in outbox.waiting(connection):
            cause = f": {waiting.error}" if waiting.error else "."
            say(f"{counted(waiting.alerts, 'alert')} waiting for {waiting.target or 'the alert role'}{cause}")
        if not found:
            say("No alerts so far." if services.settings.rules() else f"No alerts so far, and {NO_RULES}.")


@app.command()
def test(context: typer.Context) -> None:
    """Send a sample to every target. It isn't stored."""
    from concurrent.futures import ThreadPoolExecutor

    from consumers.alerting.example import sample
    from monitor.roles.alert_setup import targets_by_rule

    routes = targets_by_rule(options.settings(context))
    targets = {target.name: target for targets in routes.values() for target in targets}
    if not targets:
        raise BadInput(NO_RULES)
    notice = sample(datetime.now(UTC))
    with ThreadPoolExecutor(len(targets)) as threads:
        errors = list(threads.map(lambda target: target.send(notice), targets.values()))
    for name, error in zip(targets, errors, strict=True):
        rules = ", ".join(rule for rule, its_targets in routes.items() if name in (t.name for t in its_targets))
        if error:
            terminal.fail(f"{name} (for {rules}): {error}")
        else:
            say(f"Sent a sample to {name} (for {rules}).")
    raise typer.Exit(int(any(errors)))


@app.command()
def preview(
    context: typer.Context,
    name: Annotated[
        str | None, typer.Argument(metavar="[RULE]", help="Without it, every rule, or the default.")
    ] = None,
    limit: Limit = None,
    form: FormatOption = Format.text,
) -> None:
    """What rules would have raised over the stored articles, imported ones too. Nothing is sent."""
    from consumers.alerting import watching
    from consumers.alerting.rules import DEFAULT
    from monitor.roles.alert_setup import check_rules
    from storage.reports.filters import Filters
    from storage.reports.rates import pooled

    with options.services(context) as services, services.database.read() as connection:
        rules = services.settings.rules() or [DEFAULT]
        named = {rule.name: rule for rule in (DEFAULT, *rules)}
        if name and name not in named:
            raise BadInput(f"no rule is called {name}; there are: {', '.join(named)}")
        rules = [named[name]] if name else rules
        check_rules(connection, rules)
        found = {rule.name: list(watching.preview(connection, rule)) for rule in rules}
        scored = pooled(connection, Filters()).articles
    newest = sorted((alert for alerts in found.values() for alert in alerts), key=lambda a: a.raised, reverse=True)
    _print([asdict(alert) for alert in newest[: _most(limit, form)]], form, COLUMNS)
    for rule in rules:
        count = len(found[rule.name])
        share = f" ({count / scored:.1%})" if scored and rule.kind == "article" else ""
        say(f"{rule.name} would have raised {counted(count, 'alert')} over {counted(scored, 'scored article')}{share}.")


def _most(limit: int | None, form: Format) -> int | None:
    return limit or (SHOWN if form is Format.text else None)


def _print(alerts: Sequence[Record], form: Format, columns: Sequence[str]) -> None:
    from monitor.cli import data

    if form is not Format.text:
        data.write(alerts, form, columns)
        return
    for alert in alerts:
        about = ", ".join(filter(None, (f"rule {alert['rule']}", alert.get("state"), f"alert {alert['id']}")))
        print(tame(f"{alert['raised']:%Y-%m-%d %H:%M} UTC  {alert['outlet']}: {alert['headline']}"))
        for line in filter(None, (alert["detail"], alert["url"], about)):
            print(f"    {tame(line)}")
