"""Turns examples into the inputs of training steps, a lesson of a few hundred articles at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray

from consumers.detector.card import SENTENCE
from consumers.detector.training.examples import Example, Targets
from consumers.detector.training.recipe import Recipe
from consumers.detector.windows import Packer, Window, pad
from consumers.training.loop import Batch, Course, in_like_steps

ARTICLES = 300


@dataclass(frozen=True, slots=True)
class _Input:
    window: Window
    targets: Targets
    taught: NDArray[np.bool_]  # for each token, whether it has targets


class Lessons(Course[Example]):
    def __init__(
        self,
        recipe: Recipe,
        packer: Packer,
        examples: Sequence[Example],
        contrasts: Sequence[Example] = (),
        gold: Sequence[Example] = (),
    ) -> None:
        """Epochs go over `examples`. `contrasts` and `gold` are drawn in as the recipe says."""
        super().__init__(recipe, examples, ARTICLES)
        self._recipe, self._packer, self._contrasts, self._gold = recipe, packer, contrasts, gold

    def __getitem__(self, number: int) -> Batch | None:
        recipe, (chosen, random) = self._recipe, self._drawn(number)
        if self._gold:
            chosen += random.sample(self._gold, min(len(self._gold), round(recipe.gold * len(chosen))))
        inputs = [one for example in chosen for one in self._inputs(example, random)]
        if recipe.negatives:
            inputs = _undersampled(inputs, recipe.negatives, random)
        if recipe.contrastive:
            contrasts = self._contrasts[number % self._in_epoch :: self._in_epoch]
            rewritten = [one for example in contrasts for one in self._inputs(example, random)]
            inputs += random.sample(rewritten, round(recipe.contrastive * len(rewritten)))
        random.shuffle(inputs)
        inputs = self._cut(inputs, number)
        if recipe.input == "windows":
            inputs = in_like_steps(inputs, lambda one: len(one.window.ids), recipe.batch, random)
        return _batch(inputs) if inputs else None

    def _inputs(self, example: Example, random: Random) -> Iterator[_Input]:
        if random.random() < self._recipe.headlines:
            example = self._retitled(example, random)
        tokens = self._packer.tokenise(example.document)
        targets = example.for_tokens(tokens)
        for window in self._packer.pack(tokens, first_share=random.random()):
            own = targets[window.first : window.last]
            if (taught := ~np.isnan(own[:, SENTENCE])).any():
                yield _Input(window, own, taught)

    def _retitled(self, example: Example, random: Random) -> Example:
        """Often a loaded one, since those are rare and pull hardest."""
        drawn = random.choices(self.examples, k=random.choice((1, 20)))
        other = max(drawn, key=lambda one: np.nan_to_num(one.verdicts[0])).document
        return example.retitled(other.plain[slice(*other.sentences[0])])


def _undersampled(inputs: list[_Input], ratio: float, random: Random) -> list[_Input]:
    positives = [one for one in inputs if one.targets[one.taught, SENTENCE].any()]
    negatives = [one for one in inputs if not one.targets[one.taught, SENTENCE].any()]
    return positives + random.sample(negatives, min(len(negatives), round(ratio * len(positives))))


def _batch(inputs: list[_Input]) -> Batch:
    ids, mask = pad([one.window.ids for one in inputs])
    targets = np.full((*ids.shape, inputs[0].targets.shape[1]), np.nan, np.float16)
    for row, one in enumerate(inputs):
        targets[row, one.window.at : one.window.at + len(one.taught)][one.taught] = one.targets[one.taught]
    return Batch(*map(torch.from_numpy, (ids, mask, targets)))
