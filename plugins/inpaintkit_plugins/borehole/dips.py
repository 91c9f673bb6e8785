"""The sinusoids of a log, in its own depths and in degrees."""

import csv
import re
from dataclasses import astuple, dataclass, fields
from pathlib import Path

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Raster
from inpaintkit_plugins.borehole.cells import Cells
from inpaintkit_plugins.borehole.picks import Pick, find_picks

METRES = {"m": 1, "meter": 1, "metre": 1, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "f": 0.3048, "feet": 0.3048}
METRES |= {"in": 0.0254, "inch": 0.0254, "inches": 0.0254}
HOLES = 0.02, 1.5
"""The diameters that a borehole may have, in metres."""


@dataclass(frozen=True)
class Dip:
    depth: float
    amplitude: float
    """Half the depth between its top and its bottom."""
    azimuth: float
    """Of its deepest point, in degrees from the first column."""
    dip: float | None
    """In degrees from a plane square to the hole."""
    confidence: float
    kind: str
    polarity: str


def pick_log(cells: Cells, *, beds: bool, degrees: float) -> list[Pick]:
    """From the measured cells of the wanted rows alone."""
    raster, wanted = cells.raster, np.flatnonzero(cells.rows)
    rows = slice(wanted[0], wanted[-1] + 1)
    values = raster.values[rows]
    values = values[..., :3].mean(axis=2, dtype=np.float32) if values.ndim == 3 else values
    known = cells.measured[rows] & np.isfinite(values) & (values > 0 if cells.logarithmic else True)
    if not known.any():
        raise InpaintError("It has no measured value to pick dips on.")
    values = np.where(known, values, values[known][0])
    values = np.log(values) if cells.logarithmic else values - values[known].mean()
    values = np.asarray(values / (np.abs(values).max() or 1), np.float32)
    picks = find_picks(values, known, beds=beds, period=values.shape[1] * 360 / degrees)
    return [pick.moved(rows.start) for pick in picks]


def to_dips(picks: list[Pick], raster: Raster, diameter: float | None) -> list[Dip]:
    """By rising depth. `diameter` is in the unit of the depths, or in rows if there are none."""
    depths = np.arange(len(raster.values)) if raster.depths is None else raster.depths
    rows, dips = np.flatnonzero(np.isfinite(depths)), []
    for pick in picks:
        # The step is the mean over the sinusoid's height, as depths are often rounded or uneven.
        height = np.hypot(pick.cosine, pick.sine)
        middle = np.clip(pick.row, rows[0], rows[-1])
        ends = np.clip([middle - height - 8, middle + height + 8], rows[0], rows[-1])
        top, depth, base = np.interp([ends[0], middle, ends[1]], rows, depths[rows])
        step = (base - top) / max(ends[1] - ends[0], 1)
        amplitude, azimuth = abs(step) * height, np.degrees(np.arctan2(step * pick.sine, step * pick.cosine)) % 360
        dip = None if diameter is None else round(np.degrees(np.arctan(2 * amplitude / diameter)), 1)
        decimals = max(0, 1 - int(np.floor(np.log10(abs(step) or 1))))
        place = round(depth + (pick.row - middle) * step, decimals), round(amplitude, decimals)
        dips.append(Dip(*place, round(azimuth, 1) % 360, dip, round(pick.confidence, 2), pick.kind, pick.polarity))
    return sorted(dips, key=lambda dip: dip.depth)


def diameter_of(text: str, raster: Raster) -> float:
    """`8.5in`, `216mm` or a bare number, in the unit of the log's depths."""
    number, unit = _quantity(text)
    if number is None or number <= 0 or (unit and unit not in METRES):
        raise InpaintError(f"`diameter` takes a length such as 8.5in or 216mm, not '{text}'.")
    multiple, depth_unit = _quantity("" if raster.depths is None else raster.depth_unit)
    if depth_unit not in METRES:
        if unit:
            own = "rows, as it has no depths" if raster.depths is None else "the unit of its depths, which is not known"
            raise InpaintError(f"Give `diameter` as a bare number in {own}.")
        return number
    depth_metres = (multiple or 1) * METRES[depth_unit]
    metres = number * (METRES[unit] if unit else depth_metres)
    if not HOLES[0] <= metres <= HOLES[1]:
        raise InpaintError(f"`diameter` {text} would be {metres:g} m. Give it with its unit, such as 8.5in or 216mm.")
    return metres / depth_metres


def _quantity(text: str) -> tuple[float | None, str]:
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+)?\s*([a-z]*)", text.strip().lower())
    if not match:
        return None, ""
    return float(match[1]) if match[1] else None, match[2] if match[2] in METRES else match[2].removesuffix("s")


def write_csv(path: Path, dips: list[Dip]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([[field.name for field in fields(Dip)], *map(astuple, dips)])
