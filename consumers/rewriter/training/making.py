"""Fine-tunes a rewriter: on whole passages as INDEPROP does, or on the replacements of spans."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import peft
import torch

from consumers.detector.sentences import Document
from consumers.detector.training.corpus import read_split
from consumers.rewriter.generator import Generator
from consumers.rewriter.training import from_news
from consumers.rewriter.training.lessons import Lessons, loss
from consumers.rewriter.training.passages import invented
from consumers.rewriter.training.recipe import Recipe
from consumers.training import loop
from storage.errors import BadInput
from storage.progress import Progress


def train(recipe: Recipe, data: Path, news: Sequence[Document], out: Path, progress: Progress) -> None:
    passages = [passage for article in read_split(data, "train") for passage in article.passages]
    if not any(passage.is_changed for passage in passages):
        raise BadInput(f"{data / 'train'} has no rewrites (ID.json)")
    if recipe.lexicon and not (news and recipe.writes == "spans"):
        raise BadInput("a recipe with `lexicon` must write spans, and needs --news")
    with loop.making(out, recipe):
        torch.manual_seed(recipe.seed)
        generator = Generator.pretrained(recipe.base)
        if recipe.writes == "spans" and generator.tokenizer.mask_token_id is None:
            raise BadInput(f"{recipe.base} has no mask token, so it can only write passages")
        _set_dropout(generator.model, recipe.dropout)
        if recipe.lora_rank:
            rank = recipe.lora_rank
            adapter = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
            generator.model = peft.get_peft_model(generator.model, adapter)
        if recipe.writes == "spans":
            passages = [passage for passage in passages if passage.is_changed]
        made = from_news.examples(news, recipe.lexicon) if recipe.lexicon else []
        lessons = Lessons(recipe, generator, [*passages, *recipe.invented * invented(), *made])
        loop.fit(generator.model, partial(loss, generator), lessons, recipe, out, progress)
        generator.save(out, recipe.base, recipe.writes)


def _set_dropout(model: torch.nn.Module, share: float) -> None:
    """BART keeps its rates as numbers, and T5 as modules."""
    for module in model.modules():
        for name in ("dropout", "activation_dropout", "p"):
            if isinstance(getattr(module, name, None), float):
                setattr(module, name, share)
