"""Holes that are drawn at random until one covers the share that was asked for."""

import cv2
import numpy as np

from inpaintkit.interfaces import Holes, Share

ATTEMPTS = 500


class Tried(Holes):
    def attempt(self, height: int, width: int, rng: np.random.Generator, share: Share) -> np.ndarray:
        raise NotImplementedError

    def draw(self, height: int, width: int, rng: np.random.Generator, share: Share | None) -> np.ndarray:
        share, nearest, least = share or self.share or (0, 1), np.zeros(width, bool), np.inf
        for _ in range(ATTEMPTS):
            hole = self.attempt(height, width, rng, share)
            measured = np.count_nonzero(hole) / hole.size
            miss = max(share[0] - measured, measured - share[1], 0) + (measured in (0, 1))
            if miss < least:
                nearest, least = hole, miss
            if miss == 0:
                break
        return np.broadcast_to(nearest, (height, width)).copy()


class Rectangles(Tried):
    """Up to five rectangles that may overlap, as in SAAD's DTD protocol."""

    share = (0.15, 0.30)

    def attempt(self, height: int, width: int, rng: np.random.Generator, share: Share) -> np.ndarray:
        # Sides run from an eighth to half of the picture's, unless the share needs smaller or larger ones.
        shortest, longest = min(1 / 8, share[1] ** 0.5 / 2), max(1 / 2, share[1] ** 0.5 * 0.9)
        hole = np.zeros((height, width), bool)
        for _ in range(rng.integers(1, 6)):
            tall, wide = (max(1, round(side * rng.uniform(shortest, longest))) for side in (height, width))
            top, left = rng.integers(height - tall + 1), rng.integers(width - wide + 1)
            hole[top : top + tall, left : left + wide] = True
        return hole


class Strips(Tried):
    """Four to six evenly spaced vertical strips, like the gaps between an imaging tool's pads."""

    share = (0.20, 0.40)

    def attempt(self, height: int, width: int, rng: np.random.Generator, share: Share) -> np.ndarray:
        period = width / rng.uniform(4, 6.4)
        return (np.arange(width) + rng.uniform(0, period)) % period < period * rng.uniform(*share)


class Strokes(Tried):
    share = (0.10, 0.40)

    def attempt(self, height: int, width: int, rng: np.random.Generator, share: Share) -> np.ndarray:
        side = min(height, width)
        hole, goal = np.zeros((height, width), np.uint8), rng.uniform(*share) * height * width
        while np.count_nonzero(hole) < goal:
            corners = rng.uniform(0, (width, height)) + np.cumsum([(0, 0), *rng.normal(0, side / 6, (3, 2))], axis=0)
            brush = max(1, round(side * rng.uniform(1 / 64, 1 / 6)))
            cv2.polylines(hole, [corners.astype(np.int32)], isClosed=False, color=(1,), thickness=brush)
        return hole > 0


class Square(Holes):
    """The middle of the picture, in the picture's own proportions, as in the context encoder's paper."""

    share: Share = (0.25, 0.25)

    def draw(self, height: int, width: int, rng: np.random.Generator, share: Share | None) -> np.ndarray:
        scale = rng.uniform(*share or self.share) ** 0.5
        tall, wide = (max(1, round(side * scale)) for side in (height, width))
        hole = np.zeros((height, width), bool)
        hole[(height - tall) // 2 :, (width - wide) // 2 :][:tall, :wide] = True
        return hole
