"""The few planes that each cell of a gap may lie on.

Slot 0 is level, 1 is the bedding round the hole, 2 and 3 are traces that go round the hole, 4 is the bedding as this
gap's two sides show it, and 5 and 6 are single features that match across this gap.
"""

import numpy as np

from inpaintkit_plugins.borehole.sinusoids import INTERVAL, Planes
from inpaintkit_plugins.borehole.strata.paths import LONG, SHORT, SLOTS, find_rim
from inpaintkit_plugins.borehole.strata.survey import LAGS, Survey
from inpaintkit_plugins.compiled import compiled

STEEPEST = 4.5
"""In rows per column, unless the log is so narrow that its columns must be far wider than its rows are tall."""


def propose(log: Survey, planes: Planes, top: int) -> np.ndarray:
    """[column, row, slot]: the cosine, sine and strength of a plane. The survey starts at row `top` of the log."""
    width, height = log.scale.shape
    slots = np.zeros((width, height, SLOTS, 3), np.float32)
    for found, first, count, thickness, unit in (
        (planes.bedding, 1, 1, 2 * INTERVAL * max(1, width // 400), 4),
        (planes.traces, 2, 2, 5, 10),
    ):
        found = found[np.abs(found[:, 0] - top - height / 2) < height / 2 + np.hypot(found[:, 1], found[:, 2]) + 64]
        ribbons = np.zeros((len(found), 6), np.float32)
        ribbons[:, :4], ribbons[:, 5] = found, width - 1
        ribbons[:, 0] -= top
        ribbons[:, 3] = np.abs(ribbons[:, 3]) / unit
        _paint(log, slots, ribbons, first, count, thickness)

    left, right = log.reach
    middle = (left > 0) & (left < width) & (right < width) & ((left == right) | (left + 1 == right))
    middle[:, 1::2] = False
    columns, rows = np.nonzero(middle)
    ribbons = np.zeros((3, len(rows), 6), np.float32)
    _match_sides(log, slots, columns.copy(), rows.copy(), max(STEEPEST, 80 * log.omega), SHORT, LONG, ribbons)
    _paint(log, slots, ribbons[0], 4, 1, 6)
    _paint(log, slots, ribbons[1:].reshape(-1, 6), 5, 2, 4)
    return slots


@compiled
def _paint(log: Survey, slots: np.ndarray, ribbons: np.ndarray, first: int, count: int, thickness: int) -> None:
    """Keep in each cell the `count` strongest ribbons of unlike slope: depth, cosine, sine, strength, from, to."""
    reach, columns, cos, sin, omega = log[:5]
    width, height = log.scale.shape
    for index in range(len(ribbons)):
        depth, a, b, strength = ribbons[index, 0], ribbons[index, 1], ribbons[index, 2], ribbons[index, 3]
        if strength <= 0:
            continue
        for position in range(width + int(ribbons[index, 4]), width + int(ribbons[index, 5]) + 1):
            x, c, s = columns[position], cos[position], sin[position]
            middle, slope = depth + a * c + b * s, omega * (b * c - a * s)
            half = thickness * min(np.sqrt(1 + slope**2), 1 + 12 / thickness)
            for y in range(max(0, int(middle - half) + 1), min(height, int(middle + half) + 1)):
                if x < 0 or reach[0, x, y] == 0:
                    continue
                here = strength * (1 - ((y - middle) / half) ** 2)
                slot = first + count - 1
                if here <= slots[x, y, slot, 2]:
                    continue
                if count == 2:
                    unlike = omega * abs((b - slots[x, y, first, 1]) * c - (a - slots[x, y, first, 0]) * s) > 0.15
                    if here > slots[x, y, first, 2]:
                        for part in range(3 if unlike else 0):
                            slots[x, y, slot, part] = slots[x, y, first, part]
                        slot = first
                    elif not unlike:
                        continue
                slots[x, y, slot, 0], slots[x, y, slot, 1], slots[x, y, slot, 2] = a, b, here


@compiled
def _match_sides(
    log: Survey,
    slots: np.ndarray,
    xs: np.ndarray,
    ys: np.ndarray,
    steepest: float,
    short: np.ndarray,
    long: np.ndarray,
    ribbons: np.ndarray,
) -> None:
    """From the middle of a gap, try a fan of slopes. Keep the best over a long window, and two over a short one."""
    reach, columns, cos, sin, omega, texture, scale = log[:7]
    width, height = scale.shape
    f, inward = np.float32, max(2, width // 120)
    fan, places, lows = np.zeros((1024, 6), f), np.zeros((4, 2), np.uint64), np.zeros(4, f)
    for node in range(len(xs)):
        x, y = xs[node], ys[node]
        c, s, floor = cos[width + x], sin[width + x], f(0.3) * scale[x, y] ** 2
        finest, count = 1 / min(reach[0, x, y] + reach[1, x, y] + 3, 60), 0
        slope = -steepest
        while slope < steepest and count < len(fan):
            bend, nearest = 0.0, 0.3 + 0.2 * abs(slope)  # the bend is that of a plane of about this slope
            for slot in range(1, 4):
                a, b = slots[x, y, slot, 0], slots[x, y, slot, 1]
                if slots[x, y, slot, 2] > 0 and abs(omega * (b * c - a * s) - slope) < nearest:
                    bend, nearest = a * c + b * s, abs(omega * (b * c - a * s) - slope)
            a, b = f(bend * c - slope / omega * s), f(bend * s + slope / omega * c)
            depth, whole = y - a * c - b * s, True
            for side in range(2):
                sign = 2 * side - 1
                distance = find_rim(reach, columns, cos, sin, x, y, side, depth, a, b)
                fan[count, 4 + side] = x + sign * distance
                for step in range(2):
                    position = min(max(width + x + sign * (distance + step * inward), 0), 3 * width - 1)
                    row = depth + a * cos[position] + b * sin[position]
                    if distance and 0 <= row <= height - 1 and columns[position] >= 0:
                        places[2 * side + step, 0], places[2 * side + step, 1] = columns[position], int(row)
                        lows[2 * side + step] = row - int(row)
                    else:
                        whole = False
            near = far = near_power = far_power = f(0)
            x0, x1, x2, x3 = places[0, 0], places[1, 0], places[2, 0], places[3, 0]
            y0, y1, y2, y3, one = places[0, 1], places[1, 1], places[2, 1], places[3, 1], np.uint64(1)
            for lag in range(np.uint64(LAGS if whole else 0)):
                p = texture[x0, y0 + lag] + lows[0] * (texture[x0, y0 + lag + one] - texture[x0, y0 + lag])
                q = texture[x1, y1 + lag] + lows[1] * (texture[x1, y1 + lag + one] - texture[x1, y1 + lag])
                u = texture[x2, y2 + lag] + lows[2] * (texture[x2, y2 + lag + one] - texture[x2, y2 + lag])
                v = texture[x3, y3 + lag] + lows[3] * (texture[x3, y3 + lag + one] - texture[x3, y3 + lag])
                agreement, power = (p + q) * (u + v) + p * q + u * v, p * p + q * q + u * u + v * v
                near, near_power = near + short[lag] * agreement, near_power + short[lag] * power
                far, far_power = far + long[lag] * agreement, far_power + long[lag] * power
            gentle = 1 / (1.5 + 0.1 * min(abs(slope), 3))
            fan[count, 0], fan[count, 1] = a, b
            fan[count, 2] = gentle * far / (far_power + floor)
            likeness = max(near, 0) / (near_power + 4 * floor)
            fan[count, 3] = (gentle * likeness) ** 2 * np.sqrt(np.sqrt(near_power / floor)) / 2
            slope += max(finest, 0.07 * abs(slope)) * (0.5 if abs(slope) < 0.1 else 1)
            count += 1
        for kept in range(3):
            best, score = 0, 2 + min(kept, 1)
            for other in range(count):
                best = other if fan[other, score] > fan[best, score] else best
            a, b = fan[best, 0], fan[best, 1]
            ribbons[kept, node, 0], ribbons[kept, node, 1], ribbons[kept, node, 2] = y - a * c - b * s, a, b
            ribbons[kept, node, 3] = fan[best, score]
            ribbons[kept, node, 4], ribbons[kept, node, 5] = fan[best, 4], fan[best, 5]
            for other in range(max(0, best - 5), min(count, best + 6)):
                fan[other, score] = 0
