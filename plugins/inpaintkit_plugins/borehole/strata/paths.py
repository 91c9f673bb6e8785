"""Follow a plane from a cell of a gap into the pads on both sides, and read what was measured there."""

import numpy as np

from inpaintkit_plugins.borehole.strata.survey import BANDS, LAGS, Survey
from inpaintkit_plugins.compiled import compiled

SLOTS = 7
"""How many planes a cell follows."""
INWARD = np.array([0, 1, 2, 4, 7, 11, 17])
"""The columns that are read, counted from the rim of a pad: the rim, two near it and four far from it."""
TAPS = 2 * 3 * BANDS
"""By side, by rim, near or far, and by band. A gain of 1 on the rims alone is linear interpolation along the plane."""
CLUES = 48


def _window(sigma: float) -> np.ndarray:
    bell = np.exp(-0.5 * ((np.arange(LAGS) - LAGS // 2) / sigma) ** 2)
    return np.asarray(bell / bell.sum(), np.float32)


SHORT, LONG = _window(1.8), _window(9)
WINDOWS = np.stack([SHORT, LONG, _window(6)])


def read_paths(log: Survey, slots: np.ndarray, columns: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The clues [slot, cell, clue] and the taps [slot, cell, channel, tap] of these cells."""
    clues = np.zeros((SLOTS, len(rows), CLUES), np.float32)
    taps = np.zeros((SLOTS, len(rows), log.bands.shape[2], TAPS), np.float32)
    inward = np.rint(INWARD * max(1, len(log.scale) / 360)).astype(np.int64)
    _read(log, slots, columns, rows, inward, WINDOWS, clues, taps)
    return clues, taps


@compiled
def find_rim(
    reach: np.ndarray,
    columns: np.ndarray,
    cos: np.ndarray,
    sin: np.ndarray,
    x: int,
    y: int,
    side: int,
    depth: float,
    a: np.float32,
    b: np.float32,
) -> int:
    """How many columns away a plane meets a known cell, or 0. Gaps drift with depth, so it takes a few jumps."""
    width, height = reach.shape[1], reach.shape[2]
    distance = max(1, reach[side, x, y] * 3 // 4)
    for _ in range(8):
        if distance >= width:
            break
        position = width + x + (2 * side - 1) * distance
        row = depth + a * cos[position] + b * sin[position]
        if columns[position] < 0 or not 0 <= row <= height - 1:
            break
        jump = reach[side, np.uint64(columns[position]), np.uint64(row + np.float32(0.5))]
        if jump == 0:
            return distance
        distance += jump
    return 0


@compiled
def _read(
    log: Survey,
    slots: np.ndarray,
    xs: np.ndarray,
    ys: np.ndarray,
    inward: np.ndarray,
    windows: np.ndarray,
    clues: np.ndarray,
    taps: np.ndarray,
) -> None:
    reach, columns, cos, sin, omega, texture, scale, bands = log
    width, height, channels = bands.shape[:3]
    f, u = np.float32, np.uint64  # unsigned indices need no test for counting from the end, so their loops vectorise
    strips, counts, lengths = np.zeros(4 * LAGS + 1, f), np.zeros(6, f), np.zeros(2, f)
    lags = u(windows.shape[1])
    for cell in range(u(len(xs))):
        x, y = xs[cell], ys[cell]
        c, s, unit = cos[width + x], sin[width + x], f(1) / scale[x, y]
        for slot in range(u(SLOTS)):
            a, b, strength = slots[x, y, slot, 0], slots[x, y, slot, 1], slots[x, y, slot, 2]
            if slot and strength <= 0:
                continue
            depth = f(y) - a * c - b * s
            for lag in range(u(len(strips))):
                strips[lag] = 0
            for side in range(2):
                distance = find_rim(reach, columns, cos, sin, x, y, side, depth, a, b)
                lengths[side], counts[3 * side], counts[3 * side + 1], counts[3 * side + 2] = distance, 0, 0, 0
                for step in range(len(inward) if distance else 0):
                    if distance + inward[step] >= width:
                        break
                    position = u(width + x + (2 * side - 1) * (distance + inward[step]))
                    row = depth + a * cos[position] + b * sin[position]
                    if columns[position] < 0 or not 0 <= row <= height - 1:
                        break
                    column, above, low = u(columns[position]), u(row), row - np.floor(row)
                    if reach[0, column, u(row + f(0.5))]:
                        continue
                    group, strip = u(3 * side + (step > 0) + (step > 2)), u(LAGS * (2 * side + (step > 2)))
                    below, high = min(above + u(1), u(height - 1)), f(1) - low
                    counts[group] += f(1)
                    for lag in range(lags):
                        strips[strip + lag] += (
                            high * texture[column, above + lag] + low * texture[column, above + lag + u(1)]
                        )
                    for channel in range(u(channels)):
                        for band in range(u(BANDS)):
                            taps[slot, cell, channel, group * u(BANDS) + band] += (
                                high * bands[column, above, channel, band] + low * bands[column, below, channel, band]
                            )
            if lengths[0] + lengths[1] == 0:
                continue

            # How well left and right, near and far agree: briefly, at length, and in their finest detail.
            g0, g1 = unit / max(counts[0] + counts[1], f(1)), unit / max(counts[2], f(1))
            g2, g3 = unit / max(counts[3] + counts[4], f(1)), unit / max(counts[5], f(1))
            for window in range(3):
                pp = qq = rr = tt = pq = rt = pr = qt = across = f(0)
                less = f(window == 2)
                for lag in range(lags):
                    p = g0 * (strips[lag] - less * strips[lag + u(1)])
                    q = g1 * (strips[lag + u(LAGS)] - less * strips[lag + u(LAGS + 1)])
                    r = g2 * (strips[lag + u(2 * LAGS)] - less * strips[lag + u(2 * LAGS + 1)])
                    t = g3 * (strips[lag + u(3 * LAGS)] - less * strips[lag + u(3 * LAGS + 1)])
                    w = windows[window, lag]
                    pp, qq, rr, tt = pp + w * p * p, qq + w * q * q, rr + w * r * r, tt + w * t * t
                    pq, rt, pr, qt = pq + w * p * q, rt + w * r * t, pr + w * p * r, qt + w * q * t
                    across += w * (p * t + q * r)
                for index, power in enumerate((pp, qq, rr, tt)):
                    clues[slot, cell, u(9 * window + index)] = np.sqrt(np.sqrt(power))
                pairs = (pq, pp + qq), (rt, rr + tt), (pr, pp + rr), (qt, qq + tt), (across, pp + qq + rr + tt)
                for index, (product, power) in enumerate(pairs):
                    clues[slot, cell, u(9 * window + 4 + index)] = f(2) * product / (power + f(0.02))

            for band in range(u(BANDS)):
                left, right = taps[slot, cell, 0, band], taps[slot, cell, 0, u(3 * BANDS) + band]
                clues[slot, cell, u(27) + band] = np.sqrt(abs(left - right) * unit * counts[0] * counts[3])
            for side in range(2):
                if lengths[side] == 0:
                    continue
                other = lengths[1 - side]
                pull, first = other / (lengths[side] + other) if other else f(1), u(3 * BANDS * side)
                near, far = counts[3 * side + 1], counts[3 * side + 2]
                per_near, per_far = pull / max(near, f(1)), pull / max(far, f(1))
                for channel in range(u(channels)):
                    for band in range(u(BANDS)):
                        tap = first + band
                        rim = taps[slot, cell, channel, tap]
                        taps[slot, cell, channel, tap] = pull * rim
                        taps[slot, cell, channel, tap + u(BANDS)] -= near * rim
                        taps[slot, cell, channel, tap + u(BANDS)] *= per_near
                        taps[slot, cell, channel, tap + u(2 * BANDS)] -= far * rim
                        taps[slot, cell, channel, tap + u(2 * BANDS)] *= per_far
                    taps[slot, cell, channel, first + u(BANDS - 1)] -= pull * bands[x, y, channel, BANDS - 1]
                coarse = taps[slot, cell, 0, first + u(3 * BANDS - 1)] / pull
                distant = np.sqrt(lengths[side]) / f(4), f(1) / lengths[side], pull, near / f(2), far / f(4)
                for index, clue in enumerate((*distant, np.sqrt(abs(coarse) * unit))):
                    clues[slot, cell, u(31 + 6 * side + index)] = clue
            slope = f(omega) * (b * c - a * s)
            bedding = f(omega) * (slots[x, y, 4, 1] * c - slots[x, y, 4, 0] * s)
            clues[slot, cell, 43], clues[slot, cell, 44] = strength, np.sqrt(abs(slope))
            clues[slot, cell, 45] = f(1) / (f(1) + f(8) * abs(slope - bedding))
            clues[slot, cell, 46], clues[slot, cell, 47] = counts[0] * counts[3], 1
