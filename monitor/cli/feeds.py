"""`feeds add`, `list`, `remove`, `import` and `export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from monitor.cli import data, options, terminal
from monitor.cli.options import Format, FormatOption
from monitor.cli.terminal import say
from monitor.text.plurals import counted
from storage.errors import BadInput
from storage.records import Subscription

if TYPE_CHECKING:
    from monitor.services import Services

app = typer.Typer()

COLUMNS = (
    "url",
    "outlet",
    "group",
    "health",
    "failures",
    "error",
    "last_poll",
    "next_poll",
    "entries",
    "waiting",
    "moved_to",
)


@app.command()
def add(
    context: typer.Context,
    urls: Annotated[list[str], typer.Argument(help="Feeds, news sitemaps, or home pages to find them on.")],
    outlet: Annotated[str | None, typer.Option(help="Whose they are; by default the feed's title.")] = None,
    group: Annotated[str | None, typer.Option(help="A group for the outlet.")] = None,
) -> None:
    """Add feeds, or name the outlet of known ones."""
    import asyncio

    from monitor.fetching.adding import add_feeds
    from storage.addresses import without_login

    with options.services(context) as services:
        results = asyncio.run(add_feeds(services, [Subscription(url, outlet, group) for url in urls]))
    for result in results:
        if isinstance(result, BadInput):
            terminal.fail(result)
        else:
            for feed in result:
                say(f"Following {without_login(feed.url)}" + (f" as {feed.outlet}" if feed.outlet else ""))
    raise typer.Exit(int(any(isinstance(result, BadInput) for result in results)))


@app.command("list")
def list_feeds(context: typer.Context, form: FormatOption = Format.text) -> None:
    """Show each feed's health and last error."""
    from storage.reports.health import feed_health

    with options.services(context) as services, services.database.read() as connection:
        rows = feed_health(connection)
    if form is not Format.text:
        data.write(rows, form, COLUMNS)
    elif not rows:
        say("No feeds yet. `spinmeter feeds add URL` adds one.")
    else:
        from monitor.cli.views import feeds as view

        view.show(rows)


@app.command()
def remove(context: typer.Context, names: Annotated[list[str], typer.Argument(help="Addresses or outlets.")]) -> None:
    """Stop polling feeds. Their articles stay."""
    from storage import feeds
    from storage.addresses import without_login

    with options.services(context) as services, services.database.write(alone=True) as connection:
        matches = {name: feeds.called(connection, name) for name in names}
        removed = {feed.id for found in matches.values() for feed in found}
        for feed_id in removed:
            feeds.remove(connection, feed_id)
    for name in (name for name, found in matches.items() if not found):
        terminal.fail(f"{without_login(name)} is no feed's address or outlet")
    say(f"{counted(len(removed), 'feed')} removed.")
    raise typer.Exit(int(not all(matches.values())))


@app.command("import")
def import_lists(
    context: typer.Context, files: Annotated[list[Path], typer.Argument(help="OPML, CSV or addresses.")]
) -> None:
    """Add the feeds of a list."""
    with options.services(context) as services:
        before = count(services)
        all_added = subscribe_named(services, [str(path) for path in files])
        say(f"{counted(count(services) - before, 'feed')} added.")
    raise typer.Exit(int(not all_added))


@app.command()
def export(
    context: typer.Context,
    form: Annotated[Literal["opml", "csv", "json", "jsonl"], typer.Option("--format", case_sensitive=False)] = "opml",
) -> None:
    """Print the feeds as a list that `feeds import` reads."""
    from dataclasses import asdict

    from monitor.feeds import lists
    from storage import feeds

    with options.services(context) as services, services.database.read() as connection:
        groups = feeds.groups(connection)
        listed = [
            Subscription(feed.url, feed.outlet, groups.get(feed.outlet or "")) for feed in feeds.every(connection)
        ]
    if form in ("opml", "csv"):
        print(lists.write_opml(listed) if form == "opml" else lists.write_csv(listed), end="")
    else:
        data.write(map(asdict, listed), Format(form), ())


def subscribe_named(services: "Services", named: list[str]) -> bool:
    """Adds addresses and the feeds of lists, each list whole or not at all. Says whether all could be added."""
    from monitor.feeds.lists import read_list
    from storage import feeds

    all_added = True
    for name in named:
        try:
            wanted = [Subscription(name)] if "://" in name else read_list(Path(name))
            with services.database.write(alone=True) as connection:
                for one in wanted:
                    feeds.add(connection, one)
        except BadInput as error:
            terminal.fail(error)
            all_added = False
    return all_added


def subscribe_built_in(services: "Services") -> None:
    from monitor.feeds.lists import built_in
    from storage import feeds

    with services.database.write(alone=True) as connection:
        added = sum(feeds.add(connection, one) for one in built_in())
    say(f"No feeds yet, so starting on {added} well-known outlets; `spinmeter feeds` changes them.")


def count(services: "Services") -> int:
    from storage import feeds

    with services.database.read() as connection:
        return len(feeds.every(connection))
