"""The gaps that a picture of a log shows in one flat colour."""

from itertools import pairwise

import cv2
import numpy as np

NEAR = 6 / 255
"""How far a pixel of a gap may be from the gaps' colour, as a share of white."""
STRIP = 31
"""A gap between pads runs at least this many rows along depth. Measured spots of its colour are shorter."""
BLOCK = 11
"""A square of this side in exactly the gaps' colour is a gap too, whatever its height."""
BLEND = 3
"""How many pixels deep the edge of a gap may be blended with its colour."""


def distance_from(channels: np.ndarray, colour: tuple[float, ...]) -> tuple[np.ndarray, float]:
    """How far each pixel is from the colour, and the value of white."""
    white = np.iinfo(channels.dtype).max if channels.dtype.kind in "ui" else max(*colour, 1)
    shade = colour if channels.shape[2] > 2 else colour[:1]
    distance = np.zeros(channels.shape[:2], np.float32)
    for channel, value in zip(np.moveaxis(channels, 2, 0), shade, strict=False):
        np.fmax(distance, np.abs(channel - np.float32(value)), out=distance)
    return distance, white


def painted_gaps(channels: np.ndarray, colour: tuple[float, ...]) -> np.ndarray:
    """The gaps of a height x width x channels plot, with their blended edges."""
    distance, white = distance_from(channels, colour)
    near = (distance <= NEAR * white).view(np.uint8)
    gaps = _strips_of(near) | _opened((distance == 0).view(np.uint8), _square(BLOCK))
    if not gaps.any() or gaps.all():
        return gaps.view(bool)
    gaps = _grown(gaps, 1) & near  # the steps of a slanting edge
    gaps = _without_markings(gaps)
    if not _blend_depth(gaps, distance):
        return gaps.view(bool)
    # Resampling rings, so the edge is measured from the last pixel that is nearly all gap.
    gaps |= _grown(gaps, 2) & (distance < 0.2 * np.median(distance[gaps == 0]))
    depth = max(1, _blend_depth(gaps, distance))
    return (_grown(gaps, depth) | _slits(distance, NEAR * white)).view(bool)


def _without_markings(gaps: np.ndarray) -> np.ndarray:
    """Grid lines and dashes that a plot draws inside a gap are no measurements, and would spread into the fill."""
    gaps = cv2.morphologyEx(np.pad(gaps, 2), cv2.MORPH_CLOSE, _square(3))  # the margin joins what meets the frame
    islands = _of_its_part(1 - gaps, cv2.CC_STAT_AREA) < min(STRIP * BLOCK, gaps.size / 100)
    return np.maximum(gaps, islands)[2:-2, 2:-2]


def _slits(distance: np.ndarray, noise: float) -> np.ndarray:
    """Gaps so narrow that all of them is blended: long thin lines, far nearer the colour than their sides are."""
    sides = cv2.morphologyEx(distance, cv2.MORPH_CLOSE, np.ones((1, 7), np.uint8))
    lines = _grown(_strips_of((distance < sides / 2 - noise).view(np.uint8)), 1)
    return lines & (_of_its_part(lines, cv2.CC_STAT_HEIGHT) >= 3 * STRIP)


def _of_its_part(mask: np.ndarray, measure: int) -> np.ndarray:
    """For each pixel, that measure of the connected part that it lies in."""
    _, parts, stats, _ = cv2.connectedComponentsWithStats(mask)
    return stats[parts.view(np.int32), measure]


def _grown(mask: np.ndarray, pixels: int) -> np.ndarray:
    return cv2.dilate(mask, _square(1 + 2 * pixels))


def _square(side: int) -> np.ndarray:
    return np.ones((side, side), np.uint8)


def _opened(mask: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, kernel)


def _strips_of(mask: np.ndarray) -> np.ndarray:
    """The parts that run along depth, straight down or drifting as the tool turns."""
    found = np.zeros_like(mask)
    rows = np.arange(STRIP) - STRIP // 2
    for drift in np.linspace(-1, 1, 21):
        line = np.zeros((STRIP, STRIP), np.uint8)
        line[np.arange(STRIP), STRIP // 2 + np.rint(drift * rows).astype(int)] = 1
        found |= _opened(mask, line)
    return found


def _blend_depth(gaps: np.ndarray, distance: np.ndarray) -> int:
    """How many rings of pixels around the gaps lean towards their colour. None does in a crisp picture."""
    rings = cv2.distanceTransform(1 - gaps, cv2.DIST_C, 3)
    means = [distance[ring].mean() for depth in range(1, BLEND + 2) if (ring := rings == depth).any()]
    leaning = [inner < 0.95 * outer for inner, outer in pairwise(means)]
    return [*leaning, False].index(False)
