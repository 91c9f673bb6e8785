"""Find where to copy a piece from: every shift at once by correlation, then the best few more closely."""

import cv2
import numpy as np

from inpaintkit_plugins.compiled import compiled
from inpaintkit_plugins.patches.planes import correlated, inverse, spectrum
from inpaintkit_plugins.patches.quilt.areas import OVERHANG, SEARCHED, SIDE, SMALL_SIDE, Area, Areas
from inpaintkit_plugins.patches.quilt.canvas import Canvas
from inpaintkit_plugins.patches.quilt.target import FLAT, Target

TONE_COST = 0.4  # share of a squared offset in the main colour that counts, since the join corrects it
OTHER_TONE = 0.6  # an offset this large counts double, as its source is likely another material
FAIRNESS, STRICT_FAIRNESS = 0.72, 0.6  # 0 would favour bland sources, and 1 busy ones
EXACT = 0.03  # among matches that miss less than this, the drawbacks decide
BARRED_COST, BARRED_SQUARED_COST, MOST_BARRED = 4.0, 100.0, 0.2
REUSE_COST, DISTANCE_COST, FOREIGN_COST = 0.2, 0.002, 3.0
STRICT_FOREIGN_COST = 20.0
CHANGE_POWER, RIM_POWER = 0.65, 1.1  # of the factors for going against the picture's run, and for the rim's exact miss
CANDIDATES, FINALISTS = 24, 12
CHANCE = 0.12  # any seed but 0 changes costs by about this share
SCRAP = 14  # a site no longer than this many cells is looked for in a small area


class Matcher:
    def __init__(self, canvas: Canvas, seed: int) -> None:
        self.canvas, self.areas, self.random = canvas, Areas(canvas), np.random.default_rng(seed)
        self.seed = seed

    def best(self, target: Target) -> tuple[tuple[int, int], float]:
        """The shift from the site to its source, and how foreign that source is."""
        shifts, costs, tones = self._candidates(target)
        foreign = target.foreign(shifts, tones)
        costs += (STRICT_FOREIGN_COST if self.canvas.strict else FOREIGN_COST) * foreign
        best, scale = np.argsort(costs)[:FINALISTS], target.site.scale
        shifts = shifts[best]
        while scale > 1:
            shifts, scale = 2 * shifts, scale // 2
            ranks = np.argsort(costs[best] * (target.nudge(shifts, scale) + 0.001) ** RIM_POWER)[: len(best) // 2 + 2]
            shifts, best = shifts[ranks], best[ranks]
        return (int(shifts[0, 0]), int(shifts[0, 1])), float(foreign[best[0]])

    def _candidates(self, target: Target) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The shifts that cost less than their neighbours, at the site's scale; their costs; and their tones."""
        small = self.canvas.sketch.attainable is None or max(target.weights.shape) <= SCRAP
        area = self.areas.near(target.site.scale, target.cells, SMALL_SIDE if small else SIDE)
        # Further along than this, a site would wrap around the area.
        down, across = (
            np.arange(-OVERHANG, max((there.stop - there.start) - (here.stop - here.start) + OVERHANG, 0) + 1)
            for there, here in zip(area.box, target.cells, strict=True)
        )
        rows, columns = (
            steps + (there.start - here.start)
            for steps, there, here in zip((down, across), area.box, target.cells, strict=True)
        )
        costs = self._toll(rows, columns, target.site.scale)
        tones = self._compare(target, area, costs)
        y, x = np.divmod(np.flatnonzero(costs == cv2.erode(costs, np.ones((3, 3), np.uint8))), len(across))
        found = costs[y, x] * (np.exp(CHANCE * self.random.standard_normal(len(y))) if self.seed else 1)
        best = np.argsort(found)[:CANDIDATES]
        y, x = y[best], x[best]
        offsets = np.tile(target.tone, (len(best), 1))
        offsets[:, 0] = tones[down[y], across[x]]
        return np.stack([rows[y], columns[x]], 1), found[best], offsets

    def _compare(self, target: Target, area: Area, costs: np.ndarray) -> np.ndarray:
        """Multiply `costs` by each shift's miss and drawbacks. Returns the sources' main tones."""
        weight, needed = spectrum(target.weights, area.size), spectrum(target.needed, area.size)
        features = target.features[SEARCHED]
        features[1] += target.tone[1]  # only the main colour's offset is forgiven
        weighted = features * target.weights
        spectra = (spectrum(-2 * plane, area.size) for plane in weighted)
        products = sum(map(correlated, area.features, spectra, strict=True))
        pairs = (area.features[0], weight), (area.main_squares, weight), (area.source, needed)
        tones, squares, allowed = (inverse(correlated(*pair)) for pair in pairs)
        error = inverse(correlated(area.other_squares, weight) + products)
        ours, grain = np.vdot(weighted[0], features[0]) + target.hidden, np.vdot(weighted[2:], features[2:])
        floor, variances = FLAT + 0.1 * grain, np.empty_like(costs)
        base = ours + grain + np.vdot(weighted[1], features[1]) + EXACT * (ours + floor)
        sums = error, tones, squares, allowed, self._wear(area, needed, target.site.scale)
        _price(*sums, np.array([base, target.tone[0], ours, floor], np.float32), costs, variances)
        costs *= variances ** -(STRICT_FAIRNESS if self.canvas.strict else FAIRNESS)
        return tones

    def _wear(self, area: Area, needed: np.ndarray, scale: int) -> np.ndarray:
        """For each shift, how often its source has been copied. Where all must serve many times, against the mean."""
        used = self.canvas.used[:: scale // 2, :: scale // 2][area.box]
        if not used.any():
            return np.zeros(area.size, np.float32)
        source = self.canvas.level(scale).source[area.box]
        usual = np.vdot(used, source) / (source.sum() + 1) if self.canvas.repeating else 0
        return inverse(correlated(spectrum(REUSE_COST * np.clip(used - usual, -1, 6), area.size), needed))

    def _toll(self, down: np.ndarray, across: np.ndarray, scale: int) -> np.ndarray:
        """The factor on each shift's cost for lying far off, or against the picture's run."""
        toll = np.sqrt(np.square(down, dtype=np.float32)[:, None] + np.square(across, dtype=np.float32))
        toll = 1 + DISTANCE_COST * toll
        if changes := self.canvas.sketch.changes:
            toll *= changes.under_all(down, across, scale) ** CHANGE_POWER
        return toll


@compiled
def _price(
    error: np.ndarray,
    tones: np.ndarray,
    squares: np.ndarray,
    allowed: np.ndarray,
    wear: np.ndarray,
    site: np.ndarray,
    costs: np.ndarray,
    variances: np.ndarray,
) -> None:
    """Multiply `costs` by each shift's miss and drawbacks, and give its source's variance against the site's.

    The miss alone would favour bland sources. Divided by a mean of both variances, it favours none.
    """
    base, tone, ours, floor = site
    one, zero = np.float32(1), np.float32(0)
    for row in range(costs.shape[0]):
        for column in range(costs.shape[1]):
            at = row - OVERHANG, column - OVERHANG
            theirs, barred = max(squares[at] - tones[at] * tones[at], zero), max(one - allowed[at], zero)
            offset = (tones[at] - tone) ** 2
            offset *= np.float32(TONE_COST) * (one + min(offset * np.float32(OTHER_TONE**-2), np.float32(4)))
            miss = max(error[at] + theirs + base + offset, np.float32(EXACT) * floor)
            factor = one + barred * (np.float32(BARRED_COST) + np.float32(BARRED_SQUARED_COST) * barred)
            # Beside itself, a site would find the layout, which it matches perfectly.
            factor *= np.float32(100) if barred > MOST_BARRED else one
            costs[row, column] *= miss * factor * (one + wear[at]) / (ours + floor)
            variances[row, column] = (theirs + floor) / (ours + floor)
