"""Label files: the regions of a picture that someone has marked, each with its class."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Region:
    label: str
    """The class as the file gives it: a name or a number."""
    pixels: np.ndarray
    """Boolean, and wholly inside the picture when placed at `top`, `left`."""
    top: int = 0
    left: int = 0
    confidence: float | None = None
    """From 0 to 1, if a finder marked it."""
    problem: str = ""
    """Why it cannot be filled, which is an error only if its class is chosen."""

    @property
    def box(self) -> tuple[slice, slice]:
        height, width = self.pixels.shape
        return np.s_[self.top : self.top + height, self.left : self.left + width]


class Labels(ABC):
    """Reads one kind of label file. An instance serves one run, so it may keep what it has parsed."""

    @abstractmethod
    def regions(self, path: Path, picture: Path, shape: tuple[int, int]) -> list[Region] | None:
        """What `path` marks on `picture`, or None if it is another kind of file with the same ending."""

    @abstractmethod
    def classes(self, path: Path) -> dict[str, str]:
        """The name of every label that the dataset around `path` may use; empty if nothing there says."""
