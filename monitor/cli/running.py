"""`run` and `demo`."""

import sys
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli import alerts, feeds, options, reporting, terminal
from monitor.cli.options import Format, FormatOption, ModelOption
from monitor.cli.terminal import say
from monitor.roles import USUAL, Role
from monitor.text.plurals import counted
from storage.errors import BadInput

if TYPE_CHECKING:
    from monitor.services import Services


Port = Annotated[int | None, typer.Option(min=0, max=65_535, help="The site's port; by default 8642, or a free one.")]


def run(
    context: typer.Context,
    named: Annotated[list[str] | None, typer.Argument(metavar="[FEED_URL or LIST]...", help="Added first.")] = None,
    once: Annotated[
        bool, typer.Option("--once", help="Poll every feed now, finish scoring and alerts, and exit.")
    ] = False,
    role: Annotated[list[Role] | None, typer.Option(help="Run only this role; it can be repeated.")] = None,
    rewrite: Annotated[bool, typer.Option("--rewrite", help="Also suggest neutral wording.")] = False,
    model: ModelOption = None,
    metrics_port: Annotated[int | None, typer.Option(help="Serve /healthz, /readyz and /metrics there.")] = None,
    host: Annotated[str | None, typer.Option(help="The site's address. Any but loopback needs a token.")] = None,
    port: Port = None,
    token: Annotated[str | None, typer.Option(help="The site's password; SPINMETER_WEB_TOKEN hides it better.")] = None,
) -> None:
    """Watch the feeds, score articles, send alerts and serve the site. With no feeds, start on a built-in list."""
    from monitor import daemon

    if once and Role.web in (role or ()):
        raise BadInput("--once exits when its work is done, so it can't serve the site: leave out --role web")
    site = {"web_host": host, "web_port": port, "web_token": token}
    with options.services(context, model=model, metrics_port=metrics_port, **site) as services:
        roles = list(
            dict.fromkeys([*(role or USUAL), *[Role.rewrite] * (rewrite or (services.settings.rewrite and not role))])
        )
        if roles == [Role.alert] and not services.settings.rules():
            raise BadInput(alerts.NO_RULES)
        if once:
            _subscribe(services, roles, named or [])
            raise typer.Exit(0 if _run_once(services, roles) else 1)

        @cache  # a start that an outage cuts short is made again
        def prepare() -> None:
            _subscribe(services, roles, named or [])
            if Role.fetch in roles:
                watched = counted(feeds.count(services), "feed")
                say(f"Watching {watched}. `spinmeter report` shows the rates; Ctrl-C stops.")

        terminal.style.clock = sys.stderr.isatty()
        try:
            daemon.run_forever(services, roles, prepare)
        except KeyboardInterrupt:
            say("Stopped. The next start carries on from here.")


def _subscribe(services: "Services", roles: Collection[Role], named: list[str]) -> None:
    feeds.subscribe_named(services, named)
    if Role.fetch in roles and not feeds.count(services):
        if named:
            raise BadInput("no feed to read")
        feeds.subscribe_built_in(services)


def _run_once(services: "Services", roles: Collection[Role]) -> bool:
    from monitor.once import run_once

    with terminal.progress() as progress:
        summary = run_once(services, roles, progress)
    parts = []
    if Role.fetch in roles:
        parts += [f"{summary.feeds_read:,} of {counted(summary.feeds_read + summary.feeds_failed, 'feed')} read"]
        parts += [f"{counted(summary.pages['read'], 'article')} fetched"]
        outcomes = {"unreadable": "with no article", "postponed": "to try again"}
        parts += [f"{counted(summary.pages[k], 'page')} {words}" for k, words in outcomes.items() if summary.pages[k]]
    if Role.score in roles:
        parts += [f"{counted(summary.scored, 'article')} scored"]
    if Role.rewrite in roles:
        parts += [f"{counted(summary.rewritten, 'sentence')} rewritten"]
    if summary.alerts_sent is not None:
        parts += [f"{counted(summary.alerts_sent, 'alert')} sent"]
        parts += [f"{summary.alerts_waiting:,} waiting"] * bool(summary.alerts_waiting)
    say(", ".join(parts) + ".")
    return Role.fetch not in roles or summary.feeds_read > 0


def demo(
    serve: Annotated[bool | None, typer.Option(help="Then serve the site until Ctrl-C, as on a terminal.")] = None,
    port: Port = None,
    form: FormatOption = Format.text,
) -> None:
    """Run the real pipeline on a small invented newsroom, and keep nothing."""
    from tempfile import TemporaryDirectory

    from monitor import daemon
    from monitor.cli.views import articles as view
    from monitor.demo import newsroom
    from monitor.services import open_services
    from monitor.settings import Settings
    from storage.reports import exporting
    from storage.reports.filters import Filters

    with (
        TemporaryDirectory(prefix="spinmeter-") as home,
        newsroom.serve() as urls,
        # Built without reading any setting, so that invented articles can't reach a real database or broker.
        open_services(Settings.model_construct(home=Path(home), model="fast", web_port=port)) as services,
    ):
        say(f"Reading {len(urls)} invented outlets, served on this machine.")
        feeds.subscribe_named(services, urls)
        _run_once(services, USUAL)
        if form is Format.text:
            with services.database.read() as connection:
                records = exporting.stored(connection, Filters())
                print()
                view.marked(max(records, key=lambda record: sum(s["flagged"] for s in record["sentences"])))
        reporting.print_report(services, Filters(), None, form)
        if sys.stdout.isatty() if serve is None else serve:
            sys.stdout.flush()
            say("Ctrl-C ends the demo.")
            with suppress(KeyboardInterrupt):
                daemon.run_forever(services, [Role.web])
    say("Next: `spinmeter run FEED_URL` watches a real feed, and `spinmeter score FILE` reads a text of yours.")
