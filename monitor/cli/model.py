"""`model train`, `distil`, `evaluate` and `export`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from monitor.cli import terminal
from storage.errors import BadInput
from storage.progress import Progress

if TYPE_CHECKING:
    from consumers.detector.sentences import Document

app = typer.Typer()

RecipeName = Annotated[
    str, typer.Argument(help="A TOML file, or a shipped recipe such as fast, own-labels or rewriter.")
]
Data = Annotated[Path, typer.Option(help="The labelled corpus: a folder with train, dev and test.")]
OptionalData = Annotated[Path | None, typer.Option(help="The labelled corpus. Without it, the thresholds stay.")]
Out = Annotated[Path, typer.Option(help="The new model's folder. A stopped run carries on from its checkpoint there.")]
Changes = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a line of the recipe.")]


@app.command()
def train(
    recipe: RecipeName,
    out: Out,
    data: OptionalData = None,
    labels: Annotated[list[Path] | None, typer.Option(help="A folder from `review export` to learn from.")] = None,
    news: Annotated[list[Path] | None, typer.Option(help="Unlabelled articles, for a rewriter's lexicon.")] = None,
    changes: Changes = None,
) -> None:
    """Train a detector and fit its thresholds on dev, or train a rewriter."""
    from consumers.detector.models import require_torch
    from consumers.training.recipe import lines

    is_rewriter = "writes" in lines(recipe, changes or ())
    require_torch("training")
    if is_rewriter:
        from consumers.rewriter.training import making as rewriters
        from consumers.rewriter.training.recipe import Recipe as RewriterRecipe

        if not data or labels:
            raise BadInput("a rewriter learns from the rewrites in --data, and not from --labels")
        with terminal.progress() as progress:
            rewriters.train(
                RewriterRecipe.read(recipe, changes or ()), data, _read(news or [], progress), out, progress
            )
        terminal.say(f"Written to {out}. `spinmeter model evaluate {out}` measures it.")
    else:
        from consumers.detector.training import making
        from consumers.detector.training.recipe import Recipe

        with terminal.progress() as progress:
            making.train(Recipe.read(recipe, changes or ()), data, out, progress, labels or ())
        _done(out)


@app.command()
def distil(
    recipe: RecipeName,
    data: Data,
    news: Annotated[list[Path], typer.Option(help="An archive of unlabelled articles, or a folder of them.")],
    teacher: Annotated[list[str], typer.Option(help="A model to learn from; several are averaged.")],
    out: Out,
    cache: Annotated[
        Path | None, typer.Option(help="For the teachers' labels; by default `labels` beside --out.")
    ] = None,
    changes: Changes = None,
) -> None:
    """Train a detector on what teachers say about unlabelled news."""
    from consumers.detector.models import require_torch
    from consumers.detector.training.recipe import Recipe

    chosen = Recipe.read(recipe, changes or ())
    require_torch("distilling")
    from consumers.detector.training import making
    from consumers.training import loop

    loop.prepare(out)
    with terminal.progress() as progress:
        making.distil(chosen, data, _read(news, progress), teacher, cache or out.parent / "labels", out, progress)
    _done(out)


@app.command()
def evaluate(
    model: Annotated[str, typer.Argument(help="fast, accurate, rewriter, a model's folder or its hub name.")],
    data: Data,
    split: Annotated[Literal["train", "dev", "test"], typer.Option()] = "test",
    form: Annotated[Literal["text", "json"], typer.Option("--format")] = "text",
) -> None:
    """Measure a detector, with 95% intervals, or a rewriter, beside copying the input."""
    from consumers.detector import models
    from consumers.detector.training import evaluation
    from consumers.detector.training.corpus import read_split
    from consumers.detector.training.trial import try_on
    from consumers.rewriter import folders
    from monitor.cli.views.evaluation import of_detector, of_rewriter

    articles = read_split(data, split)
    with terminal.progress() as progress:
        if rewriter := folders.find(model):
            models.require_torch("a rewriter")
            from consumers.rewriter.training.evaluation import evaluate

            result = {"model": model, "split": split, "rows": evaluate(rewriter, articles, progress)}
        else:
            detector = models.load(model)
            trials = try_on(detector, articles, progress)
            result = {"model": detector.name, "split": split} | evaluation.evaluate(detector.card, trials)
    if form == "json":
        print(json.dumps(result))
    else:
        (of_rewriter if rewriter else of_detector)(result)


@app.command()
def export(
    model: Annotated[str, typer.Argument(help="accurate, a model's folder or its hub name.")],
    out: Annotated[Path, typer.Option(help="The exported model's folder.")],
    data: OptionalData = None,
) -> None:
    """Turn a trained detector into 8-bit ONNX, which needs no torch, and fit its thresholds again."""
    from consumers.detector.models import require_torch

    require_torch("exporting")
    from consumers.detector.training import making

    with terminal.progress() as progress:
        making.export(model, data, out, progress)
    _done(out)


def _read(news: list[Path], progress: Progress) -> "list[Document]":
    from monitor.files.training_news import read_news

    documents = []
    for _, document in read_news(news, held_out=False):
        documents.append(document)
        progress("Reading", len(documents), 0)
    if news and not documents:
        raise BadInput("--news has no article with a title and a text")
    return documents


def _done(out: Path) -> None:
    terminal.say(f"Written to {out}. `--model {out}` scores with it, and `spinmeter model evaluate` measures it.")
