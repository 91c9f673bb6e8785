"""Decide which sinusoids the measured cells support, and which of them are fractures."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from inpaintkit_plugins.borehole.sinusoids import INTERVAL, find_planes, reduction

SECTORS = 18
OFFSETS = np.arange(-64, 65)
"""The planes, parallel to a trace, that it is compared with."""
FLANKS = (4.5, 9)
"""How far the rock on each side of a thin trace, and of a thick one, is read."""
PROMINENCE = 6.5
"""A fracture has this many times the usual contrast of the planes parallel to it."""
TRACE_SCORE, BED_SCORE = 5, 6.5


@dataclass(frozen=True)
class Pick:
    """`row + cosine * cos(turn) + sine * sin(turn)`, where the first column has a turn of 0."""

    kind: Literal["fracture", "bed"]
    row: float
    cosine: float
    sine: float
    polarity: Literal["low", "high"]
    confidence: float
    """The share of the measured sectors in which it is seen."""

    def rows(self, turn: np.ndarray) -> np.ndarray:
        return self.row + self.cosine * np.cos(turn) + self.sine * np.sin(turn)

    def moved(self, rows: int) -> Self:
        return replace(self, row=self.row + rows)


def find_picks(values: np.ndarray, known: np.ndarray, *, beds: bool = False, period: float | None = None) -> list[Pick]:
    """The picks in a log of rows x columns, by rising row. `period` is the number of columns in a circle."""
    width = known.shape[1]
    planes = find_planes(values.T, known.T, period or width)
    turn, size = 2 * np.pi * np.arange(width) / planes.period, reduction(width)
    found = []
    for row, cosine, sine, score in planes.traces.tolist():
        if abs(score) < TRACE_SCORE:
            continue
        rows = row + cosine * np.cos(turn) + sine * np.sin(turn)
        prominence, seen, edge_seen = _evidence(values, known, rows, np.sign(score), size)
        polarity: Literal["low", "high"] = "low" if score < 0 else "high"
        if prominence >= PROMINENCE:
            row, cosine, sine = np.add(
                [row, cosine, sine], _recentring(values, known, rows, np.sign(score), turn)
            ).tolist()
            found.append((1000 + prominence, Pick("fracture", row, cosine, sine, polarity, seen)))
        elif beds and abs(score) >= BED_SCORE:
            bedding = planes.bedding[np.abs(planes.bedding[:, 0] - row).argmin()]
            if np.hypot(cosine - bedding[1], sine - bedding[2]) < 3 * size + 0.1 * np.hypot(cosine, sine):
                found.append((abs(score), Pick("bed", row, cosine, sine, polarity, edge_seen)))
    return _distinct([pick for _, pick in sorted(found, key=lambda pair: -pair[0])], turn, size)


def _evidence(
    values: np.ndarray, known: np.ndarray, rows: np.ndarray, sign: float, size: int
) -> tuple[float, float, float]:
    """A trace's prominence, and the shares of the sectors in which it stands out from both sides, and from one."""
    height, width = known.shape
    places = np.rint(rows[:, None] + size * OFFSETS).astype(int)
    cells = places.clip(0, height - 1), np.arange(width)[:, None]
    measured = known[cells] & (places >= 0) & (places < height)
    starts = np.linspace(0, width, min(SECTORS, width), endpoint=False).astype(int)
    counts = np.add.reduceat(measured, starts, dtype=np.float32)
    profiles = np.add.reduceat(np.where(measured, sign * values[cells], 0), starts) / np.where(counts, counts, np.nan)
    used = counts[:, len(OFFSETS) // 2] >= 0.25 * width / len(starts)
    if used.sum() < max(4, len(starts) // 3):
        return 0, 0, 0
    profiles, middle = profiles[used], len(OFFSETS) // 2
    profiles = (profiles[:, :-2] + 2 * profiles[:, 1:-1] + profiles[:, 2:]) / 4
    # A steep trace is thicker along depth, as far as its cells are square.
    steepness = np.hypot(1, np.gradient(rows)[(starts + width // len(starts) // 2)[used]] / size).clip(max=3.5)
    best, lags = (0.0, 0.0, 0.0), np.arange(profiles.shape[1])
    for flank in FLANKS:
        away = np.rint(flank * steepness).astype(int)[:, None]
        above, below = (
            profiles - np.take_along_axis(profiles, (lags + side * away).clip(0, lags[-1]), 1) for side in (-1, 1)
        )
        line, edge = np.fmin(above, below)[:, middle - 1], np.fmax(above, below)[:, middle - 1]
        line, edge, contrast = np.nan_to_num(line), np.nan_to_num(edge), (above + below) / 2
        # Medians, since a fracture that crosses these planes shows in only a few sectors of each.
        stacked = _medians(contrast)
        if not np.isfinite(stacked).any():
            continue
        usual = 1.48 * np.nanmedian(np.abs(stacked)) + 0.25 * np.nanmedian(np.abs(contrast))
        strength = float(np.quantile(line, 0.4))
        prominence = strength / (usual + 1e-3 * abs(strength) + 1e-30)
        seen, edge_seen = (float(np.mean(side > max(np.median(side), 0) / 3)) for side in (line, edge))
        best = max(best, (max(prominence, 0), seen, edge_seen))
    return best


def _recentring(values: np.ndarray, known: np.ndarray, rows: np.ndarray, sign: float, turn: np.ndarray) -> np.ndarray:
    """What to add to a trace's row, cosine and sine so that it runs along the middle of the fracture."""
    height, width = known.shape
    size = reduction(width)
    reach = 4 * np.hypot(size, np.gradient(rows)).clip(max=3.5 * size)[:, None]
    places = np.rint(rows[:, None]).astype(int) + np.arange(-14 * size, 14 * size + 1)
    cells, offsets = (places.clip(0, height - 1), np.arange(width)[:, None]), places - rows[:, None]
    near = np.abs(offsets) <= reach
    whole = ((known[cells] & (places >= 0) & (places < height)) | ~near).all(axis=1)
    profiles = np.where(near, sign * values[cells], 0)
    raised = np.maximum(profiles - profiles.sum(axis=1, keepdims=True) / near.sum(axis=1, keepdims=True), 0) * near
    middles = (raised**2 * offsets).sum(axis=1) / ((raised**2).sum(axis=1) + 1e-30)
    terms, weights = np.stack([np.ones(width), np.cos(turn), np.sin(turn)], 1), whole * raised.max(axis=1) / reach[:, 0]
    weights = weights / (weights.max() + 1e-30)
    change = np.zeros(3)
    for _ in range(3):  # columns in which another feature draws the middle away count for less each time
        weighted = terms.T * weights / (1 + (4 * (middles - terms @ change) / reach[:, 0]) ** 2)
        change = np.linalg.solve(weighted @ terms + 0.1 * np.eye(3), weighted @ middles)
    return change


def _medians(contrast: np.ndarray) -> np.ndarray:
    """Down each column, without its NaNs. NumPy's own is ten times slower on arrays this small."""
    count, ordered = np.isfinite(contrast).sum(axis=0), np.sort(contrast, axis=0)
    return np.take_along_axis(ordered, np.stack([count // 2, np.maximum(count - 1, 0) // 2]), 0).mean(axis=0)


def _distinct(picks: list[Pick], turn: np.ndarray, size: int) -> list[Pick]:
    """Drop each pick that runs along an earlier one for a third of its way."""
    zones: dict[int, list[Pick]] = {}
    for pick in picks:
        rows, zone = pick.rows(turn), int(pick.row // (256 * size))
        near = size * INTERVAL if pick.kind == "bed" else 2.5 * np.hypot(size, np.gradient(rows))
        others = (other for beside in (-1, 0, 1) for other in zones.get(zone + beside, ()))
        if all(np.mean(np.abs(other.rows(turn) - rows) < near) < 1 / 3 for other in others):
            zones.setdefault(zone, []).append(pick)
    return sorted((pick for zone in zones.values() for pick in zone), key=lambda pick: pick.row)
