"""What a rewriter's recipe says beyond the usual."""

from pydantic import Field

from consumers.rewriter.generator import Writes
from consumers.training.recipe import BaseRecipe


class Recipe(BaseRecipe):
    writes: Writes
    """Makes it a rewriter's recipe. It writes whole `passages`, or the replacements of `spans`, which needs a BART."""
    invented: int = Field(0, ge=0)
    """How many times each epoch takes in the invented, model-written examples that come with spinmeter."""
    lexicon: int = Field(0, ge=0)
    """For each word in spinmeter's list of charged words, makes examples from this many sentences of `--news`."""
