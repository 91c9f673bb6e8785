"""Which way a picture's lines and edges run, by its structure tensor."""

from typing import NamedTuple

import cv2
import numpy as np

from inpaintkit_plugins.patches.planes import blur, grown, shrink

REACH = 2.5  # cells at quarter size over which the direction is measured
ANISOTROPY = 3.0  # 0 would spread a step evenly
EDGE_DAMPING = 0.6  # else one strong edge would lend its direction to the quiet areas beside it, and streak them
HIDING = 3.0  # how much a change prefers busy places, where it does not show
DIAGONAL, RAMP = 0.5, 0.3


class Grain(NamedTuple):
    """At quarter size."""

    ease: np.ndarray
    """How freely a change passes along each of the first four ways."""
    contrast: np.ndarray
    evenness: np.ndarray
    """From 0, where all runs one way, to 1, where there is no grain."""


def direction(main: np.ndarray, trust: np.ndarray) -> tuple[float, float]:
    """The angle of a plane's grain in degrees, and how many times more it varies across that than along it."""
    down, across = slopes(blur(main, 0.6))
    say = cv2.erode(trust, np.ones((3, 3), np.uint8)) / np.sqrt(np.sqrt(down * down + across * across + 1e-6))
    yy, xy, xx = (float(np.vdot(one * say, other)) for one, other in ((down, down), (down, across), (across, across)))
    total, lead = xx + yy + 1e-9, np.hypot(xx - yy, 2 * xy)
    return 90 + np.degrees(np.arctan2(2 * xy, xx - yy)) / 2, (total + lead) / max(total - lead, 1e-9)


def grain_of(main: np.ndarray, shown: np.ndarray) -> Grain:
    main, inner = blur(main, 1), (~grown(~shown, 2)).astype(np.float32)
    (down, across), share = (slope * inner for slope in slopes(main)), shrink(inner, 4)
    nearby = blur(share, REACH) + 0.01
    y, x = (blur(shrink(slope, 4), REACH) / nearby for slope in (down, across))
    yy, xy, xx = (shrink(product, 4) for product in (down * down, down * across, across * across))
    contrast = blur(shrink(np.abs(cv2.Laplacian(main, -1)) * inner, 4), REACH) / nearby
    busy = blur(np.sqrt((xx + yy) * share), REACH / 2) / (blur(share, REACH / 2) + 0.01)
    say = (xx + yy + 1e-6) ** -EDGE_DAMPING
    yy, xy, xx, say = (blur(product * say, REACH) for product in (yy, xy, xx, share))
    # An even slope is no grain: a step along it shows as much as any.
    yy, xx = (square + RAMP * say * (x * x + y * y) for square in (yy, xx))
    mean = (xx + yy) / 2
    roughness = np.array([mean + xy, yy, mean - xy, xx]) + (0.02 * mean + 1e-3 * mean.mean() + 1e-9)
    ease = (roughness.min(0) / roughness) ** ANISOTROPY * np.array([DIAGONAL, 1, DIAGONAL, 1], "f4")[:, None, None]
    ease *= (0.3 + 0.7 * np.minimum(busy / (busy.mean() + 1e-6), 4)) ** -HIDING
    return Grain(ease, contrast, roughness.min(0) / roughness.max(0))


def slopes(plane: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return cv2.Sobel(plane, -1, 0, 1, ksize=1), cv2.Sobel(plane, -1, 1, 0, ksize=1)
