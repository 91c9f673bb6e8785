"""What a plugin implements."""

from inpaintkit.interfaces.datasets import Dataset, Item, Protocol, Split
from inpaintkit.interfaces.domains import Domain, FillStep, Plan, Request
from inpaintkit.interfaces.finders import Finder
from inpaintkit.interfaces.formats import Document, Format, Raster, ReadOptions, Wrap
from inpaintkit.interfaces.labels import Labels, Region
from inpaintkit.interfaces.methods import Fill, Method, Task
from inpaintkit.interfaces.networks import Discriminator, Generator, Loss, Pair

__all__ = [
    "Dataset",
    "Discriminator",
    "Document",
    "Domain",
    "Fill",
    "FillStep",
    "Finder",
    "Format",
    "Generator",
    "Item",
    "Labels",
    "Loss",
    "Method",
    "Pair",
    "Plan",
    "Protocol",
    "Raster",
    "ReadOptions",
    "Region",
    "Request",
    "Split",
    "Task",
    "Wrap",
]
