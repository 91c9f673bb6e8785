"""Find where to copy a piece from: every shift at a coarse scale by correlation, then the best few to the pixel."""

from typing import NamedTuple

import cv2
import numpy as np

from inpaintkit_plugins.compiled import compiled
from inpaintkit_plugins.patches.layout.pyramid import COLOURS, described
from inpaintkit_plugins.patches.planes import Box, correlated, fast_size, halve, inverse, shrink, spectrum
from inpaintkit_plugins.patches.quilt.canvas import Canvas, Site, scaled

AREA, AREA_STEP, OVERHANG = 128, 32, 8  # searched at once, in cells of the site's scale
LAYOUT_TRUST, FILL_TRUST = 0.15, 0.6  # against a known pixel
LAYOUT_REACH = 12  # cells of the layout from the rim, at which its trust has halved
TONE_COST = 0.4  # share of a squared colour offset that counts, since the join corrects it
FLOOR = 0.002  # variance below which a site counts as flat
BARRED_COST, REUSE_COST, DISTANCE_COST = 4.0, 0.3, 0.002
CONTRAST_COST = 1.0
FAIRNESS = 0.5
CANDIDATES, SAMPLES, FINE_COST = 24, 500, 1.0
CHANCE = 0.03  # the seed changes costs by about this share


class _Area(NamedTuple):
    box: Box
    size: tuple[int, ...]
    features: list[np.ndarray]
    colour_squares: np.ndarray
    contrast_squares: np.ndarray


class Matcher:
    def __init__(self, canvas: Canvas, seed: int) -> None:
        self.canvas, self.random = canvas, np.random.default_rng(seed)
        self.used = np.zeros(canvas.pyramid.levels[0].known.shape, np.float32)
        """At half size, how often each place has been copied."""
        self._areas: dict[tuple[int, int, int], _Area] = {}
        self._rich: dict[int, np.ndarray] = {}

    def best(self, site: Site) -> tuple[int, int]:
        """The shift from the site to its source."""
        canvas, box = self.canvas, site.box
        filled = canvas.filled[box].astype(np.float32)
        colours = canvas.colours.of(canvas.image[box])
        near = np.exp(np.square(site.distance * (1.4 / site.overlap)) * -1)
        trust = near * np.where(canvas.known[box], 1, FILL_TRUST * filled)
        shifts, costs, penalties = self._coarse(site, *described(colours, filled), trust, near * canvas.todo[box])

        targets = {1: np.array([colours[0] * trust, trust])}
        for scale in 2 ** np.arange(1, site.scale.bit_length() - 1):
            targets[scale] = halve(targets[scale // 2])
        for scale, (totals, weights) in reversed(targets.items()):
            rows, columns = np.nonzero(weights > 0.2 * weights.max())
            if len(rows) > SAMPLES:
                chosen = self.random.permutation(len(rows))[:SAMPLES]
                rows, columns = rows[chosen], columns[chosen]
            shifts, errors = 2 * shifts, np.zeros(len(shifts))
            if len(rows):
                weight = weights[rows, columns]
                values = totals[rows, columns] / weight
                places = np.array([rows + box[0].start // scale, columns + box[1].start // scale])
                _nudge(
                    np.ascontiguousarray(canvas.main(scale)),
                    places,
                    values,
                    weight / weight.sum(),
                    FLOOR,
                    shifts,
                    errors,
                )
            costs = costs + FINE_COST * errors / len(targets)
            kept = np.argsort(costs * penalties)[: max(6, 2 * len(costs) // 3)]
            shifts, costs, penalties = shifts[kept], costs[kept], penalties[kept]
        return int(shifts[0, 0]), int(shifts[0, 1])

    def note_use(self, site: Site, shift: tuple[int, int], taken: np.ndarray) -> None:
        rows, columns = np.nonzero(taken[::2, ::2])
        top, left = ((part.start + by) // 2 for part, by in zip(site.box, shift, strict=True))
        self.used[(rows + top).clip(0, len(self.used) - 1), (columns + left).clip(0, self.used.shape[1] - 1)] += 1

    def _coarse(
        self, site: Site, totals: np.ndarray, share: np.ndarray, trust: np.ndarray, unfilled: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The most promising shifts at the site's scale, their mismatch, and the factor that their drawbacks add."""
        canvas, scale = self.canvas, site.scale
        level, cells = canvas.level(scale), scaled(site.box, scale)
        target = shrink(totals, scale // 2) + (1 - shrink(share, scale // 2)) * level.features[:, *cells]
        depth = canvas.depth[site.box][::scale, ::scale] / (canvas.layout_scale * LAYOUT_REACH)
        weights = shrink(trust, scale) + shrink(unfilled, scale) * LAYOUT_TRUST / (1 + np.square(depth))
        weights /= weights.sum()
        needed = shrink((site.distance < 3).astype(np.float32), scale)
        needed /= needed.sum()
        means = np.einsum("chw,hw->c", target[:COLOURS], weights)
        target[:COLOURS] -= means[:, None, None]
        squares = np.einsum("chw,hw->c", np.square(target), weights)

        area = self._area(scale, cells)
        weight = spectrum(weights, area.size)
        products = sum(
            correlated(theirs, spectrum(ours * weights, area.size))
            for theirs, ours in zip(area.features, target, strict=True)
        )
        their_means = np.array([inverse(correlated(theirs, weight)) for theirs in area.features[:COLOURS]])
        variance = np.maximum(inverse(correlated(area.colour_squares, weight)) - np.square(their_means).sum(0), 0)
        error = inverse(correlated(area.contrast_squares, weight) - 2 * products) + variance + squares.sum()
        error = np.maximum(error, 0) + TONE_COST * np.square(their_means - means[:, None, None]).sum(0)
        ours = squares[:COLOURS].sum() + FLOOR + 0.1 * squares[COLOURS:].sum()
        theirs = variance + FLOOR + 0.1 * squares[COLOURS:].sum()
        cost = (error + 0.05 * ours) / (ours ** (1 - FAIRNESS) * theirs**FAIRNESS)

        step = scale // 2
        used = self.used[tuple(slice(part.start * step, part.stop * step, step) for part in area.box)]
        worth = level.source[area.box] * (1 - np.minimum(used * (REUSE_COST / BARRED_COST), 0.5))
        lack = 1 - inverse(correlated(spectrum(worth, area.size), spectrum(needed, area.size)))
        down, across = (
            (np.arange(side, dtype=np.float32) + OVERHANG) % side - OVERHANG + (there.start - here.start)
            for side, there, here in zip(area.size, area.box, cells, strict=True)
        )
        distance = np.sqrt(np.square(down)[:, None] + np.square(across))
        penalty = (1 + BARRED_COST * lack + 100 * np.square(lack)) * (1 + DISTANCE_COST * distance)
        # A site that starts this far along would wrap around the area.
        for axis, (there, here) in enumerate(zip(area.box, cells, strict=True)):
            last = (there.stop - there.start) - (here.stop - here.start) + OVERHANG
            np.moveaxis(penalty, axis, 0)[last + 1 : -OVERHANG] = 1e9
        total = cost * penalty
        rows, columns = np.nonzero(total == cv2.erode(total, np.ones((3, 3), np.uint8)))
        luck = np.exp(CHANCE * self.random.standard_normal(len(rows)))
        best = np.argsort(total[rows, columns] * luck)[:CANDIDATES]
        rows, columns = rows[best], columns[best]
        return (
            np.stack([down[rows], across[columns]], 1).astype(int),
            cost[rows, columns],
            penalty[rows, columns] * luck[best],
        )

    def _area(self, scale: int, cells: Box) -> _Area:
        """The nearest square that is rich in sources."""
        level = self.canvas.level(scale)
        if scale not in self._rich:
            sums, sides = cv2.integral(level.source), level.source.shape
            tops, lefts = np.meshgrid(
                *(np.unique(np.minimum(np.arange(0, side, AREA_STEP), max(side - AREA, 0))) for side in sides)
            )
            bottoms, rights = np.minimum(tops + AREA, sides[0]), np.minimum(lefts + AREA, sides[1])
            counts = sums[bottoms, rights] - sums[tops, rights] - sums[bottoms, lefts] + sums[tops, lefts]
            self._rich[scale] = np.stack([tops, lefts], -1)[counts >= 0.4 * counts.max()]
        corners = self._rich[scale]
        top, left = corners[
            np.square(corners - [(part.start + part.stop - AREA) / 2 for part in cells]).sum(1).argmin()
        ]
        if (key := (scale, top, left)) not in self._areas:
            if len(self._areas) > 64:
                self._areas.clear()
            box = np.s_[top : min(top + AREA, level.source.shape[0]), left : min(left + AREA, level.source.shape[1])]
            features = level.features[:, *box]
            size = fast_size(*(side + 2 * OVERHANG for side in features.shape[1:]))
            squares = np.square(features)
            planes = [
                spectrum(plane, size) for plane in (*features, squares[:COLOURS].sum(0), squares[COLOURS:].sum(0))
            ]
            self._areas[key] = _Area(box, size, planes[:-2], *planes[-2:])
        return self._areas[key]


@compiled
def _nudge(
    plane: np.ndarray,
    places: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    floor: float,
    shifts: np.ndarray,
    errors: np.ndarray,
) -> None:
    """Move each shift by up to a pixel, to where `plane` best matches `values`, whatever its tone."""
    height, width = plane.shape
    for option in range(len(shifts)):
        down, across, errors[option] = shifts[option, 0], shifts[option, 1], 1e30
        for step in range(9):
            dy, dx = down + (step // 3 + 1) % 3 - 1, across + (step + 1) % 3 - 1
            ours = our_squares = theirs = their_squares = products = 0.0
            for sample in range(len(values)):
                y, x = min(max(places[0, sample] + dy, 0), height - 1), min(max(places[1, sample] + dx, 0), width - 1)
                a, b, weight = values[sample], plane[np.uint64(y), np.uint64(x)], np.float64(weights[sample])
                ours, our_squares = ours + weight * a, our_squares + weight * a * a
                theirs, their_squares = theirs + weight * b, their_squares + weight * b * b
                products += weight * a * b
            our_squares, their_squares = our_squares - ours * ours, their_squares - theirs * theirs
            error = our_squares + their_squares - 2 * (products - ours * theirs)
            error /= np.sqrt((our_squares + floor) * (their_squares + floor))
            if error < errors[option]:
                errors[option], shifts[option, 0], shifts[option, 1] = error, dy, dx
