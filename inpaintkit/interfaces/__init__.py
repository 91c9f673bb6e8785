"""What a plugin implements, and the tools that it may use. Torch loads only with the network classes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from inpaintkit.interfaces.datasets import Dataset, Item, Protocol, Split
from inpaintkit.interfaces.domains import Domain, FillStep, Plan, Request, View
from inpaintkit.interfaces.finders import Finder
from inpaintkit.interfaces.formats import Document, Format, NoData, Raster, ReadOptions, Wrap
from inpaintkit.interfaces.holes import Holes, Share
from inpaintkit.interfaces.labels import Labels, Region
from inpaintkit.interfaces.methods import Fill, Method, Needs, Task
from inpaintkit.interfaces.metrics import Case, Metric, Score

if TYPE_CHECKING:
    from inpaintkit.datasets.sources import file_item, file_names, stretched_mask
    from inpaintkit.errors import import_extra, one_line, suggestion
    from inpaintkit.files.atomic import replacing
    from inpaintkit.files.channels import colours, display_range
    from inpaintkit.files.labels import read_labels
    from inpaintkit.files.masks import grow, hole_from
    from inpaintkit.files.pairing import MaskFolder
    from inpaintkit.files.palettes import reindexed
    from inpaintkit.files.reading import read
    from inpaintkit.fill.options import parse_nodata
    from inpaintkit.hardware.device import has_bfloat16
    from inpaintkit.interfaces.networks import Discriminator, Generator, Loss, Pair

_ON_FIRST_USE = {
    "errors": ("import_extra", "one_line", "suggestion"),
    "datasets.sources": ("file_item", "file_names", "stretched_mask"),
    "files.atomic": ("replacing",),
    "files.channels": ("colours", "display_range"),
    "files.labels": ("read_labels",),
    "files.masks": ("grow", "hole_from"),
    "files.pairing": ("MaskFolder",),
    "files.palettes": ("reindexed",),
    "files.reading": ("read",),
    "fill.options": ("parse_nodata",),
    "hardware.device": ("has_bfloat16",),
    "interfaces.networks": ("Discriminator", "Generator", "Loss", "Pair"),
}


def __getattr__(name: str) -> Any:
    for home, names in _ON_FIRST_USE.items():
        if name in names:
            return getattr(import_module(f"inpaintkit.{home}"), name)
    raise AttributeError(f"module 'inpaintkit.interfaces' has no attribute {name!r}")
