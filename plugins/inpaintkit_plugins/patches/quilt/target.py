"""What a site asks of its piece: the pixels around it, and the layout within it."""

import cv2
import numpy as np

from inpaintkit_plugins.compiled import compiled
from inpaintkit_plugins.patches.layout.pyramid import COLOURS, described
from inpaintkit_plugins.patches.planes import blur, shrink
from inpaintkit_plugins.patches.quilt.canvas import Canvas
from inpaintkit_plugins.patches.quilt.site import Site, scaled

LAYOUT_TRUST, GUIDE_TRUST, FILL_TRUST = 0.15, 0.6, 0.6  # against a known pixel
DETAIL_WEIGHT = 4.0  # against the coarse features
FLAT = 0.002  # variance below which a site counts as flat
NEARBY, SLACK = 0.15, 0.1  # a piece may show what the target does within this share of its length, and this much more
SAMPLES = 400


def detail_scale(scale: int) -> int:
    return max(1, scale // 4)


def detail_of(totals: np.ndarray, known: np.ndarray, ratio: int) -> np.ndarray:
    """What a plane loses at a size `ratio` times smaller. `totals` is the plane times `known`."""
    fine, coarse = (blur(totals, sigma) / (blur(known, sigma) + 1e-6) for sigma in (0.7, 0.6 * ratio + 0.3))
    return (fine - coarse) * known


class Target:
    def __init__(self, canvas: Canvas, site: Site) -> None:
        box, scale = site.box, site.scale
        self.canvas, self.site, self.cells = canvas, site, scaled(box, scale)
        filled = canvas.filled[box].astype(np.float32)
        self.colours = canvas.colours.of(canvas.image[box])
        near = np.exp(np.maximum(np.square(site.distance * (1.4 / site.overlap)) * -1, -12))
        self.trust = near * np.maximum(canvas.known[box], FILL_TRUST * filled)
        """The weight of each filled pixel."""

        totals, share = (shrink(planes, scale // 2) for planes in described(self.colours, filled))
        self.features = totals + (1 - share) * canvas.level(scale).features[:, *self.cells]
        """At the site's scale, less the mean `tone` of their colours."""
        self.doubt, trust = canvas.doubt(box, scale), LAYOUT_TRUST if canvas.guide is None else GUIDE_TRUST
        inside = shrink(near * canvas.todo[box], scale) * trust / (1 + self.doubt)
        self.weights = _shares(shrink(self.trust, scale) + inside)
        self.needed = _shares(shrink((site.distance < 3).astype(np.float32), scale))
        self.tone = self.features[:COLOURS].reshape(COLOURS, -1) @ self.weights.ravel()
        self.features[:COLOURS] -= self.tone[:, None, None]

        fine = detail_scale(scale)
        self.detail = detail_of(shrink(self.colours[0] * filled, fine), shrink(filled, fine), scale // fine)
        self.detail_weights = DETAIL_WEIGHT * _shares(shrink(self.trust, fine))

    def foreign(self, shifts: np.ndarray, tones: np.ndarray) -> np.ndarray:
        """How far each piece strays beyond what the target shows nearby. The shifts are at the site's scale."""
        kernel = np.ones((2 * max(3, round(NEARBY * max(self.weights.shape))) + 1,) * 2, np.uint8)
        low, high = (np.array([pick(plane, kernel) for plane in self.features]) for pick in (cv2.erode, cv2.dilate))
        span = np.square(high - low).sum(0) + 10 * FLAT
        slack, weights = SLACK * np.sqrt(span), self.needed / (span * (1 + np.square(self.doubt / 4)))
        offsets, totals = np.zeros((len(shifts), len(low)), np.float32), np.zeros(len(shifts), np.float32)
        offsets[:, :COLOURS] = tones
        corners = shifts + np.array([part.start for part in self.cells])
        _stray(
            self.canvas.level(self.site.scale).features, corners, offsets, low - slack, high + slack, weights, totals
        )
        return totals

    def nudge(self, shifts: np.ndarray, scale: int) -> np.ndarray:
        """Move the shifts, which are at `scale`, by up to a pixel to meet the rim best. Returns their misses."""
        totals, weights = shrink(self.colours[0] * self.trust, scale), shrink(self.trust, scale)
        places = np.flatnonzero(weights > 0.2 * weights.max())
        places, misses = places[:: len(places) // SAMPLES | 1], np.zeros(len(shifts))
        if len(places):
            corner = np.array([[part.start // scale] for part in self.site.box])
            values = totals.ravel()[places] / weights.ravel()[places]
            cells = np.divmod(places, weights.shape[1]) + corner
            _nudge(self.canvas.main(scale), cells, values - values.mean(), shifts, misses)
        return misses


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / (weights.sum() + 1e-20)


@compiled
def _stray(
    features: np.ndarray,
    corners: np.ndarray,
    offsets: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
) -> None:
    for option in range(len(corners)):
        top, left, total = corners[option, 0], corners[option, 1], np.float32(0)
        first, last = max(-left, 0), min(weights.shape[1], features.shape[2] - left)
        for feature in range(len(features)):
            for row in range(max(-top, 0), min(len(weights), features.shape[1] - top)):
                for column in range(first, last):
                    here = np.uint64(column)
                    value = features[feature, top + row, np.uint64(left + column)] - offsets[option, feature]
                    beyond = max(low[feature, row, here] - value, value - high[feature, row, here])
                    total += weights[row, here] * beyond * beyond * np.float32(beyond > 0)
        totals[option] = total


@compiled
def _nudge(plane: np.ndarray, cells: np.ndarray, values: np.ndarray, shifts: np.ndarray, misses: np.ndarray) -> None:
    """`values` have no mean. A miss is 0 for a match up to its tone, and 2 or more for no likeness at all."""
    height, width, count = plane.shape[0], plane.shape[1], len(values)
    ours = 0.0
    for sample in range(count):
        ours += values[sample] * values[sample] / count
    for option in range(len(shifts)):
        down, across, misses[option] = shifts[option, 0], shifts[option, 1], 1e30
        for step in range(9):
            dy, dx = down + (step // 3 + 1) % 3 - 1, across + (step + 1) % 3 - 1
            total = squares = products = 0.0
            for sample in range(count):
                y, x = min(max(cells[0, sample] + dy, 0), height - 1), min(max(cells[1, sample] + dx, 0), width - 1)
                value = np.float64(plane[np.uint64(y), np.uint64(x)])
                total, squares, products = total + value, squares + value * value, products + value * values[sample]
            theirs = max(squares / count - total * total / count / count, 0.0)
            miss = max(ours + theirs - 2 * products / count, 0.0) / ((ours + FLAT) * (theirs + FLAT)) ** 0.5
            if miss < misses[option] - 1e-6:
                misses[option], shifts[option, 0], shifts[option, 1] = miss, dy, dx
