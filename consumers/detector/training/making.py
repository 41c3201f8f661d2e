"""Training and distilling, from data to a folder that `--model` takes."""

from collections.abc import Sequence
from pathlib import Path

from consumers.detector import models, onnx_backend
from consumers.detector.card import Card
from consumers.detector.detector import Detector
from consumers.detector.network import Network
from consumers.detector.sentences import Document
from consumers.detector.training import teaching, trainer
from consumers.detector.training.calibration import calibrated
from consumers.detector.training.corpus import Labelled, read_split
from consumers.detector.training.examples import Example
from consumers.detector.training.onnx_export import write_onnx
from consumers.detector.training.recipe import Recipe
from consumers.detector.training.trial import try_on
from consumers.progress import Progress
from storage.errors import BadInput


def train(recipe: Recipe, data: Path, out: Path, progress: Progress) -> None:
    prepare(out)
    labelled, dev = read_split(data, "train"), read_split(data, "dev")
    _make(recipe, out, dev, progress, [article.example() for article in labelled], _contrasts(recipe, labelled))


def distil(
    recipe: Recipe,
    data: Path,
    news: Sequence[Document],
    teachers: Sequence[str],
    cache: Path,
    out: Path,
    progress: Progress,
) -> None:
    prepare(out)
    labelled, dev = read_split(data, "train"), read_split(data, "dev")
    examples = _taught(recipe, news, teachers, cache, progress)
    _make(
        recipe, out, dev, progress, examples, _contrasts(recipe, labelled), [article.example() for article in labelled]
    )


def export(model: Path, data: Path, out: Path, progress: Progress) -> None:
    card, dev = Card.read(model), read_split(data, "dev")
    if (model / onnx_backend.FILE).exists():
        raise BadInput(f"{model} is exported already")
    prepare(out)
    write_onnx(Network.load(model, card), out)
    _finish(card, out, dev, progress)


def prepare(out: Path) -> None:
    """A folder with a checkpoint is an unfinished run's; any other must be empty, so that no model is overwritten."""
    out.mkdir(parents=True, exist_ok=True)
    if any(out.iterdir()) and not any(out.glob(f"{trainer.CHECKPOINT}*")):
        raise BadInput(f"{out} is not empty: choose another folder")


def _make(recipe: Recipe, out: Path, dev: Sequence[Labelled], progress: Progress, *examples: Sequence[Example]) -> None:
    trainer.fit(recipe, out, progress, *examples).save(out)
    _finish(recipe.card(), out, dev, progress)
    (out / "recipe.json").write_text(recipe.model_dump_json(indent=1) + "\n")
    (out / trainer.CHECKPOINT).unlink(missing_ok=True)


def _finish(card: Card, out: Path, dev: Sequence[Labelled], progress: Progress) -> None:
    """Fits the thresholds to the weights as the scorer loads and runs them. Without its card, a folder is no model."""
    detector = Detector(out.name, card, models.backend(str(out), out, card))
    calibrated(card, try_on(detector, dev, progress)).write(out)


def _taught(
    recipe: Recipe, news: Sequence[Document], sources: Sequence[str], cache: Path, progress: Progress
) -> list[Example]:
    teachers = [models.load(source) for source in sources]
    if any(teacher.card.labels != recipe.model_copy(update={"head": "tokens"}).card().labels for teacher in teachers):
        raise BadInput("a teacher must mark spans by technique, which a model with the cls head doesn't")
    return teaching.label(news, teachers, recipe.votes, cache, progress)


def _contrasts(recipe: Recipe, labelled: Sequence[Labelled]) -> list[Example]:
    if not recipe.contrastive:
        return []
    found = [example for article in labelled if (example := article.contrast())]
    if not found:
        raise BadInput("the recipe has contrastive examples, but the train split has no rewrites (ID.json)")
    return found
