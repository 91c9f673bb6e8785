"""Train any generator against any discriminator with any losses, from a recipe alone."""

from inpaintkit.train.recipe import Recipe, load_recipe
from inpaintkit.train.start import train

__all__ = ["Recipe", "load_recipe", "train"]
