"""Keep the dark conveyor beside a scanned board out of the board's fills.

A conveyor is a dark band along a whole side of the picture, which ends in a sharp and nearly straight edge. The edge is
carried straight through the hole, and each side of it is filled from that side alone. So a knot at the edge becomes
wood up to the edge.
"""

from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from inpaintkit.interfaces import Fill, FillStep, Plan, colours

DARK = 0.3
"""The conveyor is below this share of the board's brightness."""
STRAIGHT = 0.01
"""How far the edge may stray from a line, as a share of the picture."""
BEVEL = 0.003
"""The shaded rim of the board, which is no source either, as a share of the picture."""
AGREEING = 0.7
"""The share of rows that must show the edge. The others hold notches, knots and dust."""


@dataclass(frozen=True)
class BoardPlan(Plan):
    conveyor: np.ndarray = field(kw_only=True)
    bright: np.ndarray = field(kw_only=True)
    """No source for the conveyor, even where splinters and dust lie on its side of the edge."""

    def fill(self, values: np.ndarray, step: FillStep) -> Fill:
        board = step(values, self.hole & ~self.conveyor, self.ignore)
        if not (self.hole & self.conveyor).any():
            return board
        both = step(board.image, self.hole & self.conveyor, ~self.conveyor | self.bright)
        if board.uncertainty is None or both.uncertainty is None:
            return both
        return Fill(both.image, board.uncertainty + both.uncertainty)


def plan(values: np.ndarray, hole: np.ndarray) -> Plan:
    """The plan for a picture, which allows for a conveyor if it shows one."""
    if values.dtype.kind != "u" or min(hole.shape) < 32:
        return Plan(hole)
    sample = np.s_[:: 1 + hole.shape[0] // 128, :: 1 + hole.shape[1] // 128]
    known = _brightness(values[sample])[~hole[sample]]
    limit = DARK * float(np.percentile(known, 90)) if known.size else 0
    borders = [(np.rot90(values, turns)[:, :1], np.rot90(hole, turns)[:, :1]) for turns in range(4)]
    if not any(_mostly(_brightness(line)[~hidden] < limit, 0.9) for line, hidden in borders):
        return Plan(hole)

    bright = (_brightness(values) >= limit) & ~hole
    conveyor, ignore = np.zeros(hole.shape, bool), np.zeros(hole.shape, bool)
    for turns in range(4):
        bright_side, hole_side, conveyor_side, ignore_side = (
            np.rot90(array, turns) for array in (bright, hole, conveyor, ignore)
        )
        if found := _left_edge(bright_side, hole_side):
            for side, widths in zip((conveyor_side, ignore_side), found, strict=True):
                side[:, : widths.max()] |= np.arange(widths.max()) < widths[:, None]
    if not conveyor.any() or (ignore | hole).all():
        return Plan(hole)
    return BoardPlan(hole, ignore, conveyor=conveyor, bright=bright)


def _brightness(values: np.ndarray) -> np.ndarray:
    return reduce(np.maximum, np.moveaxis(colours(values), 2, 0))


def _mostly(truths: np.ndarray, share: float = AGREEING) -> bool:
    return bool(truths.size and truths.mean() >= share)


def _left_edge(bright: np.ndarray, hole: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """For each row, the width of the conveyor at the left, and the width of all that is no source for the board."""
    height, width = bright.shape
    if _mostly(bright[:, 0] | hole[:, 0]):
        return None
    everywhere, starts = np.arange(height), bright.argmax(axis=1)
    rows = np.flatnonzero(bright[everywhere, starts] & ~hole[everywhere, np.maximum(starts - 1, 0)])
    if len(rows) < height / 8:
        return None
    half = len(rows) // 2
    slope = np.median((starts[rows[half:][:half]] - starts[rows[:half]]) / (rows[half:][:half] - rows[:half]))
    line = slope * everywhere + np.median(starts[rows] - slope * rows)
    bevel = 2 + round(BEVEL * width)
    on_edge = np.abs(starts[rows] - line[rows]) <= 2 + STRAIGHT * width
    inside = rows, np.minimum(starts[rows] + 2 * bevel, width - 1)
    if not _mostly(on_edge & (bright[inside] | hole[inside])):
        return None
    # The median passes over the ragged rows beside a knot, which would bend the edge across its hole.
    rows = rows[on_edge]
    reach = height // 16
    offsets = np.pad(starts[rows] - line[rows], reach, "reflect")
    smooth = np.median(np.lib.stride_tricks.sliding_window_view(offsets, 2 * reach + 1)[:, :: 1 + reach // 16], axis=1)
    edge = np.rint(line + np.interp(everywhere, rows, smooth)).clip(0, width).astype(int)
    rim = edge.copy()
    rim[rows] = np.maximum(edge[rows], starts[rows])
    return edge, np.minimum(rim + bevel, width)
