"""What a detector's recipe says beyond the usual."""

from typing import Self

from pydantic import Field, model_validator

from consumers.detector.card import Card, HeadName, Input
from consumers.training.recipe import BaseRecipe
from storage.techniques import LABELS


class Recipe(BaseRecipe):
    start: str | None = None
    """A detector on that base to carry on from: `fast`, `accurate` or a folder."""
    stand_in: str | None = None
    """A token that the model sees in place of every name, in training and in scoring."""
    head: HeadName = "tokens"
    """`tokens` is spinmeter's, `cls` Hou and Chen's; `bert`, `joint`, `granu` and the two `mgn-` are INDEPROP's."""
    input: Input = "windows"
    """Packed `windows`, or each `sentence`: alone, with the `title`, or with title and sentence before (`context`)."""
    window: int = Field(256, ge=16, le=448)
    """The most tokens in one input."""
    fill: int = Field(256, ge=1)
    """Sentences are added to a window up to this many tokens, not counting title and context."""
    title: int = Field(32, ge=0)
    """Tokens of the title in a window."""
    context: int = Field(48, ge=0)
    """Tokens of context."""
    keep: float = Field(1.0, gt=0, le=1)
    """Prunes `start` first, until its layers take this share of the base's time once exported."""
    negatives: float | None = Field(None, gt=0)
    """Each epoch draws this many negative inputs for each positive; without it, all are used."""
    contrastive: float = Field(0.0, ge=0, le=1)
    """The share of the human rewrites that each epoch draws in, as examples with no spans."""
    headlines: float = Field(0.0, ge=0, le=1)
    """The share of articles that get another's headline and keep their targets, so that a headline sways little."""
    articles: int | None = Field(None, ge=1)
    """In distilling, uses only this many articles of the news."""
    excerpt: int | None = Field(None, ge=1)
    """In distilling, uses only the title and this many consecutive sentences of each article."""
    gold: float = Field(0.05, ge=0)
    """In distilling, labelled articles for each article of news."""
    votes: int = Field(2, ge=1)
    """In distilling, how many of the teachers label each article."""

    def card(self) -> Card:
        techniques = ["Unspecified"] if self.head == "cls" else LABELS
        labels = ["sentence", "span", *techniques]
        shared = self.model_dump(include={"head", "input", "window", "title", "context", "fill", "stand_in"})
        return Card(self.base, labels, **shared)

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        if self.input == "windows" and self.head != "tokens":
            raise ValueError(f"the head {self.head} takes a sentence at a time, so input can't be windows")
        if self.input == "windows" and self.title + self.context + 8 > self.window:
            raise ValueError("title and context leave no room in the window")
        if self.keep < 1 and (self.lora_rank or not self.start or self.input != "windows"):
            raise ValueError("keep prunes a trained model on windows, so it needs start, and no lora_rank")
        return self
