"""`model train`, `distil`, `evaluate` and `export`."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from monitor.cli import terminal
from storage.errors import BadInput

app = typer.Typer(help="Train, measure and export detectors.", no_args_is_help=True, rich_markup_mode=None)

RecipeName = Annotated[str, typer.Argument(help="A TOML file, or teacher, accurate, fast, hou-chen or indeprop.")]
Data = Annotated[Path, typer.Option(help="The labelled corpus: a folder with train, dev and test.")]
Out = Annotated[Path, typer.Option(help="The new model's folder. A stopped run carries on from its checkpoint there.")]
Changes = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a line of the recipe.")]


@app.command()
def train(recipe: RecipeName, data: Data, out: Out, changes: Changes = None) -> None:
    """Train a detector on labelled articles, and fit its thresholds on dev."""
    from consumers.detector.models import require_torch
    from consumers.detector.training.recipe import read_recipe

    chosen = read_recipe(recipe, changes or ())
    require_torch("training")
    from consumers.detector.training import making

    with terminal.progress() as progress:
        making.train(chosen, data, out, progress)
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
    from consumers.detector.training.recipe import read_recipe
    from monitor.files.news import read_news

    chosen = read_recipe(recipe, changes or ())
    require_torch("distilling")
    from consumers.detector.training import making

    making.prepare(out)
    with terminal.progress() as progress:
        documents = []
        for _, document in read_news(news, held_out=False):
            documents.append(document)
            progress("Reading", len(documents), 0)
        if not documents:
            raise BadInput("--news has no article with a title and a text")
        making.distil(chosen, data, documents, teacher, cache or out.parent / "labels", out, progress)
    _done(out)


@app.command()
def evaluate(
    model: Annotated[str, typer.Argument(help="fast, accurate, a model's folder or its hub name.")],
    data: Data,
    split: Annotated[Literal["train", "dev", "test"], typer.Option()] = "test",
    form: Annotated[Literal["text", "json"], typer.Option("--format")] = "text",
) -> None:
    """Measure a detector, with 95% intervals from resampling the articles."""
    from consumers.detector import models
    from consumers.detector.training import evaluation
    from consumers.detector.training.corpus import read_split
    from consumers.detector.training.trial import try_on

    articles = read_split(data, split)
    detector = models.load(model)
    with terminal.progress() as progress:
        trials = try_on(detector, articles, progress)
    result = {"model": detector.name, "split": split} | evaluation.evaluate(detector.card, trials)
    if form == "json":
        print(json.dumps(result))
    else:
        _print_evaluation(result)


@app.command()
def export(
    model: Annotated[Path, typer.Argument(help="A trained model's folder.")],
    data: Data,
    out: Annotated[Path, typer.Option(help="The exported model's folder.")],
) -> None:
    """Turn a trained detector into 8-bit ONNX, which needs no torch, and fit its thresholds again."""
    from consumers.detector.models import require_torch

    require_torch("exporting")
    from consumers.detector.training import making

    with terminal.progress() as progress:
        making.export(model, data, out, progress)
    _done(out)


def _done(out: Path) -> None:
    terminal.say(f"Written to {out}. `--model {out}` scores with it, and `spinmeter model evaluate` measures it.")


def _print_evaluation(result: dict[str, Any]) -> None:
    from monitor.cli import views

    def points(share: float) -> str:
        return f"{100 * share:.1f}"

    def interval(row: dict[str, float]) -> str:
        return f"{points(row['low'])}–{points(row['high'])}"

    def figure(name: str) -> str:
        return f"{points(result['figures'][name]['value'])} ({interval(result['figures'][name])})"

    print(
        f"{result['model']} on {result['split']}: {result['articles']:,} articles, {result['sentences']:,} sentences\n"
    )
    kinds = {
        "Sentences, balanced": "sentence",
        "Sentences, default": "default",
        "Spans": "span",
        "Techniques": "technique",
    }
    parts, headers = ("precision", "recall", "f1"), ("Precision", "Recall", "F1")
    views.table(
        ("", *headers),
        ([label, *(figure(f"{kind}_{p}") for p in parts)] for label, kind in kinds.items()),
        numbers=headers,
    )
    print(f"\nAverage precision {figure('average_precision')}")
    print(f"Expected calibration error {figure('calibration_error')}\n")
    views.table(
        ("Technique", "Spans", *headers, "F1's interval"),
        (
            [views.technique_name(row["technique"]), row["spans"], *(points(row[p]) for p in parts), interval(row)]
            for row in result["techniques"]
        ),
        numbers=("Spans", *headers, "F1's interval"),
    )
    print()
    columns = ("Sentences", "Mean probability", "Truly marked")
    rows = ([row["sentences"], points(row["probability"]), points(row["true"])] for row in result["calibration"])
    views.table(columns, rows, numbers=columns)
