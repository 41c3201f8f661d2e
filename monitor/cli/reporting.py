"""`report` and `export`, which take the same filters."""

import sys
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from monitor.cli import data, options, terminal
from monitor.cli.options import Format, FormatOption
from storage.errors import BadInput

if TYPE_CHECKING:
    from monitor.services import Services
    from storage.reports.filters import Filters

Every = Literal["day", "week", "month"]
Outlets = Annotated[list[str] | None, typer.Option("--outlet", help="Only this outlet; it can be repeated.")]
Groups = Annotated[list[str] | None, typer.Option("--group", help="Only this group's outlets; it can be repeated.")]
Since = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="The first day, in UTC.")]
Until = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="The last day, which is included.")]
Opinion = Annotated[bool | None, typer.Option("--opinion/--news", help="Only opinion, or only the rest.")]
Syndicated = Annotated[bool, typer.Option(help="Whether to count stories that several outlets ran.")]

NOTHING = "No articles match. `spinmeter run` and `spinmeter import` bring them in."


def report(
    context: typer.Context,
    every: Annotated[Every | None, typer.Option(help="A row for each period.")] = None,
    outlets: Outlets = None,
    groups: Groups = None,
    since: Since = None,
    until: Until = None,
    opinion: Opinion = None,
    syndicated: Syndicated = True,
    form: FormatOption = Format.text,
) -> None:
    """Each outlet's share of flagged sentences, with a 95% interval."""
    with options.services(context) as services:
        print_report(services, _filters(outlets, groups, since, until, opinion, syndicated), every, form)


def print_report(services: "Services", filters: "Filters", every: Every | None, form: Format) -> None:
    from dataclasses import asdict

    from storage.reports.rates import Rate, rates

    with services.database.read() as connection:
        rows = [asdict(rate) for rate in rates(connection, filters, every)]
    if form is not Format.text:
        data.write(rows, form, list(Rate.__dataclass_fields__))
    elif rows:
        from monitor.cli import views

        views.rates(rows, by_period=bool(every))
    else:
        terminal.say(NOTHING)


def export(
    context: typer.Context,
    what: Annotated[Literal["articles", "sentences"], typer.Argument()],
    unscored: Annotated[bool, typer.Option("--unscored", help="The articles with no score, and why.")] = False,
    outlets: Outlets = None,
    groups: Groups = None,
    since: Since = None,
    until: Until = None,
    opinion: Opinion = None,
    syndicated: Syndicated = True,
    form: FormatOption = Format.text,
) -> None:
    """The articles or sentences behind a report."""
    from storage.reports import rows

    if unscored and what == "sentences":
        raise BadInput("articles with no score have no sentences: use `export articles --unscored`")
    filters = _filters(outlets, groups, since, until, opinion, syndicated)
    with (
        options.services(context) as services,
        services.database.read() as connection,
        terminal.progress(shown=not sys.stdout.isatty()) as progress,
    ):
        total = rows.count(connection, filters, scored=not unscored)
        records = _counting(rows.stored(connection, filters, scored=not unscored), total, progress)
        if form is Format.text:
            _print_lines(records, what)
            if not total:
                terminal.say(NOTHING)
        elif what == "sentences":
            data.write(data.sentence_rows(records), form, data.SENTENCE_COLUMNS)
        else:
            data.write(map(data.with_counts, records) if form is Format.csv else records, form, data.ARTICLE_COLUMNS)


def _counting(records: Iterable[data.Row], total: int, progress: Callable[[str, int, int], None]) -> Iterator[data.Row]:
    for done, record in enumerate(records):
        progress("Exporting", done, total)
        yield record


def _print_lines(records: Iterable[data.Row], what: str) -> None:
    for record in records:
        counts = data.with_counts(record)
        verdict = record["reason"] or f"{counts['flagged']} of {counts['sentences']} flagged"
        day = (record["published"] or "no date")[:10]
        print(terminal.tame(f"{day:10}  {record['outlet']}: {record['title']} ({verdict}) {record['url']}"))
        for sentence in record["sentences"] if what == "sentences" else ():
            print(
                terminal.tame(
                    f"  {'*' if sentence['flagged'] else ' '}{sentence['probability']:4.0%} {sentence['text']}"
                )
            )


def _filters(
    outlets: Outlets, groups: Groups, since: Since, until: Until, opinion: Opinion, syndicated: Syndicated
) -> "Filters":
    from storage.reports.filters import Filters

    if since and until and since > until:
        raise BadInput("--since is after --until")
    return Filters(
        outlets=tuple(outlets or ()),
        groups=tuple(groups or ()),
        since=since and since.replace(tzinfo=UTC),
        before=until.replace(tzinfo=UTC) + timedelta(days=1) if until and until.year < 9999 else None,
        opinion=opinion,
        syndicated=syndicated,
    )
