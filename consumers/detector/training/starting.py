"""The network that a training starts from: a bare encoder, or a detector that was trained before."""

from collections.abc import Iterable

import peft
import torch

from consumers.detector import models, onnx_backend
from consumers.detector.card import Card
from consumers.detector.names import Names
from consumers.detector.network import Network
from consumers.detector.sentences import Document
from consumers.detector.training.onnx_export import read_onnx
from consumers.detector.training.recipe import Recipe
from storage.errors import BadInput


def network(recipe: Recipe) -> Network:
    torch.manual_seed(recipe.seed)
    config = dict.fromkeys(("hidden_dropout_prob", "attention_probs_dropout_prob"), recipe.dropout)
    started = _trained(recipe, recipe.start, config) if recipe.start else _bare(recipe, config)
    if recipe.stand_in and started.tokenizer.token_to_id(recipe.stand_in) is None:
        raise BadInput(f"stand_in: {recipe.stand_in!r} is not one token of {recipe.base}")
    if recipe.lora_rank and not isinstance(started.encoder, peft.PeftModel):
        adapter = peft.LoraConfig(
            task_type="TOKEN_CLS",
            r=recipe.lora_rank,
            lora_alpha=2 * recipe.lora_rank,
            target_modules=["query", "key", "value", "dense"],
        )
        started.encoder = peft.get_peft_model(started.encoder, adapter)
    return started


def names(recipe: Recipe, documents: Iterable[Document]) -> Names | None:
    """A model that was blind already keeps its idea of what a name is."""
    if not recipe.stand_in:
        return None
    return (recipe.start and Names.read(models.folder(recipe.start))) or Names.learn(documents)


def _bare(recipe: Recipe, config: dict[str, float]) -> Network:
    bare = Network(recipe.base, recipe.card(), **config)
    bare.encoder.classifier.bias.data = bare.head.biases()
    return bare


def _trained(recipe: Recipe, start: str, config: dict[str, float]) -> Network:
    folder = models.folder(start)
    card, is_adapter = Card.read(folder), (folder / peft.utils.CONFIG_NAME).exists()
    if (card.base, card.head, is_adapter) != (recipe.base, recipe.head, recipe.lora_rank > 0):
        kind = "an adapter" if is_adapter else "all weights, with no lora_rank,"
        raise BadInput(f"start: {start} is {kind} on {card.base} with the head {card.head}, and the recipe must agree")
    if not (folder / onnx_backend.FILE).exists():
        return Network.load(folder, recipe.card(), trainable=True, **config)
    trained = _bare(recipe, config)
    read_onnx(trained, folder)
    return trained
