"""What a plugin implements."""

from inpaintkit.interfaces.datasets import Dataset, Item, Protocol, Split
from inpaintkit.interfaces.formats import Document, Format, Raster, ReadOptions, Wrap
from inpaintkit.interfaces.labels import Labels, Region
from inpaintkit.interfaces.networks import Discriminator, Generator, Loss, Pair

__all__ = [
    "Dataset",
    "Discriminator",
    "Document",
    "Format",
    "Generator",
    "Item",
    "Labels",
    "Loss",
    "Pair",
    "Protocol",
    "Raster",
    "ReadOptions",
    "Region",
    "Split",
    "Wrap",
]
