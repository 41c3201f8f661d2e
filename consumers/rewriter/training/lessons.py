"""Turns passages into the inputs of training steps, and scores a step."""

from collections.abc import Sequence
from random import Random

import numpy as np
import torch

from consumers.detector import models
from consumers.detector.training.corpus import Passage
from consumers.detector.windows import pad
from consumers.rewriter.generator import Generator
from consumers.rewriter.tasks import Gap
from consumers.rewriter.training.passages import replacements
from consumers.rewriter.training.recipe import Recipe
from consumers.training import loop

LESSON_PASSAGES = 1_200
UNTAUGHT = -100  # a target that cross_entropy ignores


class Lessons(loop.Course[Passage | tuple[Gap, str]]):
    """An input's targets are two rows: what the decoder reads, and what it should write."""

    def __init__(self, recipe: Recipe, generator: Generator, passages: Sequence[Passage | tuple[Gap, str]]) -> None:
        super().__init__(recipe, passages, LESSON_PASSAGES)
        self._recipe, self._generator, self._names = recipe, generator, models.everyday_names()

    def __getitem__(self, number: int) -> loop.Batch | None:
        recipe, (chosen, random) = self._recipe, self._drawn(number)
        inputs = [one for passage in self._cut(chosen, number) for one in self._inputs(passage, random)]
        if not inputs:
            return None
        sources, leads, written = zip(
            *loop.in_like_steps(inputs, lambda one: len(one[0]), recipe.batch, random), strict=True
        )
        padding = self._generator.tokenizer.pad_token_id
        read = [np.array(lead + rest[:-1]) for lead, rest in zip(leads, written, strict=True)]
        wanted = [np.array([UNTAUGHT] * (len(lead) - 1) + rest) for lead, rest in zip(leads, written, strict=True)]
        targets = np.stack([pad(read, padding)[0], pad(wanted, UNTAUGHT)[0]], axis=1)
        return loop.Batch(*map(torch.from_numpy, (*pad([np.array(source) for source in sources], padding), targets)))

    def _inputs(
        self, passage: Passage | tuple[Gap, str], random: Random
    ) -> list[tuple[list[int], list[int], list[int]]]:
        """Each is the source, the decoder's lead, and the rest."""
        generator = self._generator
        if isinstance(passage, Passage) and self._recipe.writes == "passages":
            lead = [generator.model.config.decoder_start_token_id]
            return [(generator.passage(passage.text), lead, generator.passage(passage.new_text))]
        end = generator.tokenizer.eos_token_id
        pairs = replacements(passage, self._names, random) if isinstance(passage, Passage) else [passage]
        return [
            (generator.source(gap), generator.lead(gap), [*generator.tokens(new and f" {new}"), end])
            for gap, new in pairs
        ]


def loss(generator: Generator, batch: loop.Batch) -> torch.Tensor:
    longest = int((batch.targets[:, 1] != UNTAUGHT).nonzero()[:, 1].max()) + 1
    read, wanted = batch.targets[..., :longest].unbind(1)
    logits = generator.model(batch.ids, attention_mask=batch.mask, decoder_input_ids=read, use_cache=False).logits
    taught = wanted != UNTAUGHT
    return torch.nn.functional.cross_entropy(logits[taught].float(), wanted[taught])
