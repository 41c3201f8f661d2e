"""`review`: random sentences for a person to label, and the labels back."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli import data, options, terminal
from monitor.cli.filtering import with_filters
from monitor.cli.options import Format, FormatOption
from monitor.cli.terminal import say
from monitor.text.plurals import counted
from storage.reports.filters import Filters
from storage.review.lottery import USUAL_SIZE

app = typer.Typer()


@app.command()
@with_filters
def sample(
    context: typer.Context,
    filters: Filters,
    size: Annotated[int, typer.Option(help="How many sentences. Each outlet gets an equal part.")] = USUAL_SIZE,
    seed: Annotated[int | None, typer.Option(help="Makes the draw repeatable on a copy of the database.")] = None,
    form: FormatOption = Format.text,
) -> None:
    """Draws sentences at random, without their outlet or the model's verdict."""
    from storage.review import drawing, samples
    from storage.review.correction import ENOUGH_LABELS

    with options.services(context) as services, services.database.write(alone=True) as connection:
        number = drawing.draw(connection, filters, size, seed)
        sentences, outlets = samples.sentences(connection, number), samples.count_outlets(connection, number)
    _print_sentences(sentences, form)
    whole = ", which is all that they have" if len(sentences) < size else ""
    say(f"Sample {number} has {counted(len(sentences), 'sentence')} from {counted(outlets, 'outlet')}{whole}.")
    if size < outlets * ENOUGH_LABELS:
        say(f"An outlet's own rate needs {ENOUGH_LABELS} labels, so these need {outlets * ENOUGH_LABELS:,} in all.")
    in_file = "the file" if form is Format.csv else f"the file from `spinmeter review show {number} --format csv`"
    say(f"Label them on the site's Review page, or from the top of {in_file}, and then use `review import`.")


@app.command()
def show(
    context: typer.Context,
    number: Annotated[int | None, typer.Argument(min=1, help="By default the latest.")] = None,
    form: FormatOption = Format.text,
) -> None:
    """Prints a sample again, with no labels."""
    from storage.review import samples

    with options.services(context) as services, services.database.read() as connection:
        _print_sentences(samples.sentences(connection, samples.one(connection, number).number), form)


@app.command("list")
def list_samples(context: typer.Context, form: FormatOption = Format.text) -> None:
    """The samples, how far each is labelled, and how far reviewers agree."""
    from storage.review import agreement, samples

    with options.services(context) as services, services.database.read() as connection:
        found, pairs = samples.every(connection), agreement.agreements(connection)
    columns = ("number", "drawn", "size", "labelled", "learnt", "filters")
    rows = [
        {name: getattr(one, name) for name in columns} | {"filters": list(map("=".join, one.filters.named()))}
        for one in found
    ]
    if form is not Format.text:
        data.write(rows, form, columns)
    elif rows:
        from monitor.cli.views import samples as view

        view.show(rows, list(map(asdict, pairs)))
    else:
        say("No sample yet. `spinmeter review sample` draws one.")


@app.command("import")
def import_labels(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="CSV with the columns id and label.")],
    reviewer: Annotated[str | None, typer.Option(metavar="NAME", help="Whose labels, if several people label.")] = None,
) -> None:
    """Reads labels: 1/0, yes/no or true/false, and blank for not yet done. A bad row stops them all."""
    from monitor.files.labels import read_labels
    from storage.review import answers, samples

    name = answers.UNNAMED if reviewer is None else answers.reviewer_name(reviewer)
    with options.services(context) as services:
        with services.database.read() as connection:
            drawn = samples.drawn_texts(connection)
        labels, problems = read_labels(file, drawn)
        for problem in problems:
            terminal.fail(problem)
        if problems:
            say(f"Nothing was imported, because of {counted(len(problems), 'bad row')}.")
            raise typer.Exit(1)
        with services.database.write(alone=True) as connection:
            given = answers.give(connection, name, labels)
    say(f"{counted(len(labels), 'label')}: {given.new:,} new, {given.changed:,} changed, {given.same:,} as before.")
    if given.changed and reviewer is None:
        say("If they are another person's, import the earlier file again, and this one with --reviewer NAME.")


@app.command()
def export(context: typer.Context, folder: Annotated[Path, typer.Argument(help="A new or empty folder.")]) -> None:
    """Writes all labels for `model train --labels`, with the flags that readers called wrong."""
    from monitor.files import label_export
    from storage.review import learning

    label_export.prepare(folder)
    with options.services(context) as services, services.database.write(alone=True) as connection:
        made = learning.export(connection)
    label_export.write(folder, made)
    labels = sum(len(labels) for _, labels in made.articles)
    say(f"Wrote {counted(labels, 'label')} in {counted(len(made.articles), 'article')} to {folder}.")
    if made.tied:
        say(f"Left out {counted(made.tied, 'sentence')} on which reviewers are evenly split.")


def _print_sentences(sentences: Sequence[data.Row], form: Format) -> None:
    from storage.review.samples import COLUMNS

    if form is not Format.text:
        data.write(sentences, form, COLUMNS)
        return
    for sentence in sentences:
        print(terminal.tame(f"{sentence['id']}  {sentence['text']}"))
