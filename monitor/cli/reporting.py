"""`report`, `compare` and `export`, which take the same filters."""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from monitor.cli import data, options, terminal
from monitor.cli.filtering import with_filters
from monitor.cli.options import Format, FormatOption
from storage import exported
from storage.errors import BadInput
from storage.progress import Progress
from storage.reports.filters import Filters
from storage.reports.periods import Period

if TYPE_CHECKING:
    from monitor.services import Services

_FORMAT = typer.Option("--format", case_sensitive=False, help="text is for people.")
_DAYS = re.compile(r"([\d-]*)\.\.([\d-]*)")
Side = Annotated[str, typer.Argument(help="An outlet, or days such as 2025-01-01..2025-03-31.")]

# In every format, since a mistyped home would give an empty file with no word of why.
NOTHING = "No articles match in {}. `spinmeter run` and `spinmeter import` bring them in."


@with_filters
def report(
    context: typer.Context,
    filters: Filters,
    every: Annotated[Period | None, typer.Option(help="A row for each period.")] = None,
    form: Annotated[Literal["text", "json", "jsonl", "csv", "html"], _FORMAT] = "text",
) -> None:
    """Each outlet's share of flagged sentences, with a 95% interval."""
    with options.services(context) as services:
        if form == "html":
            from monitor.web.html_report import render

            with services.database.read() as connection:
                print(render(connection, filters, every), flush=True)
        else:
            print_report(services, filters, every, Format(form))


def print_report(services: "Services", filters: Filters, every: Period | None, form: Format) -> None:
    from storage.reports.rates import rates
    from storage.review.corrector import RATE_COLUMNS, Corrector

    with services.database.read() as connection:
        corrector = Corrector(connection, filters)
        rows = list(map(vars, corrector.rows(rates(connection, filters, every), every)))
    if form is not Format.text:
        data.write(rows, form, RATE_COLUMNS)
    elif rows:
        from monitor.cli.views import rates as view

        view.report(rows, by_period=bool(every))
        if corrector.in_use:
            view.corrections(rows, by_period=bool(every))
    if not rows:
        terminal.say(NOTHING.format(services.database.name))


@with_filters
def compare(
    context: typer.Context, filters: Filters, first: Side, second: Side, form: FormatOption = Format.text
) -> None:
    """The difference between two outlets' rates, or two periods', with a 95% interval."""
    from storage.reports import comparison

    sides = _side(first, filters), _side(second, filters)
    with options.services(context) as services, services.database.read() as connection:
        [compared] = comparison.compare(connection, [sides])
    if form is Format.text:
        from monitor.cli.views import rates as view

        view.comparison((first, second), asdict(compared))
    else:
        data.write([row := compared.as_row(first, second)], form, list(row))


def _side(name: str, filters: Filters) -> Filters:
    if days := _DAYS.fullmatch(name):
        if filters.since or filters.until:
            raise typer.BadParameter("days that are compared can't go with --since or --until")
        return filters.but(since=days[1] or None, until=days[2] or None)
    if filters.outlet:
        raise typer.BadParameter("outlets that are compared can't go with --outlet")
    return filters.but(outlet=[name])


@with_filters
def export(
    context: typer.Context,
    filters: Filters,
    what: Annotated[Literal["articles", "sentences"], typer.Argument()],
    unscored: Annotated[bool, typer.Option("--unscored", help="The articles with no score, and why.")] = False,
    form: Annotated[Literal["text", "json", "jsonl", "csv", "parquet"], _FORMAT] = "text",
) -> None:
    """The articles or sentences behind a report."""
    from storage.reports import exporting

    if unscored and what == "sentences":
        raise BadInput("articles with no score have no sentences: use `export articles --unscored`")
    if form == "parquet" and sys.stdout.isatty():
        raise BadInput(f"Parquet can't be shown on a terminal: add `> {what}.parquet`")
    with (
        options.services(context) as services,
        services.database.read() as connection,
        terminal.progress(shown=not sys.stdout.isatty()) as progress,
    ):
        total = exporting.count(connection, filters, scored=not unscored)
        records = _counting(exporting.stored(connection, filters, scored=not unscored), total, progress)
        if form != "text":
            _write(records, what, form)
        else:
            _print_lines(records, what)
        if not total:
            terminal.say(NOTHING.format(services.database.name))


def _write(records: Iterable[data.Row], what: str, form: str) -> None:
    columns = exported.ARTICLE_COLUMNS if what == "articles" else exported.STORED_SENTENCE_COLUMNS
    if what == "sentences":
        records = exported.all_sentence_rows(records)
    elif form in ("csv", "parquet"):
        records = map(exported.with_counts, records)
    if form == "parquet":
        from monitor.cli import parquet

        parquet.write(records, what, columns, sys.stdout.buffer)
    else:
        data.write(records, Format(form), columns)


def _counting(records: Iterable[data.Row], total: int, progress: Progress) -> Iterator[data.Row]:
    for done, record in enumerate(records):
        progress("Exporting", done, total)
        yield record


def _print_lines(records: Iterable[data.Row], what: str) -> None:
    for record in records:
        counts = exported.with_counts(record)
        verdict = record["reason"] or f"{counts['flagged']} of {counts['sentences']} flagged"
        day = (record["published"] or "no date")[:10]
        print(terminal.tame(f"{day:10}  {record['outlet']}: {record['title']} ({verdict}) {record['url']}"))
        for sentence in record["sentences"] if what == "sentences" else ():
            print(
                terminal.tame(
                    f"  {'*' if sentence['flagged'] else ' '}{sentence['probability']:4.0%} {sentence['text']}"
                )
            )
