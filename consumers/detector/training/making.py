"""Training and distilling, from data to a folder that `--model` takes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from consumers.detector import models, onnx_backend
from consumers.detector.card import FITTED, Card
from consumers.detector.detector import Detector
from consumers.detector.names import Names
from consumers.detector.network import Network
from consumers.detector.sentences import Document
from consumers.detector.training import own_labels, starting, teaching
from consumers.detector.training.calibration import calibrated
from consumers.detector.training.corpus import Labelled, read_split
from consumers.detector.training.examples import Example
from consumers.detector.training.excerpts import excerpts
from consumers.detector.training.lessons import Lessons
from consumers.detector.training.loss import loss
from consumers.detector.training.onnx_export import write_onnx
from consumers.detector.training.pruning import prune
from consumers.detector.training.recipe import Recipe
from consumers.detector.training.trial import try_on
from consumers.detector.windows import Packer
from consumers.training import loop
from storage.errors import BadInput
from storage.progress import Progress


def train(recipe: Recipe, data: Path | None, out: Path, progress: Progress, labels: Sequence[Path] = ()) -> None:
    """On the corpus or, with `labels`, on those and a little of the corpus. Without it the thresholds stay."""
    loop.prepare(out)
    if not labels and not data:
        raise BadInput("nothing to learn from: give --data or --labels")
    if labels and not recipe.start:
        raise BadInput("labels of whole sentences can only adapt a trained model: use a recipe with `start`")
    labelled, dev = (read_split(data, name) if data else [] for name in ("train", "dev"))
    card, gold = _card(recipe, [own_labels.export_id(folder) for folder in labels]), _examples(labelled)
    examples = own_labels.examples(labels, models.load(recipe.start)) if labels and recipe.start else gold
    names = starting.names(recipe, (example.document for example in examples))
    _make(recipe, card, names, out, dev, progress, examples, _contrasts(recipe, labelled), gold if labels else [])


def distil(
    recipe: Recipe,
    data: Path,
    news: Sequence[Document],
    teachers: Sequence[str],
    cache: Path,
    out: Path,
    progress: Progress,
) -> None:
    loop.prepare(out)
    labelled, dev = read_split(data, "train"), read_split(data, "dev")
    card = _card(recipe, [one for teacher in teachers for one in Card.read(models.folder(teacher)).learnt])
    examples = _taught(recipe, excerpts(news, recipe.articles, recipe.excerpt), teachers, cache, progress)
    names = starting.names(recipe, news)
    _make(recipe, card, names, out, dev, progress, examples, _contrasts(recipe, labelled), _examples(labelled))


def export(source: str, data: Path | None, out: Path, progress: Progress) -> None:
    model = models.folder(source)
    card, dev = Card.read(model), read_split(data, "dev") if data else []
    if (model / onnx_backend.FILE).exists():
        raise BadInput(f"{source} is exported already")
    loop.prepare(out)
    write_onnx(Network.load(model, card), out)
    _finish(card, Names.read(model), out, dev, progress)


def _card(recipe: Recipe, learnt: Sequence[str]) -> Card:
    """With what it inherits from the model that it starts from."""
    start = Card.read(models.folder(recipe.start)) if recipe.start else recipe.card()
    fitted = {name: getattr(start, name) for name in FITTED}
    return replace(recipe.card(), learnt=sorted({*start.learnt, *learnt}), **fitted)


def _make(
    recipe: Recipe,
    card: Card,
    names: Names | None,
    out: Path,
    dev: Sequence[Labelled],
    progress: Progress,
    *examples: Sequence[Example],
) -> None:
    with loop.making(out, recipe):
        network = starting.network(recipe)
        lessons = Lessons(recipe, Packer(network.tokenizer, card, names), *examples)
        if recipe.keep < 1 and (typical := lessons[0]):
            windows = [ids[mask] for ids, mask in zip(typical.ids, typical.mask, strict=True)]
            prune(network, windows, recipe.keep, progress)
        loop.fit(network, partial(loss, network), lessons, recipe, out, progress)
        network.save(out)
        _finish(card, names, out, dev, progress)


def _finish(card: Card, names: Names | None, out: Path, dev: Sequence[Labelled], progress: Progress) -> None:
    """Fits the thresholds to the weights as the scorer loads and runs them. Without its card, a folder is no model."""
    if names:
        names.write(out)
    if dev:
        detector = Detector(out.name, card, models.backend(str(out), out, card), names)
        card = calibrated(card, try_on(detector, dev, progress))
    card.write(out)


def _taught(
    recipe: Recipe, news: Sequence[Document], sources: Sequence[str], cache: Path, progress: Progress
) -> list[Example]:
    teachers = [models.load(source) for source in sources]
    if any(teacher.card.labels != recipe.model_copy(update={"head": "tokens"}).card().labels for teacher in teachers):
        raise BadInput("a teacher must mark spans by technique, which a model with the cls head doesn't")
    return teaching.label(news, teachers, recipe.votes, cache, progress)


def _examples(labelled: Sequence[Labelled]) -> list[Example]:
    return [article.example() for article in labelled]


def _contrasts(recipe: Recipe, labelled: Sequence[Labelled]) -> list[Example]:
    if not recipe.contrastive:
        return []
    found = [example for article in labelled if (example := article.contrast())]
    if not found:
        raise BadInput("the recipe has contrastive examples, but the train split has no rewrites (ID.json)")
    return found
