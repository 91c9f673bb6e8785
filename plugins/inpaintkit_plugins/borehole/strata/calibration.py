"""Fit the estimate and its uncertainty to one log, by hiding strips of its pads and filling those."""

from dataclasses import astuple, dataclass

import numpy as np

from inpaintkit_plugins.borehole.sinusoids import find_planes
from inpaintkit_plugins.borehole.strata.log import Log
from inpaintkit_plugins.borehole.strata.stretch import TERMS, WEIGHED, Estimate, Stretch
from inpaintkit_plugins.borehole.strata.survey import reaches

PLACES = (0.5, 0.0, 0.2, 1.0, 0.8)
"""Where in the pads the strips lie. Those inside are often narrower than the gaps, and those at a rim widen them."""
TRIAL_ROWS, TRIAL_CELLS = 384, 6000
FEWEST_CELLS = 200
FOLDS = 4
RIDGES = (1e4, 3, 1, 0.3, 0.1, 0.05)


@dataclass(frozen=True)
class Calibration:
    """The default leaves the network's estimate as it is."""

    trust: float = 1.0
    """The share of the network's estimate; the rest is straight lines."""
    corrections: np.ndarray | None = None
    """[channel, term, 2]: what to add of each term, at the rim of a gap and far from it."""
    errors: tuple[np.ndarray, np.ndarray] = (np.ones(1), np.ones(1))
    """Errors that the network expects, and how many times larger the true ones were."""
    saved: float = 0.0
    """The squared error of straight lines less that of this fit, summed over the standardised channels."""

    def values(self, estimate: Estimate) -> np.ndarray:
        network = estimate.level + estimate.terms[..., :WEIGHED] @ np.ones(WEIGHED, np.float32)
        values = self.trust * network + (1 - self.trust) * estimate.linear
        for channel, weights in enumerate(() if self.corrections is None else self.corrections):
            values[:, channel] += np.einsum("nd,nd->n", estimate.terms[:, channel] @ weights, _nearness(estimate))
        return values

    def error(self, estimate: Estimate) -> np.ndarray:
        return estimate.error * np.interp(estimate.error, *self.errors)


def calibrate(log: Log, hole: np.ndarray, period: float) -> Calibration:
    trials = _trials(log, hole, period)
    if sum(len(truth) for _, truth, _ in trials) < FEWEST_CELLS:
        return Calibration()
    estimates, truths, columns = zip(*trials, strict=True)
    estimate = Estimate(*map(np.concatenate, zip(*map(astuple, estimates), strict=True)))
    truth, column = np.concatenate(truths), np.concatenate(columns)

    wanted, offered = truth - estimate.linear, Calibration().values(estimate) - estimate.linear
    # A few spikes must not decide the fit.
    misses = np.sqrt((wanted**2 + (wanted - offered) ** 2).sum(axis=1, keepdims=True)) + 1e-9
    say = np.sqrt(np.minimum(1, 3 * misses.mean() / misses))
    trust = float(np.clip(np.vdot(say * wanted, say * offered) / (np.vdot(say * offered, say * offered) + 1e-9), 0, 1))
    left = say * (wanted - np.float32(trust) * offered)
    # The real gaps lie at other azimuths than the strips, so a fit is judged at azimuths that it has not seen.
    fold = np.searchsorted(np.quantile(column, np.linspace(0, 1, FOLDS + 1)[1:-1]), column)
    corrections, nearness = np.zeros((truth.shape[1], TERMS, 2), np.float32), say * _nearness(estimate)
    for channel in range(truth.shape[1]):
        terms = (estimate.terms[:, channel, :, None] * nearness[:, None]).reshape(len(truth), -1)
        weights, left[:, channel] = _ridge(terms, left[:, channel], fold)
        corrections[channel] = weights.reshape(TERMS, 2)
    left /= say

    missed = np.abs(left @ log.axes.T).mean(axis=1)
    bins = np.array_split(np.argsort(estimate.error), np.clip(len(missed) // 1000, 1, 8))
    expected, found = (np.array([values[cells].mean() for cells in bins]) for values in (estimate.error, missed))
    errors = expected, np.maximum.accumulate(found) / expected
    return Calibration(trust, corrections, errors, float((wanted**2 - left**2).sum() / len(left)))


def _nearness(estimate: Estimate) -> np.ndarray:
    near = np.exp((1 - estimate.distance.astype(np.float32)) / 3)
    return np.stack([near, 1 - near], 1)


def _trials(log: Log, hole: np.ndarray, period: float) -> list[tuple[Estimate, np.ndarray, np.ndarray]]:
    """At depths spread over the hole: the estimate of some hidden cells, their values and their columns."""
    rng, trials, rows = np.random.default_rng(0), [], np.flatnonzero(hole.any(axis=1))
    places = PLACES * (1 if len(rows) < 4 * TRIAL_ROWS else 2)
    for trial, place in enumerate(places):
        middle = rows[(2 * trial + 1) * len(rows) // (2 * len(places))]
        top = int(np.clip(middle - TRIAL_ROWS // 2, 0, max(0, log.height - TRIAL_ROWS)))
        values, known = log.rows(slice(top, top + TRIAL_ROWS))
        hidden = _strips(known, log.wraps, place)
        cells = np.flatnonzero(hidden)
        if len(cells):
            columns, depths = np.divmod(np.sort(rng.permutation(cells)[:TRIAL_CELLS]), known.shape[1])
            known = known & ~hidden
            shown = values * known[..., None]
            stretch = Stretch(shown, known, log.wraps, find_planes(shown[..., 0], known, period))
            trials.append((stretch.estimate(columns, depths), values[columns, depths], columns))
    return trials


def _strips(known: np.ndarray, wraps: bool, place: float) -> np.ndarray:
    """Strips down the pads, as wide as the gaps if there is room. `place` runs from 0 on the left to 1 on the right."""
    width = len(known)
    gaps = ~known & known.any(axis=0)
    if not gaps.any():
        return gaps
    usual = np.median(_runs(gaps, wraps)[1][gaps])
    position, span = _runs(known, wraps)
    if place in (0, 1):
        from_rim = span - 1 - position if place else position
        return known & gaps.any(axis=0) & (from_rim < np.minimum(np.ceil(usual / 2), span // 2))
    pitch = span / np.maximum(1, span // max(3 * usual, width / 8))
    wide = np.minimum(usual, np.floor(0.6 * pitch))
    start = np.maximum(1, np.rint((pitch - wide) * place)).clip(max=pitch - wide - 1)
    return known & gaps.any(axis=0) & (start > 0) & (position % pitch >= start) & (position % pitch < start + wide)


def _runs(cells: np.ndarray, wraps: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's place in its run along the row, from 0, and that run's length."""
    left, right = reaches(~cells, wraps)
    if not wraps:
        columns = np.arange(len(cells))[:, None]
        left, right = np.minimum(left, columns + 1), np.minimum(right, len(cells) - columns)
    return left - 1, np.maximum(1, left + right - 1)


def _ridge(terms: np.ndarray, wanted: np.ndarray, fold: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Least squares, held back as much as serves the folds that it was not fitted on, and what it leaves at those."""
    parts = [(terms[fold == part], wanted[fold == part]) for part in range(FOLDS)]
    squares = np.array([x.T @ x for x, _ in parts], float)
    products = np.array([x.T @ y for x, y in parts], float)
    sizes = np.diag(squares.sum(axis=0))
    restraint = np.diag(sizes + np.median(sizes) + 1e-6)

    def held_out(ridge: float) -> np.ndarray:
        others = squares.sum(axis=0) - squares + ridge * restraint
        weights = np.linalg.solve(others, (products.sum(axis=0) - products)[..., None])[..., 0]
        return wanted - (terms @ np.float32(weights.T))[np.arange(len(fold)), fold]

    # The real gaps are not quite like the hidden strips, so a looser fit must earn its place.
    ridge = min(RIDGES, key=lambda ridge: np.mean(held_out(ridge) ** 2) * (1 + 0.001 * RIDGES.index(ridge)))
    return np.linalg.solve(squares.sum(axis=0) + ridge * restraint, products.sum(axis=0)), held_out(ridge)
