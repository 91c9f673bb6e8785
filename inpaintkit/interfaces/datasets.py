"""Datasets: named lists of images for training and benchmarks."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from inpaintkit.interfaces.formats import Raster

Split = Literal["train", "test"]


@dataclass(frozen=True)
class Item:
    name: str
    """Unique in its dataset and the same on every machine; it seeds the item's benchmark masks."""
    source: str
    """The board, well or photograph that it was cut from. Validation holds out whole sources."""
    load: Callable[[], Raster]


class Dataset(ABC):
    def __init__(self, root: Path | None = None) -> None:
        """`root` is this dataset's own folder, or None when no data root was given."""
        self.root = root

    @abstractmethod
    def items(self, split: Split) -> list[Item]:
        """The images of a split, in a fixed order, not yet read."""
