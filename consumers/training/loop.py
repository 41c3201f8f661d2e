"""The training loop: seeded, resumable, and in bf16 where the hardware has it."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import ceil
from pathlib import Path
from random import Random
from typing import Any, Generic, NamedTuple, TypeVar

import torch

from consumers.cores import cores
from consumers.devices import best_device, has_bf16
from consumers.training.recipe import BaseRecipe
from storage.errors import BadInput
from storage.progress import Progress

Example = TypeVar("Example")
Input = TypeVar("Input")

CHECKPOINT = "checkpoint.pt"
CHECKPOINT_SECONDS = 300.0


class Batch(NamedTuple):
    """A row for each input."""

    ids: torch.Tensor
    mask: torch.Tensor
    targets: torch.Tensor


class Course(torch.utils.data.Dataset[Batch | None], Generic[Example]):
    """Lessons of many steps. Each depends on the seed and its number alone, so that a run can resume at any."""

    def __init__(self, recipe: BaseRecipe, examples: Sequence[Example], in_lesson: int) -> None:
        self.examples, self._seed = examples, recipe.seed
        self._in_epoch = ceil(len(examples) / in_lesson)
        self._lessons = recipe.epochs * self._in_epoch

    def __len__(self) -> int:
        return ceil(self._lessons)

    def _drawn(self, number: int) -> tuple[list[Example], Random]:
        """A lesson's examples, and the source of its other choices."""
        epoch, part = divmod(number, self._in_epoch)
        order = Random(f"{self._seed} epoch {epoch}").sample(self.examples, len(self.examples))
        return order[part :: self._in_epoch], Random(f"{self._seed} lesson {number}")

    def _cut(self, inputs: list[Input], number: int) -> list[Input]:
        """The last lesson of a fractional number of epochs is shorter."""
        return inputs[: ceil(len(inputs) * min(1.0, self._lessons - number))]


@contextmanager
def making(out: Path, recipe: BaseRecipe) -> Iterator[None]:
    """Around all that fills a new model's folder."""
    prepare(out)
    yield
    (out / "recipe.json").write_text(recipe.model_dump_json(indent=1) + "\n")
    (out / CHECKPOINT).unlink(missing_ok=True)


def prepare(out: Path) -> None:
    """A folder with a checkpoint is an unfinished run's; any other must be empty, so that no model is overwritten."""
    out.mkdir(parents=True, exist_ok=True)
    if any(out.iterdir()) and not any(out.glob(f"{CHECKPOINT}*")):
        raise BadInput(f"{out} is not empty: choose another folder")


def fit(
    network: torch.nn.Module,
    loss: Callable[[Batch], torch.Tensor],
    course: Course[Any],
    recipe: BaseRecipe,
    folder: Path,
    progress: Progress,
) -> None:
    """Carries on from the checkpoint in `folder` if there is one, to the same result."""
    device = best_device()
    network.to(device).train()
    if device.type == "cpu":
        _keep_gradients(network)
    optimiser = torch.optim.AdamW(_parameter_groups(network, recipe), fused=True)
    run = f"{recipe.model_dump_json()} on {len(course.examples)} examples"
    done = _resume(folder / CHECKPOINT, run, network, optimiser)
    workers = min(cores() - 1, 6, len(course) - done) if device.type == "cuda" else 0
    loader = torch.utils.data.DataLoader(course, None, sampler=range(done, len(course)), num_workers=workers)
    saved = time.monotonic()
    for number, lesson in enumerate(loader, done):
        torch.manual_seed(recipe.seed * 100_003 + number)
        steps = ceil(len(lesson.ids) / recipe.batch) if lesson else 0
        for step, batch in enumerate(_steps(lesson, recipe.batch, device) if lesson else ()):
            share = (number + (step + 0.5) / steps) / len(course)
            rate = share / recipe.warm_up if share < recipe.warm_up else (1 - share) / (1 - recipe.warm_up)
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * rate
            with torch.autocast(device.type, torch.bfloat16, enabled=has_bf16(device)):
                error = loss(batch)
            torch.autograd.backward(error)
            torch.nn.utils.clip_grad_norm_([p for group in optimiser.param_groups for p in group["params"]], 1.0)
            optimiser.step()
            optimiser.zero_grad(set_to_none=device.type != "cpu")
            progress("Training", int(1000 * share), 1000)
        if time.monotonic() - saved >= CHECKPOINT_SECONDS:
            _save(folder / CHECKPOINT, run, number + 1, network, optimiser)
            saved = time.monotonic()
    network.eval()


def in_like_steps(inputs: list[Input], length: Callable[[Input], int], size: int, random: Random) -> list[Input]:
    """Steps of like length, in random order, so that little time goes on padding."""
    whole = len(inputs) - len(inputs) % size
    ordered = sorted(inputs[:whole], key=length)
    starts = random.sample(range(0, whole, size), whole // size)
    return [one for start in starts for one in ordered[start : start + size]] + inputs[whole:]


def _keep_gradients(network: torch.nn.Module) -> None:
    """A new gradient for a whole vocabulary at each step would take a CPU a quarter of its time."""
    for module in network.modules():
        if isinstance(module, torch.nn.Embedding) and module.weight.requires_grad:
            module.sparse, module.weight.grad = True, torch.zeros_like(module.weight)


def _steps(lesson: Batch, size: int, device: torch.device) -> Iterator[Batch]:
    lengths = lesson.mask.sum(-1)
    ids, mask, targets = (tensor.to(device) for tensor in lesson)
    for start in range(0, len(lengths), size):
        rows = slice(start, start + size)
        longest = int(lengths[rows].max())
        yield Batch(ids[rows, :longest], mask[rows, :longest], targets[rows])


def _parameter_groups(network: torch.nn.Module, recipe: BaseRecipe) -> list[dict[str, object]]:
    named = dict(network.named_parameters())
    layer_of = {name: int(found[1]) for name in named if (found := re.search(r"\.layer\.(\d+)\.", name))}
    layers = 1 + max(layer_of.values(), default=0)
    groups: dict[tuple[int, float], list[torch.nn.Parameter]] = {}
    for name, parameter in named.items():
        if parameter.requires_grad:
            depth = layers - layer_of.get(name, -1 if "embeddings" in name else layers)
            decay = recipe.weight_decay if parameter.ndim > 1 else 0.0
            groups.setdefault((depth if recipe.layer_decay < 1 else 0, decay), []).append(parameter)
    return [
        {"params": parameters, "peak": recipe.rate * recipe.layer_decay**depth, "weight_decay": decay}
        for (depth, decay), parameters in groups.items()
    ]


def _save(path: Path, run: str, done: int, network: torch.nn.Module, optimiser: torch.optim.Optimizer) -> None:
    weights = {name: parameter for name, parameter in network.named_parameters() if parameter.requires_grad}
    torch.save({"run": run, "done": done, "weights": weights, "optimiser": optimiser.state_dict()}, f"{path}.new")
    Path(f"{path}.new").replace(path)


def _resume(path: Path, run: str, network: torch.nn.Module, optimiser: torch.optim.Optimizer) -> int:
    if not path.exists():
        return 0
    state = torch.load(path, map_location=best_device())
    if state["run"] != run:
        raise BadInput(f"{path} is from another recipe or other data: choose another folder, or delete it")
    network.load_state_dict(state["weights"], strict=False)
    optimiser.load_state_dict(state["optimiser"])
    return int(state["done"])
