"""The part of a hole that one piece is to fill."""

from typing import NamedTuple

import cv2
import numpy as np

from inpaintkit_plugins.patches.planes import Box, depth_in

TEMPLATE = 48  # a site is matched at the scale where it is at most this long
OVERLAP, OVERLAP_SHARE = 8, 0.06  # around a site: pixels at least, and as a share of its length
SCRAPS = 1.4  # what a piece would leave within this many radii is not worth one of its own


class Site(NamedTuple):
    box: Box
    """Starts on a multiple of `scale`."""
    wanted: np.ndarray
    """Within the box, the pixels that the piece should fill."""
    distance: np.ndarray
    """From those pixels."""
    overlap: int
    scale: int


def around(y: int, x: int, reach: int) -> Box:
    return np.s_[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1]


def site_at(todo: np.ndarray, y: int, x: int, radius: int) -> Site:
    """The unfilled pixels that lie within `radius` of one of them, and are joined to it."""
    near = around(y, x, outer := round(SCRAPS * radius))
    corner, unfilled = np.array([part.start for part in near]), todo[near].view(np.uint8)
    centre = int(x - corner[1]), int(y - corner[0])
    disc = cv2.circle(np.zeros_like(unfilled), centre, radius, (1,), cv2.FILLED)
    if (beyond := unfilled * (1 - disc)).any():
        count, parts = cv2.connectedComponents(beyond)
        far = cv2.circle(beyond, centre, outer - 1, (0,), cv2.FILLED).view(bool)
        unfilled = unfilled & (np.bincount(parts[far], minlength=count) == 0)[parts]
    wanted = cv2.floodFill(unfilled.copy(), None, centre, (2,), flags=8)[1] // 2

    left, top, wide, tall = cv2.boundingRect(wanted)
    overlap, scale = min(max(OVERLAP, round(OVERLAP_SHARE * max(wide, tall))), 2 * radius // 3), 2
    while max(wide, tall) + 2 * overlap > TEMPLATE * scale:
        scale *= 2
    first = corner + np.array([top, left])
    start = np.maximum(first - overlap, 0) // scale * scale
    stop = np.minimum(-(-(first + np.array([tall, wide]) + overlap) // scale) * scale, todo.shape)
    inside = np.zeros(stop - start, bool)
    inside[first[0] - start[0] :, first[1] - start[1] :][:tall, :wide] = wanted[top:, left:][:tall, :wide]
    rows, columns = map(slice, start.tolist(), stop.tolist())
    return Site((rows, columns), inside, depth_in(~inside), overlap, scale)


def scaled(box: Box, scale: int) -> Box:
    rows, columns = (slice(part.start // scale, -(-part.stop // scale)) for part in box)
    return rows, columns
