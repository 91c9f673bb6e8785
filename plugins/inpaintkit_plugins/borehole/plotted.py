"""What a picture of a log has that a log has not: grid lines, and a colour scale."""

import cv2
import numpy as np

from inpaintkit.interfaces import grow
from inpaintkit_plugins.borehole.painted import NEAR, distance_from

THICKEST = 4
"""A grid line is at most this many pixels thick."""


def grid_lines(channels: np.ndarray, colour: tuple[float, ...], gaps: np.ndarray) -> np.ndarray:
    """The rows and columns that a plot has drawn over the log. A thin bed differs in that it stops at the gaps."""
    distance, white = distance_from(channels, colour)
    lines = np.zeros_like(gaps)
    for axis, across in (1, (1 + 2 * THICKEST, 1)), (0, (1, 1 + 2 * THICKEST)):
        behind = cv2.morphologyEx(distance, cv2.MORPH_OPEN, np.ones(across, np.uint8))
        blank = gaps & (behind <= NEAR * white)
        count, drawn = blank.sum(axis, keepdims=True), (blank & (distance > NEAR * white)).sum(axis, keepdims=True)
        lines |= (drawn > 0.7 * count) & (count >= 16)
    return lines | _columns_that_stand_out(channels, ~gaps, 8 / 255 * white)


def with_lines_in_them(
    channels: np.ndarray, colour: tuple[float, ...], gaps: np.ndarray, lines: np.ndarray
) -> np.ndarray:
    """The gaps, with the slivers that these lines cut off them, and with the lines' pieces in and beside them."""
    if not lines.any():
        return gaps
    distance, white = distance_from(channels, colour)
    slivers = (distance <= NEAR * white) & grow(lines, THICKEST) & grow(gaps, 2 * THICKEST) & ~gaps
    # A line at the edge of a gap keeps the blended pixels behind it from being found.
    return gaps | grow(slivers, 1) | (grow(lines, 2) & grow(gaps | slivers, 2))


def _columns_that_stand_out(channels: np.ndarray, measured: np.ndarray, step: float) -> np.ndarray:
    """A line down the plot may never cross a gap, but it differs from both its sides in one way all along."""
    found = np.zeros(measured.shape[1], bool)
    paired = measured[:, 2:-2] & measured[:, 4:] & measured[:, :-4]
    count = paired.sum(axis=0)
    for channel in np.moveaxis(channels, 2, 0):
        here = channel[:, 2:-2].astype(np.float32)
        left, right = (np.where(paired, here - side, 0) for side in (channel[:, :-4], channel[:, 4:]))
        above, below = (np.minimum(left, right) > step).sum(axis=0), (np.maximum(left, right) < -step).sum(axis=0)
        found[2:-2] |= (np.abs(above - below) > 0.5 * count) & (count >= 100)
    return found


def keep_to_scale(picture: np.ndarray, changed: np.ndarray, measured: np.ndarray) -> None:
    """Give each changed pixel of an 8-bit picture the nearest of the `measured` colours, a list of pixels."""
    from scipy.spatial import KDTree

    def colours(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        distinct, which = np.unique(pixels[:, :3] @ np.array([1, 1 << 8, 1 << 16], np.int32), return_inverse=True)
        return distinct[:, None] >> [0, 8, 16] & 255, which

    (scale, _), (filled, which) = colours(measured), colours(picture[changed])
    if len(scale) and len(filled):
        picture[changed, :3] = scale[KDTree(scale).query(filled)[1]][which]
