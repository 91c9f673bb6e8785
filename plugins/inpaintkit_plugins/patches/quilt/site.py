"""The part of a hole that one piece is to fill."""

from typing import NamedTuple

import cv2
import numpy as np

from inpaintkit_plugins.patches.planes import Box, depth_in
from inpaintkit_plugins.patches.quilt.canvas import OPEN, TRUST, Canvas
from inpaintkit_plugins.patches.quilt.grain import direction

TEMPLATE = 48  # a site is matched at the scale where it is at most this long
OVERLAP, OVERLAP_SHARE = 8, 0.06  # around a site: pixels at least, and as a share of its length
SCRAPS = 1.4  # what a piece would leave within this many radii is not worth one of its own
LONGEST, NARROWING = 2.5, 0.7  # the grain stretches a site up to this much, and narrows it by this power of that
NARROWEST = 8  # but only as many times as its radius holds this many steps: a sliver has no room to bend


class Start(NamedTuple):
    """An unfilled place, and the shape of the sites that are tried around it."""

    y: int
    x: int
    step: int
    """Their outlines are drawn this many times smaller, and they are matched at no finer scale."""
    angle: float
    stretch: float


class Site(NamedTuple):
    box: Box
    """Starts on a multiple of `scale`."""
    distance: np.ndarray
    """Within the box and `step` times smaller, the distance in pixels from the cells that the piece should fill."""
    area: int
    overlap: int
    step: int
    scale: int

    def within(self, pixels: float) -> np.ndarray:
        """At full size, what lies no further than this from those cells."""
        rows, columns = self.box
        near = (self.distance <= pixels).view(np.uint8)
        large = cv2.resize(near, None, fx=self.step, fy=self.step, interpolation=cv2.INTER_NEAREST)
        return large[: rows.stop - rows.start, : columns.stop - columns.start].view(bool)


def around(y: int, x: int, reach: int, step: int = 1) -> Box:
    """Starts and stops on multiples of `step`."""
    rows, columns = (slice(max(at - reach, 0) // step * step, ((at + reach) // step + 1) * step) for at in (y, x))
    return rows, columns


def start_at(canvas: Canvas, y: int, x: int, radius: int, step: int) -> Start:
    """Seams along the grain hardly show and those across it break lines, so sites are long where the grain is."""
    box = around(y, x, radius, 2)
    angle, strength = direction(canvas.now(box, 2, 0), canvas.now(box, 2, TRUST))
    return Start(y, x, step, angle, min(strength**0.5, LONGEST))


def site_at(canvas: Canvas, start: Start, radius: int) -> Site:
    """The unfilled cells that lie within an ellipse around the start, and are joined to it."""
    y, x, step, angle, stretch = start
    stretch = max(min(stretch, radius / (NARROWEST * step)), 1)
    near = around(y, x, round(SCRAPS * radius * stretch) + step, step)
    unfilled = (canvas.now(near, step, OPEN) > 0).view(np.uint8)
    centre = (x - near[1].start) // step, (y - near[0].start) // step

    def outside(size: float) -> np.ndarray:
        axes = round(size * stretch / step), round(size / stretch**NARROWING / step)
        return cv2.ellipse(unfilled.copy(), centre, axes, angle, 0, 360, (0,), cv2.FILLED)

    if (far := outside(SCRAPS * radius).view(bool)).any():
        count, parts = cv2.connectedComponents(outside(radius))
        unfilled &= (np.bincount(parts[far], minlength=count) == 0).take(parts)
    wanted = cv2.floodFill(unfilled, None, centre, (2,), flags=8)[1] // 2

    left, top, wide, tall = cv2.boundingRect(wanted)
    length, scale = step * max(wide, tall), step
    overlap = min(round(max(OVERLAP * (step / 2) ** 0.7, OVERLAP_SHARE * length)), 2 * radius // 3)
    while length + 2 * overlap > TEMPLATE * scale:
        scale *= 2
    firsts = near[0].start + step * top, near[1].start + step * left
    rows, columns = (
        slice(
            max(first - overlap, 0) // scale * scale, min(-(-(first + step * cells + overlap) // scale) * scale, side)
        )
        for first, cells, side in zip(firsts, (tall, wide), canvas.hole.shape, strict=True)
    )
    rest = np.ones([-((part.start - part.stop) // step) for part in (rows, columns)], bool)
    corner = rest[(firsts[0] - rows.start) // step :, (firsts[1] - columns.start) // step :]
    corner[:tall, :wide] = wanted[top:, left:][:tall, :wide] == 0
    return Site((rows, columns), step * depth_in(rest), step**2 * cv2.countNonZero(wanted), overlap, step, scale)
