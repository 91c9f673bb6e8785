"""What a site asks of its piece: the pixels around it, and the layout within it."""

from functools import cached_property

import cv2
import numpy as np

from inpaintkit_plugins.compiled import compiled
from inpaintkit_plugins.patches.layout.pyramid import COLOURS, FEATURES
from inpaintkit_plugins.patches.planes import scaled, shrink
from inpaintkit_plugins.patches.quilt.canvas import OPEN, TRUST, Canvas
from inpaintkit_plugins.patches.quilt.site import Site

LAYOUT_TRUST, GUIDE_TRUST, LINE_TRUST = 0.25, 0.6, 2.0  # against a known pixel
FLAT = 0.002  # variance below which a site counts as flat
NEARBY, SLACK = 0.15, 0.1  # a piece may show what the target does within this share of its length, and this much more
TEXTURE_SLACK = 0.4  # and, as the layout lacks a texture's extremes, this share of what small patches miss by
SAMPLES, RIM_TRUST = 400, 0.2  # of the rim, where its weight is at least this share of the greatest


class Target:
    def __init__(self, canvas: Canvas, site: Site) -> None:
        box, scale, ratio = site.box, site.scale, site.scale // site.step
        self.canvas, self.site, self.cells = canvas, site, scaled(box, scale)
        state = canvas.now(box, site.step)
        near = np.exp(-np.square(np.clip((site.distance - site.step / 4) * (1.4 / site.overlap), 0, 3.5)))
        state = np.concatenate([state[:FEATURES], state[FEATURES:] * near, [site.distance < 1.5 * site.step]])
        self.trust, state = state[TRUST], shrink(state, ratio)
        """At the site's step, the weight of each filled cell."""
        self.features, self.needed = state[:FEATURES], _shares(state[-1])
        """At the site's scale: the features less the mean `tone` of their colours, and where they are needed."""
        self.doubt, trust = canvas.doubt(box, scale), LAYOUT_TRUST if canvas.guide is None else GUIDE_TRUST
        lines = canvas.sketch.within(canvas.sketch.lines, box, scale)
        guessed = state[OPEN] * (trust / (1 + self.doubt) + LINE_TRUST * lines)
        self.weights = _shares(state[TRUST] + guessed)
        variance = canvas.sketch.within(canvas.sketch.variance, box, scale)
        self.hidden = (guessed * variance).sum() / (state[TRUST].sum() + guessed.sum() + 1e-20)
        """The variance that the truth has and the layout, being a mean, lacks."""
        self.tone = self.features[:COLOURS].reshape(COLOURS, -1) @ self.weights.ravel()
        self.features[:COLOURS] -= self.tone[:, None, None]

    @cached_property
    def _rim(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows and columns of some filled pixels around the site, and the shifts that they were copied by."""
        canvas, (rows, columns), step = self.canvas, self.site.box, self.site.step
        cells = np.flatnonzero(self.trust > RIM_TRUST * self.trust.max())
        y, x = np.divmod(cells[:: len(cells) // SAMPLES | 1], self.trust.shape[1])
        within = np.arange(len(y))  # else a pattern as fine as the step would look flat
        y = np.minimum(rows.start + y * step + within // step % step, rows.stop - 1)
        x = np.minimum(columns.start + x * step + within % step, columns.stop - 1)
        places = y * canvas.hole.shape[1] + x
        places = places[canvas.filled.take(places)]
        origins = np.where(canvas.known.take(places), places, canvas.origin.take(places))
        here, there = (np.array(np.divmod(flat, canvas.hole.shape[1]), np.int32) for flat in (places, origins))
        return here, there - here

    def foreign(self, shifts: np.ndarray, tones: np.ndarray) -> np.ndarray:
        """How far each piece strays beyond what the target shows nearby. The shifts are at the site's scale."""
        kernel = np.ones((2 * max(3, round(NEARBY * max(self.weights.shape))) + 1,) * 2, np.uint8)
        low, high = (np.array([pick(plane, kernel) for plane in self.features]) for pick in (cv2.erode, cv2.dilate))
        span = np.square(high - low).sum(0) + 10 * FLAT
        slack, weights = SLACK * np.sqrt(span), self.needed / (span * (1 + np.square(self.doubt / 4)))
        if (sketch := self.canvas.sketch).mismatch is not None and not self.canvas.strict:
            slack += TEXTURE_SLACK * np.sqrt(sketch.within(sketch.mismatch, self.site.box, self.site.scale))
        offsets, totals = np.zeros((len(shifts), len(low)), np.float32), np.zeros(len(shifts), np.float32)
        offsets[:, :COLOURS] = tones
        corners = shifts + np.array([part.start for part in self.cells])
        _stray(
            self.canvas.level(self.site.scale).features, corners, offsets, low - slack, high + slack, weights, totals
        )
        return totals

    def nudge(self, shifts: np.ndarray, scale: int) -> np.ndarray:
        """Move the shifts, which are at `scale`, by up to a cell to meet the rim's detail. Returns their misses."""
        (pixels, copied), misses = self._rim, np.zeros(len(shifts), np.float32)
        if pixels.size:
            cells, detail = pixels // scale, self.canvas.detail(scale)
            sources = np.ravel_multi_index(tuple(cells + (copied + scale // 2) // scale), detail.shape, "clip")
            _nudge(detail, cells, detail.take(sources), shifts, misses)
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
    """A miss is 0 for a match, and 2 or more for no likeness at all."""
    height, width, count, flat = plane.shape[0], plane.shape[1], len(values), plane.ravel()
    places, floor = np.empty(count, np.uint32), np.float32(FLAT * count)
    for option in range(len(shifts)):
        down, across, misses[option] = shifts[option, 0], shifts[option, 1], 1e30
        for step in range(9):
            dy, dx = np.int32(down + (step // 3 + 1) % 3 - 1), np.int32(across + (step + 1) % 3 - 1)
            for sample in range(count):
                y, x = min(max(cells[0, sample] + dy, 0), height - 1), min(max(cells[1, sample] + dx, 0), width - 1)
                places[sample] = y * width + x
            ours = theirs = apart = np.float32(0)
            for sample in range(count):
                value, wanted = flat[places[sample]], values[sample]
                ours, theirs, apart = ours + wanted * wanted, theirs + value * value, apart + (value - wanted) ** 2
            miss = apart / np.sqrt((ours + floor) * (theirs + floor))
            if miss < misses[option] - 1e-5:
                misses[option], shifts[option, 0], shifts[option, 1] = miss, dy, dx
