"""The training loop: seeded, resumable, and in bf16 where the hardware has it."""

import re
import time
from collections.abc import Sequence
from math import ceil
from pathlib import Path

import peft
import torch

from consumers.cores import cores
from consumers.detector.card import SENTENCE
from consumers.detector.network import Network, best_device, has_bf16
from consumers.detector.training.examples import Example
from consumers.detector.training.lessons import Batch, Lessons
from consumers.detector.training.recipe import Recipe
from consumers.detector.windows import Packer
from consumers.progress import Progress
from storage.errors import BadInput

CHECKPOINT = "checkpoint.pt"
CHECKPOINT_SECONDS = 300.0
CPU_TOKENS = 4_096  # at once; a larger step is taken in parts, to fit in memory


def fit(
    recipe: Recipe,
    folder: Path,
    progress: Progress,
    examples: Sequence[Example],
    contrasts: Sequence[Example] = (),
    gold: Sequence[Example] = (),
) -> Network:
    """Carries on from the checkpoint in `folder` if there is one, to the same result."""
    torch.manual_seed(recipe.seed)
    device = best_device()
    network = _start(recipe).to(device).train()
    lessons = Lessons(recipe, Packer(network.tokenizer, network.card), examples, contrasts, gold)
    optimiser = torch.optim.AdamW(_parameter_groups(network, recipe), fused=True)
    run = f"{recipe.model_dump_json()} on {len(examples)} articles"
    done = _resume(folder / CHECKPOINT, run, network, optimiser)
    workers = min(cores() - 1, 6, len(lessons) - done) if device.type == "cuda" else 0
    loader = torch.utils.data.DataLoader(lessons, None, sampler=range(done, len(lessons)), num_workers=workers)
    saved = time.monotonic()
    for number, lesson in enumerate(loader, done):
        torch.manual_seed(recipe.seed * 100_003 + number)
        steps = ceil(len(lesson.ids) / recipe.batch) if lesson else 0
        for step, batch in enumerate(lesson.steps(recipe.batch, device) if lesson else ()):
            share = (number + (step + 0.5) / steps) / len(lessons)
            rate = share / recipe.warm_up if share < recipe.warm_up else (1 - share) / (1 - recipe.warm_up)
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * rate
            _step(network, optimiser, batch, recipe)
            progress("Training", int(1000 * share), 1000)
        if time.monotonic() - saved >= CHECKPOINT_SECONDS:
            _save(folder / CHECKPOINT, run, number + 1, network, optimiser)
            saved = time.monotonic()
    return network.eval()


def _start(recipe: Recipe) -> Network:
    dropouts = dict.fromkeys(("hidden_dropout_prob", "attention_probs_dropout_prob"), recipe.dropout)
    depth = {"num_hidden_layers": recipe.layers} if recipe.layers else {}
    network = Network(recipe.base, recipe.card(), **dropouts, **depth)
    network.encoder.classifier.bias.data = network.head.biases()
    if recipe.lora_rank:
        adapter = peft.LoraConfig(
            task_type="TOKEN_CLS",
            r=recipe.lora_rank,
            lora_alpha=2 * recipe.lora_rank,
            target_modules=["query", "key", "value", "dense"],
        )
        network.encoder = peft.get_peft_model(network.encoder, adapter)
    return network


def _parameter_groups(network: Network, recipe: Recipe) -> list[dict[str, object]]:
    layers = network.encoder.config.num_hidden_layers
    groups: dict[tuple[int, float], list[torch.nn.Parameter]] = {}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            layer = re.search(r"\.layer\.(\d+)\.", name)
            depth = layers - int(layer[1]) if layer else layers + 1 if "embeddings" in name else 0
            decay = recipe.weight_decay if parameter.ndim > 1 else 0.0
            groups.setdefault((depth if recipe.layer_decay < 1 else 0, decay), []).append(parameter)
    return [
        {"params": parameters, "peak": recipe.rate * recipe.layer_decay**depth, "weight_decay": decay}
        for (depth, decay), parameters in groups.items()
    ]


def _step(network: Network, optimiser: torch.optim.Optimizer, batch: Batch, recipe: Recipe) -> None:
    device = network.device
    size = len(batch.ids) if device.type == "cuda" else max(1, CPU_TOKENS // batch.ids[0].numel())
    for parts in zip(*(torch.split(tensor, size) for tensor in batch), strict=True):
        ids, mask, targets, sentences = (tensor.flatten(0, 1) for tensor in parts)
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bf16(device)):
            outputs = network(ids, mask)
        loss = network.head.loss(outputs, targets.float(), sentences > 0)
        if recipe.consistency:
            loss = loss + recipe.consistency * _disagreement(outputs[..., SENTENCE], sentences)
        torch.autograd.backward(loss * len(parts[0]) / len(batch.ids))
    torch.nn.utils.clip_grad_norm_([p for group in optimiser.param_groups for p in group["params"]], 1.0)
    optimiser.step()
    optimiser.zero_grad()


def _disagreement(logits: torch.Tensor, sentences: torch.Tensor) -> torch.Tensor:
    """The mean squared gap between each sentence's logit and its twin's, which is in the next row."""
    empty = logits.new_zeros(len(logits), logits.shape[1] + 1)
    counts = empty.scatter_add(1, sentences, torch.ones_like(logits))[:, 1:]
    means = empty.scatter_add(1, sentences, logits)[:, 1:] / counts.clamp(min=1)
    in_both = (counts[0::2] > 0) & (counts[1::2] > 0)
    return ((means[0::2] - means[1::2]).square() * in_both).sum() / in_both.sum().clamp(min=1)


def _save(path: Path, run: str, done: int, network: Network, optimiser: torch.optim.Optimizer) -> None:
    weights = {name: parameter for name, parameter in network.named_parameters() if parameter.requires_grad}
    torch.save({"run": run, "done": done, "weights": weights, "optimiser": optimiser.state_dict()}, f"{path}.new")
    Path(f"{path}.new").replace(path)


def _resume(path: Path, run: str, network: Network, optimiser: torch.optim.Optimizer) -> int:
    if not path.exists():
        return 0
    state = torch.load(path, map_location=network.device)
    if state["run"] != run:
        raise BadInput(f"{path} is from another recipe or other data: choose another folder, or delete it")
    network.load_state_dict(state["weights"], strict=False)
    optimiser.load_state_dict(state["optimiser"])
    return int(state["done"])
