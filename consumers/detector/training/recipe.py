"""A recipe: all that decides what a training makes, as a small TOML file."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from consumers.detector.card import Card, HeadName, Input
from storage.errors import BadInput
from storage.records import TECHNIQUES

SHIPPED = Path(__file__).parent / "recipes"


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    base: str
    """The encoder: a hub name or a folder."""
    head: HeadName = "tokens"
    """`tokens` is spinmeter's, `cls` Hou and Chen's; `bert`, `joint`, `granu` and the two `mgn-` are INDEPROP's."""
    input: Input = "windows"
    """Packed `windows`, or each `sentence`: alone, with the `title`, or with title and sentence before (`context`)."""
    window: int = Field(256, ge=16, le=448)
    """The most tokens in one input."""
    words: int | None = Field(None, ge=1)
    """Fills a window to this many words, not counting title and names; without it, as far as the tokens fit."""
    title: int = Field(32, ge=0)
    """Tokens of the title in a window."""
    context: int = Field(48, ge=0)
    """Tokens of context."""
    layers: int | None = Field(None, ge=1)
    """Keeps only this many of the encoder's lowest layers."""
    lora_rank: int = Field(0, ge=0)
    """Trains an adapter of this rank; 0 trains all weights."""
    seed: int = Field(1, ge=0)
    """Decides every random draw."""
    epochs: float = Field(gt=0)
    """Passes over the labelled articles or, in distilling, over the news."""
    batch: int = Field(ge=1)
    """Inputs in one step."""
    rate: float = Field(gt=0)
    """AdamW's highest learning rate. It falls linearly after the warm-up."""
    layer_decay: float = Field(1.0, gt=0, le=1)
    """Each layer's rate as a share of the rate of the layer above."""
    warm_up: float = Field(0.08, ge=0, lt=1)
    """The share of training in which the rate rises."""
    weight_decay: float = Field(0.01, ge=0)
    """0 makes it plain Adam."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """In the encoder and before the head."""
    negatives: float | None = Field(None, gt=0)
    """Each epoch draws this many negative inputs for each positive; without it, all are used."""
    contrastive: float = Field(0.0, ge=0, le=1)
    """The share of the human rewrites that each epoch draws in, as examples with no spans."""
    swaps: float = Field(0.0, ge=0, le=1)
    """The share of articles whose parties, people, countries and religions are shuffled."""
    consistency: float = Field(0.0, ge=0)
    """Adds a twin of each input with other names, and weighs the squared gap between their sentence logits."""
    headlines: float = Field(0.0, ge=0, le=1)
    """The share of twins that also get another article's headline."""
    gold: float = Field(0.05, ge=0)
    """In distilling, labelled articles for each article of news."""
    votes: int = Field(2, ge=1)
    """In distilling, how many of the teachers label each article."""

    def card(self) -> Card:
        techniques = ["Unspecified"] if self.head == "cls" else TECHNIQUES
        labels = ["sentence", "span", *techniques]
        return Card(self.base, labels, self.head, self.input, self.window, self.title, self.context, self.words)


def read_recipe(name: str, changes: Sequence[str] = ()) -> Recipe:
    """`name` is a file or a shipped recipe, and each change is `key=value`."""
    shipped = {path.stem: path for path in SHIPPED.glob("*.toml")}
    path = shipped.get(name, Path(name))
    if not path.is_file():
        raise BadInput(f"no recipe {name}: name a TOML file or one of {', '.join(sorted(shipped))}")
    try:
        changed = {key.strip(): value.strip() or None for key, _, value in (c.partition("=") for c in changes)}
        recipe = Recipe.model_validate(tomllib.loads(path.read_text("utf-8-sig")) | changed)
    except ValidationError as error:
        raise BadInput(f"recipe {name}: " + "; ".join(f"{f['loc'][0]}: {f['msg']}" for f in error.errors())) from error
    except ValueError as error:
        raise BadInput(f"recipe {name}: {error}") from error
    if recipe.input == "windows" and recipe.head != "tokens":
        raise BadInput(f"recipe {name}: the head {recipe.head} takes a sentence at a time, so input can't be windows")
    if recipe.input == "windows" and recipe.title + recipe.context + 8 > recipe.window:
        raise BadInput(f"recipe {name}: title and context leave no room in the window")
    if recipe.layers and recipe.lora_rank:
        raise BadInput(f"recipe {name}: an adapter needs its whole base, so lora_rank and layers can't both be set")
    if recipe.consistency and (recipe.input, recipe.head) != ("windows", "tokens"):
        raise BadInput(f"recipe {name}: consistency needs input = windows")
    return recipe
