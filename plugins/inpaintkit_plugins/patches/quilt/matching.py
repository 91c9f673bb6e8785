"""Find where to copy a piece from: every shift at once by correlation, then the best few more closely."""

import cv2
import numpy as np

from inpaintkit_plugins.compiled import compiled
from inpaintkit_plugins.patches.layout.pyramid import COLOURS
from inpaintkit_plugins.patches.planes import correlated, inverse, shrink, spectrum
from inpaintkit_plugins.patches.quilt.areas import OVERHANG, Area, Areas
from inpaintkit_plugins.patches.quilt.canvas import Canvas
from inpaintkit_plugins.patches.quilt.target import FLAT, Target, detail_scale

TONE_COST = 0.4  # share of a squared colour offset that counts, since the join corrects it
FAIRNESS = 0.55  # 0 would favour bland sources, and 1 busy ones
EXACT = 0.03  # among matches that miss less than this, the drawbacks decide
BARRED_COST, BARRED_SQUARED_COST, MOST_BARRED = 4.0, 100.0, 0.2
REUSE_COST, DISTANCE_COST, FOREIGN_COST = 0.3, 0.002, 4.0
STRICT_FOREIGN_COST = 30.0
CHANGE_POWER, RIM_POWER = 0.4, 0.3  # of the factors for going against the picture's run, and for the rim's exact miss
CANDIDATES, FINALISTS = 24, 10
CHANCE = 0.12  # any seed but 0 changes costs by about this share
NEVER = 1e12


class Matcher:
    def __init__(self, canvas: Canvas, seed: int) -> None:
        self.canvas, self.areas, self.random = canvas, Areas(canvas), np.random.default_rng(seed)
        self.chance = CHANCE if seed else 0
        self.used = np.zeros(canvas.pyramid.levels[0].known.shape, np.float32)
        """At half size, how often each place has been copied."""

    def best(self, target: Target) -> tuple[tuple[int, int], float]:
        """The shift from the site to its source, and how foreign that source is."""
        scale = target.site.scale
        area, fine = self.areas.near(scale, target.cells), detail_scale(scale)
        down, across = (
            (np.arange(side) + OVERHANG) % side - OVERHANG + (there.start - here.start)
            for side, there, here in zip(area.size, area.box, target.cells, strict=True)
        )
        error, agreement, contrast, tones = _compare(target, area)
        factor = self._drawbacks(target, area, down, across) / contrast
        total, within = np.zeros(area.size, np.float32), np.zeros((*area.size, 2), np.int8)
        _finest(error, factor, agreement, total, within)

        rows, columns = np.nonzero(total == cv2.erode(total, np.ones((3, 3), np.uint8)))
        costs = total[rows, columns] * np.exp(self.chance * self.random.standard_normal(len(rows)))
        best = np.argsort(costs)[:CANDIDATES]
        rows, columns, costs = rows[best], columns[best], costs[best]
        shifts = np.stack([down[rows], across[columns]], 1)
        foreign = target.foreign(shifts, tones[:, rows, columns].T)
        costs += (STRICT_FOREIGN_COST if self.canvas.strict else FOREIGN_COST) * foreign

        best = np.argsort(costs)[:FINALISTS]
        shifts = shifts[best] * (scale // fine) + within[rows[best], columns[best]]
        while fine > 2:
            shifts, fine = 2 * shifts, fine // 2
            target.nudge(shifts, fine)
        shifts *= fine
        winner = (costs[best] * (target.nudge(shifts, 1) + 0.001) ** RIM_POWER).argmin()
        return (int(shifts[winner, 0]), int(shifts[winner, 1])), float(foreign[best[winner]])

    def note_use(self, origins: np.ndarray) -> None:
        rows, columns = np.divmod(origins, self.canvas.hole.shape[1])
        self.used[rows // 2, columns // 2] += 1

    def _drawbacks(self, target: Target, area: Area, down: np.ndarray, across: np.ndarray) -> np.ndarray:
        """The factor on each shift's cost for lying far off, against the picture's run, or on barred or used pixels."""
        scale = target.site.scale
        used = self.used[tuple(slice(part.start * scale // 2, part.stop * scale // 2, scale // 2) for part in area.box)]
        source, needed = self.canvas.level(scale).source[area.box], spectrum(target.needed, area.size)
        barred = np.maximum(1 - inverse(correlated(area.source, needed)), 0)
        factor = 1 + barred * (BARRED_COST + BARRED_SQUARED_COST * barred)
        # Beside itself, a site would find the layout, which it matches perfectly.
        factor[barred > MOST_BARRED] *= 100
        if used.any():
            wear = (
                np.minimum(used, 6)
                if not self.canvas.repeating
                else np.clip(used - np.vdot(used, source) / (source.sum() + 1), -1, 6)
            )
            factor *= 1 + REUSE_COST * inverse(correlated(spectrum(wear, area.size), needed))
        distance = np.sqrt(np.square(down, dtype=np.float32)[:, None] + np.square(across, dtype=np.float32))
        factor *= 1 + DISTANCE_COST * distance
        if self.canvas.changes:
            factor *= self.canvas.changes.under(down[:, None], across, scale) ** CHANGE_POWER
        # A site that starts further along than this would wrap around the area.
        for axis, (there, here) in enumerate(zip(area.box, target.cells, strict=True)):
            last = (there.stop - there.start) - (here.stop - here.start) + OVERHANG
            factor.swapaxes(0, axis)[last + 1 : -OVERHANG] = NEVER
        return factor


def _compare(target: Target, area: Area) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For every shift: the squared miss, but for the detail's agreement; that; both sides' contrast; and the tones.

    The miss alone would favour bland sources. Divided by the geometric mean of both variances, it favours none.
    """
    ratio, weight = target.site.scale // detail_scale(target.site.scale), spectrum(target.weights, area.size)
    weighted, detail = target.features * target.weights, target.detail * target.detail_weights
    products = sum(map(correlated, area.features, (spectrum(plane, area.size) for plane in weighted)))
    tones = np.array([inverse(correlated(plane, weight)) for plane in area.features[:COLOURS]])
    detail_weight = spectrum(shrink(target.detail_weights, ratio) * ratio**2, area.size)
    theirs = inverse(correlated(area.colour_squares, weight) + correlated(area.detail_squares, detail_weight))
    theirs = np.maximum(theirs - np.square(tones).sum(0), 0)
    ours = np.vdot(weighted[:COLOURS], target.features[:COLOURS]) + np.vdot(detail, target.detail)
    grain = np.vdot(weighted[COLOURS:], target.features[COLOURS:])
    floor = FLAT + 0.1 * grain

    error = inverse(correlated(area.contrast_squares, weight) - 2 * products) + theirs
    error += TONE_COST * np.square(tones - target.tone[:, None, None]).sum(0) + (ours + grain + EXACT * (ours + floor))
    agreement = inverse(correlated(area.detail, spectrum(detail, area.detail.shape)))
    return error, agreement, (ours + floor) * ((theirs + floor) / (ours + floor)) ** FAIRNESS, tones


@compiled
def _finest(error: np.ndarray, factor: np.ndarray, agreement: np.ndarray, best: np.ndarray, within: np.ndarray) -> None:
    """For each coarse shift, the least of (error - 2 * agreement) * factor over the fine shifts after it, and where."""
    height, width = error.shape
    ratio = len(agreement) // height
    step = np.float32(1 / ratio)
    for row in range(height):
        below = row + 1 if row + 1 < height else 0
        for column in range(width):
            right, least = column + 1 if column + 1 < width else 0, np.float32(1e30)
            floor = np.float32(0.04) * error[row, column]
            for dy in range(ratio * (error[row, column] * factor[row, column] < 1e6)):
                v = np.float32(dy) * step
                e0 = error[row, column] + v * (error[below, column] - error[row, column])
                e1 = error[row, right] + v * (error[below, right] - error[row, right])
                f0 = factor[row, column] + v * (factor[below, column] - factor[row, column])
                f1 = factor[row, right] + v * (factor[below, right] - factor[row, right])
                for dx in range(ratio):
                    u, agreed = np.float32(dx) * step, agreement[ratio * row + dy, ratio * column + dx]
                    cost = max(e0 + u * (e1 - e0) - agreed - agreed, floor) * (f0 + u * (f1 - f0))
                    if cost < least:
                        least, within[row, column, 0], within[row, column, 1] = cost, dy, dx
            best[row, column] = least
