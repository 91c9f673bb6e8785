"""Methods: fills without weights, written in NumPy, which run without torch."""

from dataclasses import dataclass

import numpy as np

from inpaintkit.interfaces.formats import Wrap


class Needs:
    """What a method or a generator declares, so that the core can cut, pad and scale for it."""

    multiple: int = 1
    """Height and width arrive as multiples of this."""
    size: int | None = None
    """The only height and width that it takes, if it has one."""
    context: int = 64
    """How many pixels it needs around a thin hole. A thick one gets more."""
    window: int | None = 512
    """It is given at most about this many pixels squared at once. With None, the whole picture and its wrap."""
    channels: int | None = 3
    """How many channels it takes; None for any number."""
    varies: bool = False
    """Whether another seed gives another fill."""

    def padded(self, side: int) -> int:
        """The height or width at which it takes a picture's."""
        return self.size or side + -side % self.multiple


@dataclass(frozen=True)
class Task:
    """One window of a picture. The masks are boolean (H, W); `hole` and `source` are never empty."""

    image: np.ndarray
    """Float32 (H, W, C) in [0, 1], and 0 where it is not known. The method may write into it."""
    hole: np.ndarray
    """The pixels to fill."""
    known: np.ndarray
    """The pixels that the fill must meet. What is neither known nor hole is hidden, and its fill is thrown away."""
    source: np.ndarray
    """The known pixels that may be copied. Unless the method `copies`, that is all of them."""
    seed: int = 0
    wrap: Wrap = "none"
    """The edges that join. Only a method whose `window` is None has to join them itself."""
    guide: np.ndarray | None = None
    """For a method that `copies`: `image` with another model's blurry fill in the hole, whose layout to follow."""
    wants_uncertainty: bool = False


@dataclass(frozen=True)
class Fill:
    image: np.ndarray
    """Shaped like what was filled, and in its units."""
    uncertainty: np.ndarray | None = None
    """Float32 (H, W): each pixel's expected absolute error, in the same units."""


class Method(Needs):
    """Its constructor takes only keyword options that JSON can hold."""

    channels: int | None = None
    copies: bool = False
    """Whether it builds its fill from pieces of `Task.source`, and follows `Task.guide`."""

    def fill(self, task: Task) -> Fill:
        """Only the hole of the result is used. The same task must give the same fill."""
        raise NotImplementedError
