"""Find the conveyor, or the scanner's lid, beside a board.

It is a band along a side of the picture, far darker than the wood or not of a wood's colour, that ends in a sharp
and nearly straight edge. The edge is carried straight through holes.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from inpaintkit_plugins.wood.tone import rgb_of

DARK = 0.3
"""A dark conveyor is below this share of the board's brightness."""
BLANK = 0.01
"""A lid varies by less than this share of its difference from the wood."""
WOOD = 0.35
"""The board starts at this share of the way from the conveyor's colour to the wood's."""
STRAIGHT = 0.01
"""How far the edge may stray from a line, as a share of the picture."""
RIM = 0.004
"""The width of the board's shaded rim, as a share of the picture."""
ALONG = 0.5
"""The share of the side that the conveyor must take. A slanted edge may leave the picture."""
AGREEING = 0.7
"""The share of rows that must show the edge. The others hold notches, knots and dust."""


@dataclass(frozen=True)
class Edge:
    """One side of a board, in the picture turned so that this side is at the left."""

    turns: int
    line: np.ndarray
    """For each row, the column of the smoothed edge."""
    seen: np.ndarray
    """For each row, the column of the edge as scanned; NaN where it is hidden or far from the line."""
    rim: int
    colour: np.ndarray
    """The conveyor's."""
    step: float
    """The distance from that colour to the wood's."""

    def turned(self, array: np.ndarray) -> np.ndarray:
        """A view, so writing to it writes to `array`."""
        return np.rot90(array, self.turns)

    def resembles(self, rgb: np.ndarray, tolerance: float = WOOD) -> np.ndarray:
        return _distance(rgb, self.colour) < tolerance * self.step


def find_edges(values: np.ndarray, hidden: np.ndarray) -> list[Edge]:
    """Nothing under `hidden` has a say."""
    if min(hidden.shape) < 32:
        return []
    return [edge for turns in range(4) if (edge := _left_edge(np.rot90(values, turns), np.rot90(hidden, turns), turns))]


def beside(edges: list[Edge], shape: tuple[int, ...], rims: float = 0) -> np.ndarray:
    """The conveyor, and that many rims' widths of the board."""
    mask = np.zeros(shape[:2], bool)
    for edge in edges:
        ends = np.fmax(edge.line, edge.seen) + rims * edge.rim if rims > 0 else edge.line + rims * edge.rim
        side = edge.turned(mask)[:, : max(0, int(ends.max()) + 1)]
        side |= np.arange(side.shape[1], dtype=np.float32) < ends[:, None]
    return mask


def _left_edge(values: np.ndarray, hidden: np.ndarray, turns: int) -> Edge | None:
    height, width = hidden.shape
    rows, stride = np.s_[:: 1 + height // 100], 1 + width // 200
    sample, known = rgb_of(values[rows, ::stride]), ~hidden[rows, ::stride]
    if not (found := _colours(sample, known)):
        return None
    colour, step = found
    rim = 2 + round(RIM * min(max(height, width), 3 * min(height, width)))
    wood = (_distance(sample, colour) > WOOD * step) & known
    reach = int(stride * (np.percentile(wood.argmax(1)[wood.any(1)], 80) + 1) + 4 * STRAIGHT * width + 4 * rim)
    hidden = hidden[:, :reach]
    share = np.where(hidden, 0, _distance(rgb_of(values[:, :reach]), colour) / step)

    everywhere, starts = np.arange(height), (share > WOOD).argmax(1)
    shown = np.flatnonzero((starts > 0) & ~hidden[everywhere, starts - 1])
    if len(shown) < height / 8:
        return None
    before, after = share[shown, starts[shown] - 1], share[shown, starts[shown]]
    columns = starts[shown] - (after - WOOD) / (after - before)
    half = len(shown) // 2
    slope = np.median((columns[half:][:half] - columns[:half]) / (shown[half:][:half] - shown[:half]))
    line = slope * everywhere + np.median(columns - slope * shown)
    straight = np.abs(columns - line[shown]) <= 2 + STRAIGHT * width
    inner = shown, np.minimum(starts[shown] + 2 * rim, share.shape[1] - 1)
    outer = shown, np.maximum(starts[shown] - 2 * rim, 0)
    sharp = (share[inner] - share[outer] > 0.3) | hidden[inner]
    bare = share[:, 0] > WOOD
    if np.mean(straight & sharp) < AGREEING or np.mean(bare & (line > 2 * rim)) > 0.1:
        return None

    # The median passes over the ragged rows beside a knot, which would bend the edge across its hole.
    shown, columns, span = shown[straight], columns[straight], height // 16
    windows = sliding_window_view(np.pad(columns - line[shown], span, "reflect"), 2 * span + 1)
    bends = np.interp(everywhere, shown, np.median(windows[:, :: 1 + span // 16], axis=1))
    seen = np.full(height, np.nan)
    seen[shown] = columns
    return Edge(turns, line + cv2.blur(bends[:, None], (1, span))[:, 0], seen, rim, colour, step)


def _colours(sample: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, float] | None:
    """The colour of the first column and its distance from the wood's, if it can be a conveyor's."""
    border, pixels = sample[:, 0][known[:, 0]], sample[known]
    if not len(border):
        return None
    colour = np.median(border, 0).astype(np.float32)
    away = _distance(pixels, colour)
    others = pixels[away >= np.percentile(away, 90) / 2]
    wood = np.median(others, 0)
    step = float(np.linalg.norm(wood - colour))
    if not step > 0.12 * wood.max() or np.mean(_distance(border, colour) < WOOD * step) < ALONG:
        return None
    # Sapwood also runs along a side, but like all wood it is redder than it is blue, and it has a grain.
    warm, warm_wood = (shade[0] - shade[2] > 0.05 * max(colour.max(), wood.max()) for shade in (colour, wood))
    if colour.max() < DARK * wood.max():
        # It may be the other way round: dark wood, beside a white lid.
        fits = warm_wood or not (warm or np.median(_distance(others, wood)) < BLANK * step)
    else:
        blank = colour.min() > wood.max() and np.median(_distance(border, colour)) < BLANK * step
        fits = not warm and (warm_wood or blank)
    return (colour, step) if fits else None


def _distance(rgb: np.ndarray, colour: np.ndarray) -> np.ndarray:
    difference = rgb - colour
    return np.sqrt(np.einsum("...c,...c", difference, difference))
