"""`fill --check`: hide some measured pixels, fill them, and compare with plain interpolation."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from inpaintkit.errors import InpaintError
from inpaintkit.fill.pipeline import Pipeline, Planned
from inpaintkit.fill.values import logarithm, not_finite
from inpaintkit.interfaces import Plan

PATCHES = 24
TRIES = 20
LARGEST_SHARE = 0.15
LARGEST_SIDE = 96


@dataclass(frozen=True)
class Errors:
    mean_absolute: float
    root_mean_square: float

    @classmethod
    def between(cls, guess: np.ndarray, truth: np.ndarray) -> Errors:
        error = guess.astype(float) - truth
        return cls(float(np.abs(error).mean()), float(np.sqrt(np.square(error).mean())))


@dataclass(frozen=True)
class Check:
    """Errors on the hidden pixels, in the file's units. `str` gives a small table."""

    name: str
    unit: str
    hidden: int
    model: str
    fill: Errors
    interpolation: Errors

    def __str__(self) -> str:
        title = f"error on {self.hidden:,} hidden measured values, in {self.unit or 'the units of the file'}"
        rows = [(self.model, self.fill), ("linear interpolation", self.interpolation)]
        width = max(len(method) for method, _ in rows)
        return "\n".join(
            [f"{self.name}: {title}" if self.name else title, f"  {'':{width}}  {'MAE':>10}  {'RMSE':>10}"]
            + [f"  {method:{width}}  {e.mean_absolute:10.4g}  {e.root_mean_square:10.4g}" for method, e in rows]
        )


def check(pipeline: Pipeline, planned: Planned) -> Check:
    """Score the model and the domain's baseline on strips or patches that are about as wide as the real gaps."""
    raster, plan = planned.request.raster, planned.plan
    unknown = reduce(
        np.logical_or, [mask for mask in (plan.ignore, planned.request.ignore) if mask is not None], plan.hole
    )
    if plan.logarithmic:
        unknown = unknown | not_finite(logarithm(raster.values))
    hidden = _hide(unknown, plan, *_patch_size(plan))
    if not hidden.any():
        raise InpaintError("`check` found too few measured values to hide some of them. Leave it out.")
    trial = replace(planned, plan=Plan(hidden, unknown, plan.logarithmic))
    fill, baseline = (
        Errors.between(pipeline.fill(trial, model=model).image[hidden], raster.values[hidden])
        for model in (None, pipeline.load(planned.domain.baseline))
    )
    return Check(raster.name, raster.unit, int(hidden.sum()), pipeline.model(planned.domain).name, fill, baseline)


def _typical_width(hole: np.ndarray) -> float:
    """How wide the gap is that the average pixel of the hole lies in."""
    rows = np.flatnonzero(hole.any(axis=1))
    edges = np.flatnonzero(np.diff(hole[rows[:: 1 + len(rows) // 500]], prepend=False, append=False))
    widths = edges[1::2] - edges[::2]
    return float(np.average(widths, weights=widths))


def _patch_size(plan: Plan) -> tuple[int, int]:
    height, width = plan.hole.shape
    tall = wide = min(width / 12, 32)
    if plan.hole.any():
        tall, wide = _typical_width(plan.hole.T), _typical_width(plan.hole)
    if plan.along_rows:
        tall = LARGEST_SIDE
    return max(1, round(min(tall, height / 4, LARGEST_SIDE))), max(1, round(min(wide, width / 4, LARGEST_SIDE)))


def _hide(unknown: np.ndarray, plan: Plan, tall: int, wide: int) -> np.ndarray:
    """Seeded patches, each at the best measured of several random places."""
    rng, hidden = np.random.default_rng(0), np.zeros_like(unknown)
    # Strips are judged in the rows that are being filled.
    rows = np.flatnonzero(plan.hole.any(axis=1) if plan.along_rows and plan.hole.any() else ~unknown.all(axis=1))
    room = LARGEST_SHARE * np.count_nonzero(~unknown[rows])

    def patch(row: int, column: int, margin: int = 0) -> tuple[slice, slice]:
        top, left = row - tall // 2 - margin, column - wide // 2 - margin
        return np.s_[max(top, 0) : top + tall + 2 * margin, max(left, 0) : left + wide + 2 * margin]

    def measured_around(centre: tuple[int, int]) -> int:
        around = patch(*centre, margin=1 + min(tall, wide) // 2)
        return int(np.count_nonzero(~(unknown[around] | hidden[around])))

    for _ in range(min(PATCHES, int(np.ceil(room / (tall * wide))))):
        centres = zip(rng.choice(rows, TRIES), rng.integers(unknown.shape[1], size=TRIES), strict=True)
        place = patch(*max(centres, key=measured_around))
        hidden[place] = ~unknown[place]
    hidden[(unknown | hidden).all(axis=1)] = False  # nothing in such a row to interpolate from
    return hidden
