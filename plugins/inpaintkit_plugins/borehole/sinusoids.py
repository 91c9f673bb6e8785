"""Find the planes that cut a borehole. Unrolled, each is `row = depth + cosine * cos(turn) + sine * sin(turn)`.

This is a Hough transform in two steps. Contrast is summed along straight lines within narrow sectors, and each
plane then adds up one such sum per sector. Arrays are indexed [column, row].
"""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from inpaintkit_plugins.borehole.filters import along_depth, blurred, local_mean
from inpaintkit_plugins.compiled import compiled

SECTORS = 24
FAMILIES = 13
"""At each depth, the best plane is kept from each family: the gentle ones, and the steep ones by their azimuth."""
INTERVAL = 16
"""The rows that share one plane of bedding."""
BLOCK = 2048
WEAKEST = 4.0
"""The lowest score that is kept, in standard deviations of a wall with no planes."""


@dataclass(frozen=True)
class Planes:
    """Both arrays hold depth, cosine, sine and score for each plane, in rows and by rising depth."""

    traces: np.ndarray
    """Single lines or edges. The score of a dark one is negative."""
    bedding: np.ndarray
    """For each interval of depth, the plane along which the wall changes least."""
    period: float
    """The number of columns in a whole circle."""


def reduction(width: int) -> int:
    """A wide log is searched at a size that is this many times smaller."""
    return max(1, round(width / 400))


def find_planes(grey: np.ndarray, known: np.ndarray, period: float) -> Planes:
    """Search a log of any length, block by block."""
    width, height = grey.shape
    shrink, wraps = reduction(width), period == width
    narrow = width // shrink
    reach = int(np.clip(0.62 * narrow, 100, 240))
    margin = (reach // INTERVAL + 4) * INTERVAL * shrink
    traces: list[np.ndarray] = []
    bedding: list[np.ndarray] = []
    for top in range(0, height, BLOCK * shrink):
        first, base = max(0, top - margin), top + BLOCK * shrink
        values, seen = (np.ascontiguousarray(a[:, first : base + margin], np.float32) for a in (grey, known))
        values = np.where(seen, values, 0)
        if shrink > 1:
            size = max(1, values.shape[1] // shrink), narrow
            values, seen = (cv2.resize(a, size, interpolation=cv2.INTER_AREA).view(np.float32) for a in (values, seen))
        contrast = _contrast(values / np.maximum(seen, 0.5), seen >= 0.5, wraps)
        for kept, found in zip((traces, bedding), _search(contrast, period * narrow / width, reach), strict=True):
            found[:, :3] *= shrink
            found[:, 0] += first + (shrink - 1) / 2
            kept.append(found[((found[:, 0] >= top) | (top == 0)) & ((found[:, 0] < base) | (base >= height))])
    every = np.concatenate(traces)
    return Planes(every[np.argsort(every[:, 0])], np.concatenate(bedding), period)


def _contrast(values: np.ndarray, known: np.ndarray, wraps: bool) -> np.ndarray:
    """How each known cell stands out, without the streaks that run down the log, in units of the usual contrast."""
    detail = local_mean(values, known, 0.7, 0.7, wraps) - local_mean(values, known, 4, 4, wraps)
    detail -= local_mean(detail, known, 0, 30, wraps)
    usual = local_mean(np.abs(detail), known, 30, 30, wraps)
    return (detail / (1.25 * np.abs(usual) + 1e-5)).clip(-4, 4) * known


@lru_cache(4)
def _grid(reach: int) -> tuple[np.ndarray, np.ndarray]:
    """The cosine and sine of every plane that is tried, in rings that widen as traces get steeper, and its family."""
    rings, radius = [np.zeros(1, complex)], 1.5
    while radius < reach:
        step = 1.5 + radius / 55
        rings.append(radius * np.exp(2j * np.pi * np.linspace(0, 1, int(2 * np.pi * radius / step), endpoint=False)))
        radius += step
    planes = np.concatenate(rings)
    wedge = (np.angle(planes) / (2 * np.pi) % 1 * (FAMILIES - 1)).astype(int) % (FAMILIES - 1)
    return np.asarray(np.stack([planes.real, planes.imag], 1), np.float32), np.where(np.abs(planes) < 12, 0, 1 + wedge)


def _search(contrast: np.ndarray, period: float, reach: int) -> tuple[np.ndarray, np.ndarray]:
    width, height = contrast.shape
    planes, family = _grid(reach)
    omega, beyond = 2 * np.pi / period, reach // 2 // INTERVAL * INTERVAL  # a plane's middle may lie off the log
    edges = np.linspace(0, width, max(4, min(SECTORS, width) // 4 * 4) + 1).astype(int)
    middles, step = (edges[1:] + edges[:-1] - 1) / 2, 1.5 * (len(edges) - 1) / width
    half = int(reach * omega / step) + 1
    sums = _sector_sums(contrast, edges, middles, step * np.arange(-half, half + 1))
    sums = np.pad(sums, ((0, 0), (0, 0), (reach + beyond + INTERVAL,) * 2))

    cos, sin = np.cos(omega * middles), np.sin(omega * middles)
    shifts = np.rint(planes @ [cos, sin]).astype(np.int32) + reach + INTERVAL
    slopes = np.rint(planes @ [-sin, cos] * omega / step).astype(np.int32) + half
    covered = np.add.reduceat(np.count_nonzero(contrast, axis=1), edges[:-1]) / np.diff(edges).clip(min=1)
    sums /= np.float32(np.sqrt(max(1, covered.sum() / max(1, contrast.any(axis=0).sum()))))
    intervals = (height + 2 * beyond + INTERVAL - 1) // INTERVAL
    best, winner = (np.zeros((FAMILIES, intervals * INTERVAL), kind) for kind in (np.float32, np.int32))
    layering = np.zeros((len(planes), intervals), np.float32)
    _vote(sums, shifts, slopes, family, best, winner, layering, np.empty_like(best[0]))

    peaks = np.nonzero((best > WEAKEST) & (best >= cv2.dilate(best, np.ones((1, 3), np.uint8))))
    order = np.argsort(-best[peaks], kind="stable")
    chosen, depths = winner[peaks][order], peaks[1][order]
    scores, thickness = np.zeros(len(order), np.float32), 2.5 * np.hypot(1, step * np.arange(-half, half + 1))
    _claim(sums, shifts[chosen], slopes[chosen], depths, thickness.clip(max=INTERVAL - 1).astype(int), scores)
    traces = np.asarray(np.column_stack([depths - beyond, planes[chosen], scores]), np.float32)[scores != 0]
    turn = omega * np.arange(width)
    _refine(contrast, traces, np.asarray(np.cos(turn), np.float32), np.asarray(np.sin(turn), np.float32))

    layering = along_depth(layering, 1.3) / INTERVAL
    centres = (np.arange(intervals) + 0.5) * INTERVAL - beyond
    return traces, np.asarray(
        np.column_stack([centres, planes[layering.argmax(axis=0)], layering.max(axis=0)]), np.float32
    )


def _sector_sums(contrast: np.ndarray, edges: np.ndarray, middles: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """[sector, slope, row]. Each slope is scaled by its own usual sum, so that beds do not drown a fracture."""
    width, height = contrast.shape
    sector = np.repeat(np.arange(len(middles)), np.diff(edges))
    shifts = np.rint((np.arange(width) - middles[sector])[:, None] * slopes).astype(np.int32)
    margin = int(np.abs(shifts).max())
    sums = np.zeros((len(middles), len(slopes), height), np.float32)
    _add_lines(np.pad(contrast, ((0, 0), (margin, margin))), sector, shifts + margin, sums)
    usual = 1.25 * blurred(np.abs(sums).reshape(-1, height), 0, 40, False).reshape(sums.shape)
    sums /= usual + np.float32(0.4 * np.sqrt(width / len(middles)))
    return (1.25 * sums).clip(-3, 3)


@compiled
def _add_lines(contrast: np.ndarray, sector: np.ndarray, shifts: np.ndarray, sums: np.ndarray) -> None:
    for column in range(len(shifts)):
        for slope in range(shifts.shape[1]):
            total, line = sums[sector[column], slope], contrast[column, shifts[column, slope] :]
            for row in range(len(total)):
                total[row] += line[row]


@compiled
def _vote(
    sums: np.ndarray,
    shifts: np.ndarray,
    slopes: np.ndarray,
    family: np.ndarray,
    best: np.ndarray,
    winner: np.ndarray,
    layering: np.ndarray,
    total: np.ndarray,
) -> None:
    for plane in range(len(shifts)):
        for row in range(len(total)):
            total[row] = 0
        for first in range(0, len(sums), 4):  # four at a time, as writing the total is what takes the time
            p = sums[first, slopes[plane, first], shifts[plane, first] :]
            q = sums[first + 1, slopes[plane, first + 1], shifts[plane, first + 1] :]
            r = sums[first + 2, slopes[plane, first + 2], shifts[plane, first + 2] :]
            s = sums[first + 3, slopes[plane, first + 3], shifts[plane, first + 3] :]
            for row in range(len(total)):
                total[row] += p[row] + q[row] + r[row] + s[row]
        record, holder = best[family[plane]], winner[family[plane]]
        for row in range(len(total)):
            score = abs(total[row])
            holder[row] = plane if score > record[row] else holder[row]
            record[row] = max(score, record[row])
        for interval in range(layering.shape[1]):
            score = np.float32(0)
            for row in range(INTERVAL):
                score += abs(total[np.uint64(interval * INTERVAL + row)])
            layering[plane, interval] = score


@compiled
def _claim(
    sums: np.ndarray,
    shifts: np.ndarray,
    slopes: np.ndarray,
    depths: np.ndarray,
    thickness: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Strongest first, each plane uses up its evidence, so that one which only grazes it keeps no score."""
    for plane in range(len(depths)):
        score = 0.0
        for sector in range(len(sums)):
            score += sums[sector, slopes[plane, sector], depths[plane] + shifts[plane, sector]]
        if abs(score) < WEAKEST:
            continue
        scores[plane] = score
        for sector in range(len(sums)):
            slope, middle = slopes[plane, sector], depths[plane] + shifts[plane, sector]
            near = 1 + thickness[slope]
            for other in range(max(0, slope - near), min(sums.shape[1], slope + near + 1)):
                for row in range(max(0, middle - near), min(sums.shape[2], middle + near + 1)):
                    if sums[sector, other, row] * score > 0:
                        sums[sector, other, row] = 0


@compiled
def _refine(contrast: np.ndarray, traces: np.ndarray, cos: np.ndarray, sin: np.ndarray) -> None:
    """Move each trace, by ever smaller steps, to where it meets the most contrast."""
    for trace in traces:
        best, step, stale = -1e30, 1.0, 0
        for attempt in range(90):
            axis, move = attempt // 2 % 3, (step if attempt % 2 else -step) if attempt else 0.0
            trace[axis] += move
            total = 0.0
            for column in range(len(cos)):
                row = trace[0] + trace[1] * cos[column] + trace[2] * sin[column]
                if 0 <= row < contrast.shape[1] - 1:
                    above, below = contrast[column, int(row)], contrast[column, int(row) + 1]
                    total += above + (row - int(row)) * (below - above)
            if total * trace[3] > best:
                best, stale = total * trace[3], 0
                continue
            trace[axis] -= move
            stale += 1
            if stale == 6:
                step, stale = step / 2, 0
                if step < 0.2:
                    break
