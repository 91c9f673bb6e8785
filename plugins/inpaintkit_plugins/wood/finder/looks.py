"""Run the network at several scales: a coarse look sees large knots whole, and a fine one sees hairline cracks."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from inpaintkit_plugins.wood.conveyor import Edge, beside
from inpaintkit_plugins.wood.finder.network import STRIDE, Network, soften
from inpaintkit_plugins.wood.tone import blur, grain_direction, resize, resize_mask, scaled, tone_of, working_scale

STEP = 2.2
"""The ratio between the scales of two looks."""
FAINTEST = 0.2
"""The least depth of tone at which a line stands out, however plain the wood."""
SLANTED = 0.3
"""Grain at an angle with a smaller sine than this is upright enough."""
BELT = -2.0
"""The tone of the dark conveyor in the training frames."""


@dataclass(frozen=True)
class Look:
    level: int
    """0 at the working size, and below that for coarser looks."""
    defect: np.ndarray
    """Logits, for each pixel of the reduced scan."""
    kinds: np.ndarray
    """Logits on a coarser grid, with a channel for each of KINDS."""
    lines: np.ndarray
    """How dark thin lines are. From 1 up, one stands out from this wood's own rings and pores."""


def scales(shape: tuple[int, ...]) -> dict[int, float]:
    """The scale of each level, finest first."""
    base = working_scale(shape)
    levels = {0: base}
    if base < 0.6:
        levels[1] = min(1, base * STEP)
    while (finer := levels[max(levels)] * STEP) <= 0.5:
        levels[max(levels) + 1] = finer
    while (coarser := levels[min(levels)] / STEP) * min(shape[:2]) >= 80:
        levels[min(levels) - 1] = coarser
    return dict(sorted(levels.items(), reverse=True))


def look_at(network: Network, rgb: np.ndarray, edges: list[Edge]) -> Iterator[Look]:
    whole, wood, levels = rgb.shape, ~beside(edges, rgb.shape), {}
    for level, scale in scales(whole).items():
        shape = scaled(whole, scale)
        rgb, wood = resize(rgb, shape), resize_mask(wood, shape)
        levels[level] = *tone_on_belt(rgb, wood, edges), wood
    grain = grain_direction(levels[0][0], levels[0][2])
    for level, (tone, contrast, wood) in levels.items():
        picture = soften(tone, contrast)
        defect, kinds = _run(network, picture, grain)
        if level <= 0:  # a second opinion, upside down, where it is cheap
            defect = (defect + _run(network, picture[::-1, ::-1], grain)[0][::-1, ::-1]) / 2
        yield Look(level, np.where(wood, defect, np.float32(-20)), kinds, _lines(tone, wood))


def _lines(tone: np.ndarray, wood: np.ndarray) -> np.ndarray:
    depth = cv2.morphologyEx(blur(tone[..., 1], 0.7), cv2.MORPH_BLACKHAT, np.ones((5, 5), np.uint8))
    return depth / max(FAINTEST, 2.4 * np.percentile((depth * wood)[::3, ::3], 98))


def tone_on_belt(rgb: np.ndarray, wood: np.ndarray, edges: list[Edge]) -> tuple[np.ndarray, float]:
    """As `tone_of`, but a bright conveyor is darkened, so that a knot that fell out of the edge looks as usual."""
    tone, contrast = tone_of(rgb, wood)
    for edge in edges:
        if edge.colour.max() > 0.5 * edge.step:
            tone[_showing(edge, rgb, wood)] = BELT
    return tone, contrast


def _showing(edge: Edge, rgb: np.ndarray, wood: np.ndarray) -> np.ndarray:
    """The conveyor, also where it shows through a notch in the board."""
    alike = cv2.morphologyEx(edge.resembles(rgb, 0.2).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    count, parts = cv2.connectedComponents(alike | ~wood)
    return np.bincount(parts[~wood], minlength=count)[parts] > 0


def _run(network: Network, picture: np.ndarray, grain: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The network knows upright grain best. `grain` is the unit vector (x, y) along it."""
    across, down = np.abs(grain)
    if across > down:
        defect, kinds = _run(network, picture.swapaxes(0, 1), grain[::-1])
        return defect.T, kinds.swapaxes(0, 1)
    size = np.array(picture.shape[1::-1])
    turn = np.array([[grain[1], -grain[0]], grain])
    canvas = np.ceil(np.abs(turn) @ size).astype(int)
    if across < SLANTED or canvas.prod() > 3 * size.prod():  # a long strip would need a far larger canvas
        return _upright(network, picture)
    shift = (canvas - 1) / 2 - turn @ (size - 1) / 2
    defect, kinds = _upright(network, _warp(picture, np.c_[turn, shift], canvas, cv2.INTER_CUBIC))
    back = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return _warp(defect, np.c_[turn, shift], size, back), _warp(kinds, np.c_[turn, shift / 8], -(-size // 8), back)


def _warp(values: np.ndarray, affine: np.ndarray, size: np.ndarray, flags: int) -> np.ndarray:
    """Beyond the picture lies conveyor, to the network. As a logit, that number means no defect."""
    beyond = (float(soften(np.array(BELT), 0.1)),) * 4
    return cv2.warpAffine(np.ascontiguousarray(values), affine, size.tolist(), flags=flags, borderValue=beyond)


def _upright(network: Network, picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    height, width = picture.shape[:2]
    padded = cv2.copyMakeBorder(picture, 0, -height % STRIDE, 0, -width % STRIDE, cv2.BORDER_REFLECT)
    defect, kinds = network(padded)
    return resize(defect, padded.shape)[:height, :width], kinds[: -(-height // 8), : -(-width // 8)]
