"""Turns examples into the inputs of training steps, a lesson of a few hundred articles at a time.

A lesson depends on the seed and its number alone, so that workers can prepare lessons and a run can resume at any.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil
from random import Random
from typing import NamedTuple

import numpy as np
import torch

from consumers.detector.card import SENTENCE
from consumers.detector.training.examples import Example, Targets
from consumers.detector.training.recipe import Recipe
from consumers.detector.training.swaps import Swapper, listed, people, with_invented
from consumers.detector.windows import Ints, Packer, Tokens, Window, pad

ARTICLES = 300


@dataclass(frozen=True, slots=True)
class _Input:
    window: Window
    targets: Targets
    sentences: Ints  # for each token, which of the window's sentences it is in


class Batch(NamedTuple):
    """Inputs by views by tokens. The views are an input and, where the recipe wants consistency, its twin."""

    ids: torch.Tensor
    mask: torch.Tensor
    targets: torch.Tensor
    sentences: torch.Tensor  # from 1 up; 0 for a token that has no target

    def steps(self, size: int, device: torch.device) -> Iterator["Batch"]:
        lengths = self.mask.sum(-1).amax(-1)
        moved = [tensor.to(device) for tensor in self]
        for start in range(0, len(lengths), size):
            longest = int(lengths[start : start + size].max())
            yield Batch(*(tensor[start : start + size, :, :longest] for tensor in moved))


class Lessons(torch.utils.data.Dataset[Batch | None]):
    def __init__(
        self,
        recipe: Recipe,
        packer: Packer,
        examples: Sequence[Example],
        contrasts: Sequence[Example] = (),
        gold: Sequence[Example] = (),
    ) -> None:
        """Epochs go over `examples`. `contrasts` and `gold` are drawn in as the recipe says."""
        self._recipe, self._packer = recipe, packer
        self._examples, self._contrasts, self._gold = examples, contrasts, gold
        self._in_epoch = ceil(len(examples) / ARTICLES)
        texts = (example.document.plain for example in examples if recipe.swaps or recipe.consistency)
        self._swapper = Swapper(listed(), with_invented(people(texts)))

    def __len__(self) -> int:
        return ceil(self._recipe.epochs * self._in_epoch)

    def __getitem__(self, number: int) -> Batch | None:
        recipe, (epoch, part) = self._recipe, divmod(number, self._in_epoch)
        order = Random(f"{recipe.seed} epoch {epoch}").sample(self._examples, len(self._examples))
        chosen = order[part :: self._in_epoch]
        random = Random(f"{recipe.seed} lesson {number}")
        if self._gold:
            chosen += random.sample(self._gold, min(len(self._gold), round(recipe.gold * len(chosen))))
        inputs = [views for example in chosen for views in self._inputs(example, random)]
        if recipe.negatives:
            inputs = _undersampled(inputs, recipe.negatives, random)
        if recipe.contrastive:
            contrasts = self._contrasts[part :: self._in_epoch]
            rewritten = [views for example in contrasts for views in self._inputs(example, random)]
            inputs += random.sample(rewritten, round(recipe.contrastive * len(rewritten)))
        random.shuffle(inputs)
        inputs = inputs[: ceil(len(inputs) * min(1.0, recipe.epochs * self._in_epoch - number))]
        if recipe.input == "windows":
            inputs = _by_length(inputs, recipe.batch, random)
        return _batch(inputs) if inputs else None

    def _inputs(self, example: Example, random: Random) -> Iterator[list[_Input]]:
        views = [self._swapped(example, random) if random.random() < self._recipe.swaps else example]
        if self._recipe.consistency:
            twin = self._swapped(example, random)
            views.append(self._retitled(twin, random) if random.random() < self._recipe.headlines else twin)
        tokens = [self._packer.tokenise(view.document) for view in views]
        targets = [view.for_tokens(its) for view, its in zip(views, tokens, strict=True)]
        for window in self._packer.pack(tokens[0], first_share=random.random()):
            first = _input(window, tokens[0], targets[0])
            if not first.sentences.any():
                continue
            if len(views) == 1:
                yield [first]
            else:
                same = self._same_sentences(window, *tokens)
                yield [first, _input(same, tokens[1], targets[1]) if same else first]

    def _same_sentences(self, window: Window, tokens: Tokens, twin: Tokens) -> Window | None:
        """None for a piece of a long sentence, or where the twin's names are far longer."""
        first, last = bisect_right(tokens.bounds, window.first) - 1, bisect_left(tokens.bounds, window.last)
        is_whole = (tokens.bounds[first], tokens.bounds[last]) == (window.first, window.last)
        if not is_whole or twin.bounds[first] == twin.bounds[last]:
            return None
        same = self._packer.window(twin, twin.bounds[first], twin.bounds[last])
        return same if len(same.ids) <= self._recipe.window + 32 else None

    def _swapped(self, example: Example, random: Random) -> Example:
        edges = {edge for sentence in example.document.sentences for edge in sentence}
        edits = self._swapper.edits(example.document.plain, random)
        return example.edited([edit for edit in edits if edges.isdisjoint(range(edit[0] + 1, edit[1]))])

    def _retitled(self, example: Example, random: Random) -> Example:
        """Often a loaded one, since those are rare and pull hardest."""
        drawn = random.choices(self._examples, k=random.choice((1, 20)))
        other = max(drawn, key=lambda one: one.verdicts[0]).document
        example = example.edited([(*example.document.sentences[0], other.plain[slice(*other.sentences[0])])])
        return replace(example, verdicts=np.concatenate([np.full(1, np.nan, np.float16), example.verdicts[1:]]))


def _input(window: Window, tokens: Tokens, targets: Targets) -> _Input:
    own = targets[window.first : window.last]
    sentences = np.searchsorted(tokens.bounds, np.arange(window.first, window.last), side="right")
    taught = ~np.isnan(own[:, SENTENCE])
    return _Input(window, np.where(taught[:, None], own, 0), np.where(taught, sentences - sentences[0] + 1, 0))


def _undersampled(inputs: list[list[_Input]], ratio: float, random: Random) -> list[list[_Input]]:
    positives = [views for views in inputs if views[0].targets[:, SENTENCE].any()]
    negatives = [views for views in inputs if not views[0].targets[:, SENTENCE].any()]
    return positives + random.sample(negatives, min(len(negatives), round(ratio * len(positives))))


def _by_length(inputs: list[list[_Input]], size: int, random: Random) -> list[list[_Input]]:
    """Steps of like length, in random order, so that little time goes on padding."""
    whole = len(inputs) - len(inputs) % size
    ordered = sorted(inputs[:whole], key=lambda views: max(len(view.window.ids) for view in views))
    starts = random.sample(range(0, whole, size), whole // size)
    return [views for start in starts for views in ordered[start : start + size]] + inputs[whole:]


def _batch(inputs: list[list[_Input]]) -> Batch:
    flat = [view for views in inputs for view in views]
    ids, mask = pad([view.window.ids for view in flat])
    targets = np.zeros((*ids.shape, flat[0].targets.shape[1]), np.float16)
    sentences = np.zeros_like(ids)
    for row, view in enumerate(flat):
        own = slice(view.window.at, view.window.at + len(view.sentences))
        targets[row, own], sentences[row, own] = view.targets, view.sentences
    return Batch(
        *(torch.unflatten(torch.from_numpy(array), 0, (len(inputs), -1)) for array in (ids, mask, targets, sentences))
    )
