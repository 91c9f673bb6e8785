"""Finders: they mark what should be removed, where nobody has drawn a mask."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from inpaintkit.interfaces.labels import Region


class Finder:
    domain: ClassVar[str | None] = None
    """The domain whose rules apply to what it finds."""
    classes: Sequence[str] = ()
    """The labels that its regions may have."""

    def find(self, values: np.ndarray, sensitivity: float) -> list[Region]:
        """`values` is height x width [x channels] of any type. `sensitivity` runs from 0 to 1, and 0.5 is usual."""
        raise NotImplementedError
