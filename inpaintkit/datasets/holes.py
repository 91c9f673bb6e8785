"""Random holes, for training and benchmarks alike.

Each function returns a boolean (height, width) array whose measured share of hole lies within `share`, or as near to
it as a tiny picture allows.
"""

from collections.abc import Callable

import cv2
import numpy as np

Share = tuple[float, float]
ATTEMPTS = 500


def _draw_within(share: Share, draw: Callable[[], np.ndarray]) -> np.ndarray:
    nearest, least = None, np.inf
    for _ in range(ATTEMPTS):
        hole = draw()
        measured = np.count_nonzero(hole) / hole.size
        miss = max(share[0] - measured, measured - share[1], 0) + (measured in (0, 1))
        if miss < least:
            nearest, least = hole, miss
        if miss == 0:
            break
    assert nearest is not None
    return nearest


def rectangles(height: int, width: int, rng: np.random.Generator, share: Share = (0.15, 0.30)) -> np.ndarray:
    """Up to five rectangles that may overlap, as in SAAD's DTD protocol."""
    # Sides run from an eighth to half of the picture's, unless the share needs smaller or larger ones.
    shortest, longest = min(1 / 8, share[1] ** 0.5 / 2), max(1 / 2, share[1] ** 0.5 * 0.9)

    def draw() -> np.ndarray:
        hole = np.zeros((height, width), bool)
        for _ in range(rng.integers(1, 6)):
            tall, wide = (max(1, round(side * rng.uniform(shortest, longest))) for side in (height, width))
            top, left = rng.integers(height - tall + 1), rng.integers(width - wide + 1)
            hole[top : top + tall, left : left + wide] = True
        return hole

    return _draw_within(share, draw)


def strips(height: int, width: int, rng: np.random.Generator, share: Share = (0.20, 0.40)) -> np.ndarray:
    """Four to six evenly spaced vertical strips, like the gaps between an imaging tool's pads."""

    def draw() -> np.ndarray:
        period = width / rng.uniform(4, 6.4)
        return (np.arange(width) + rng.uniform(0, period)) % period < period * rng.uniform(*share)

    return np.tile(_draw_within(share, draw), (height, 1))


def strokes(height: int, width: int, rng: np.random.Generator, share: Share = (0.10, 0.40)) -> np.ndarray:
    """Free-form brush strokes."""
    side = min(height, width)

    def draw() -> np.ndarray:
        hole, goal = np.zeros((height, width), np.uint8), rng.uniform(*share) * height * width
        while np.count_nonzero(hole) < goal:
            corners = rng.uniform(0, (width, height)) + np.cumsum([(0, 0), *rng.normal(0, side / 6, (3, 2))], axis=0)
            brush = max(1, round(side * rng.uniform(1 / 64, 1 / 6)))
            cv2.polylines(hole, [corners.astype(np.int32)], isClosed=False, color=(1,), thickness=brush)
        return hole > 0

    return _draw_within(share, draw)


SHAPES: dict[str, Callable[..., np.ndarray]] = {"rectangles": rectangles, "strips": strips, "strokes": strokes}
