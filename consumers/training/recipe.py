"""A recipe: all that decides what a training makes, as a small TOML file."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from storage.errors import BadInput, cause_of

SHIPPED = Path(__file__).parent / "recipes"


class BaseRecipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    base: str
    """The pretrained model: a hub name or a folder."""
    lora_rank: int = Field(0, ge=0)
    """Trains an adapter of this rank; 0 trains all weights."""
    seed: int = Field(1, ge=0)
    """Decides every random draw."""
    epochs: float = Field(ge=0)
    """Passes over the labelled articles or, in distilling, over the news. With 0, only thresholds are fitted."""
    batch: int = Field(ge=1)
    """Inputs in one step."""
    rate: float = Field(gt=0)
    """AdamW's highest learning rate. It falls linearly after the warm-up."""
    layer_decay: float = Field(1.0, gt=0, le=1)
    """Each encoder layer's rate as a share of the rate of the layer above."""
    warm_up: float = Field(0.08, ge=0, lt=1)
    """The share of training in which the rate rises."""
    weight_decay: float = Field(0.01, ge=0)
    """0 makes it plain Adam."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """Wherever the base has dropout."""

    @classmethod
    def read(cls, name: str, changes: Sequence[str] = ()) -> Self:
        try:
            return cls.model_validate(lines(name, changes))
        except ValidationError as error:
            raise BadInput(f"recipe {name}: " + "; ".join(map(_fault, error.errors()))) from error


def lines(name: str, changes: Sequence[str] = ()) -> dict[str, Any]:
    """`name` is a file or a shipped recipe, and each change is `key=value`."""
    shipped = {path.stem: path for path in SHIPPED.glob("*.toml")}
    path = shipped.get(name, Path(name))
    if not path.is_file():
        raise BadInput(f"no recipe {name}: name a TOML file or one of {', '.join(sorted(shipped))}")
    changed = {key.strip(): value.strip() or None for key, _, value in (c.partition("=") for c in changes)}
    try:
        return tomllib.loads(path.read_text("utf-8-sig")) | changed
    except ValueError as error:
        raise BadInput(f"recipe {name}: {error}") from error


def _fault(fault: Mapping[str, Any]) -> str:
    return ": ".join([*map(str, fault["loc"][:1]), cause_of(fault, "there is no such setting")])
