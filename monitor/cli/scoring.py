"""`score`."""

import sys
from collections.abc import Iterable, Iterator
from typing import Annotated

import typer

from monitor.cli import data, options, terminal
from monitor.cli.options import Format, FormatOption, ModelOption
from storage.errors import BadInput
from storage.exported import SENTENCE_COLUMNS, all_sentence_rows
from storage.progress import Progress
from storage.records import Record

FEW = 16  # inputs, which need no progress bar


def score(
    context: typer.Context,
    inputs: Annotated[list[str], typer.Argument(help="Text or HTML files, web addresses, or - for standard input.")],
    lines: Annotated[bool, typer.Option("--lines", help="Take each line that isn't empty for one sentence.")] = False,
    balanced: Annotated[bool, typer.Option("--balanced", help="Miss less and err more, as papers do.")] = False,
    rewrite: Annotated[bool, typer.Option("--rewrite", help="Suggest neutral wording, as a word diff.")] = False,
    whole: Annotated[bool, typer.Option("--whole", help="Print the whole text with that wording in place.")] = False,
    model: ModelOption = None,
    form: FormatOption = Format.text,
) -> None:
    """Score texts without storing them. A text's first line is its title."""
    from consumers.detector import models
    from monitor.files import texts
    from monitor.scoring import Text, records

    if whole and form is not Format.text:
        raise BadInput("--whole prints text; with --format, --rewrite gives each sentence's rewrite")
    settings = options.settings(context, model=model)
    detector = models.load(settings.model or "fast")
    models.note_idle_gpu(detector)
    rewriter = None
    if rewrite or whole:
        from consumers import rewriting

        rewriter = rewriting.load(settings.rewriter)
    failures = []

    def readable(progress: Progress) -> Iterator[Text]:
        for done, name in enumerate(inputs):
            progress("Scoring", done, len(inputs))
            try:
                yield texts.read(name, lines=lines, timeout=settings.timeout)
            except BadInput as error:
                failures.append(name)
                terminal.fail(f"{name}: {error}")

    # Results on the terminal are progress enough.
    with terminal.progress(shown=len(inputs) > FEW and not sys.stdout.isatty()) as progress:
        _print(records(detector, readable(progress), balanced=balanced, rewriter=rewriter), form, rewrite, whole)
    raise typer.Exit(int(bool(failures)))


def _print(records: Iterable[Record], form: Format, rewrite: bool, whole: bool) -> None:
    if form is Format.text:
        from monitor.cli.views import articles

        for record in records:
            (articles.rewritten if whole else articles.diff if rewrite else articles.marked)(record)
    else:
        data.write(all_sentence_rows(records) if form is Format.csv else records, form, SENTENCE_COLUMNS)
