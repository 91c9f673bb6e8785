"""What a plugin implements."""

from inpaintkit.interfaces.datasets import Dataset, Item, Split
from inpaintkit.interfaces.formats import Document, Format, Raster, ReadOptions, Wrap
from inpaintkit.interfaces.networks import Discriminator, Generator, Loss, Pair

__all__ = [
    "Dataset",
    "Discriminator",
    "Document",
    "Format",
    "Generator",
    "Item",
    "Loss",
    "Pair",
    "Raster",
    "ReadOptions",
    "Split",
    "Wrap",
]
