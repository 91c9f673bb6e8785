"""Datasets: named lists of images for training and benchmarks."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from inpaintkit.errors import InpaintError
from inpaintkit.interfaces.formats import Raster, ReadOptions

Split = Literal["train", "test"]


@dataclass(frozen=True)
class Item:
    name: str
    """Unique in its dataset and the same on every machine; it seeds the item's benchmark masks."""
    source: str
    """The board, well or photograph that it was cut from. Validation holds out whole sources."""
    load: Callable[[], Raster]
    domain: str | None = None
    """Whose rules apply to it. By default, those that `fill` would choose."""


@dataclass(frozen=True)
class Protocol:
    """How a benchmark cuts test images and holes. Any change to one in use needs a new version."""

    name: str
    version: int
    holes: str | None = None
    """The name of registered `Holes`. None is the default."""
    bins: tuple[tuple[float, float], ...] = ((0.15, 0.30),)
    """Each image gets one hole per bin, whose measured share of the image lies in that range."""
    size: int = 256
    resize: bool = False
    """Shrink the short side to `size` before the central crop. Otherwise crop at the image's own scale."""


class Dataset(ABC):
    protocols: tuple[Protocol, ...] = ()
    """Its own protocols, the default first. With none, the benchmark cuts the default holes."""
    where: str = ""
    """Where to get it and on what terms, for the error when it is missing."""
    options: ReadOptions = ReadOptions()
    """How to read its files. The core sets it from `--channel` and `--nodata`."""

    def __init__(self, root: Path | None = None) -> None:
        """`root` is this dataset's own folder, or None when no data root was given."""
        self.root = root

    @abstractmethod
    def items(self, split: Split) -> list[Item]:
        """The images of a split, in a fixed order, not yet read. Empty if the files are not there."""

    def subset(self, split: Split) -> str:
        """Which part of the published dataset `items` found. Every result repeats it."""
        return f"{split} split"

    def download(self, split: Split) -> None:
        """Fetch a split into `root`."""
        raise InpaintError(f"This dataset has no automatic download. {self.where}".strip())
