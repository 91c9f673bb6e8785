"""Holes: what is cut out of pictures, for training and benchmarks alike."""

import numpy as np

Share = tuple[float, float]


class Holes:
    """Its constructor takes only keyword options that a recipe can hold."""

    share: Share | None = None
    """The least and the most of a picture that it usually covers. With one, it is also a benchmark's `protocol`."""
    version: int = 1
    """That of its protocol. Raise it whenever the same seed gives another hole."""

    def draw(self, height: int, width: int, rng: np.random.Generator, share: Share | None) -> np.ndarray:
        """A boolean (height, width) mask that covers a `share` of the picture, or as near to that as it can."""
        raise NotImplementedError
