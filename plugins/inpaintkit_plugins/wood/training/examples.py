"""Training crops: labelled boards, their defects moved onto other wood, and drawn defects."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inpaintkit import InpaintError
from inpaintkit_plugins.wood.finder.network import KINDS, soften
from inpaintkit_plugins.wood.training import flaws
from inpaintkit_plugins.wood.training.figure import draw_figure, noise, spread

SIZE = 128
FIGURES, FIGURE_SIZE = 200, 224
"""Drawing a figure costs more than learning from a crop, so a stock of them is renewed little by little."""
DRAWN = {flaws.knot: 0.52, flaws.crack: 0.25, flaws.wormhole: 0.18, flaws.stain: 0.05}


@dataclass(frozen=True)
class Board:
    """At the working size, with the grain running down the rows."""

    tone: np.ndarray
    """Float16, since all boards are held in memory."""
    contrast: float
    kinds: np.ndarray
    """0 for clear wood, else 1 + the place in KINDS, or the next number for a class that is none of them."""


class Examples:
    def __init__(self, boards: Sequence[Board], clear: Sequence[Board], seed: int) -> None:
        self._rng, self._boards, self._clear = np.random.default_rng(seed), boards, clear
        self._figures: list[np.ndarray] = []
        self._defects = []
        for board in boards:
            for kind in np.unique(board.kinds)[1:]:
                count, parts = cv2.connectedComponents((board.kinds == kind).astype(np.uint8))
                places = (np.argwhere(parts == part)[:, ::-1] for part in range(1, count))
                self._defects += [(board, kind, points) for points in places if len(points) > 3]
        if not self._defects:
            raise InpaintError("The labels mark no defect, so there is nothing to learn from.")
        kinds = np.array([kind for _, kind, _ in self._defects])
        rarity = np.bincount(kinds)[kinds] ** -0.25
        self._chances = rarity / rarity.sum()

    def batch(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Inputs of count x SIZE x SIZE x 3, and the kind of each pixel."""
        self._figures = [*self._figures[1 - FIGURES :], draw_figure(self._rng, FIGURE_SIZE)]
        inputs, kinds = zip(*(self._example() for _ in range(count)), strict=True)
        return np.stack(inputs), np.stack(kinds)

    def _example(self) -> tuple[np.ndarray, np.ndarray]:
        rng = self._rng
        # The finder turns a scan's grain upright, but some of it always runs otherwise.
        angles = [rng.normal(0, 5), rng.uniform(-50, 50), rng.uniform(-90, 90)]
        angle = float(rng.choice(angles, p=[0.68, 0.24, 0.08]))
        if rng.random() < 0.5:
            tone, kinds, contrast = self._labelled(angle)
        else:
            tone, kinds, contrast = self._other_wood(angle)
        if rng.random() < 0.05:
            self._add_backdrop(tone, kinds)
        saturation = 0 if rng.random() < 0.06 else rng.uniform(0.5, 1.5)
        mixing = saturation * np.eye(3) + (1 - saturation) / 3
        tone = cv2.transform(tone, np.c_[mixing, rng.normal(0, 0.02) + rng.normal(0, 0.012 * saturation, 3)])
        if rng.random() < 0.15:
            tone = cv2.GaussianBlur(tone, (0, 0), rng.uniform(0.4, 0.9))
        if rng.random() < 0.4:
            tone = tone + rng.standard_normal((SIZE, SIZE, 1), np.float32) * spread(rng, 0.005, 0.035)
        return soften(tone, contrast * rng.uniform(0.8, 1.25)), kinds

    def _labelled(self, angle: float) -> tuple[np.ndarray, np.ndarray, float]:
        rng = self._rng
        board, centre = self._defect() if rng.random() < 0.7 else (self._boards[rng.choice(len(self._boards))], None)
        zoom = spread(rng, 0.8, 1.25) if rng.random() < 0.65 else spread(rng, 0.5, 2.2)
        window, gain = self._window(board.kinds.shape, centre, zoom, angle), rng.uniform(0.7, 1.2)
        tone, kinds, contrast = gain * _crop(board.tone, window), _crop(board.kinds, window), gain * board.contrast
        if rng.random() < 0.2:
            figure, strength = self._figure(angle)
            gain = min(1, 0.1 / strength) * rng.uniform(0.4, 1)
            tone, contrast = tone + gain * figure, float(np.hypot(contrast, gain * strength))
        if rng.random() < 0.06:
            self._draw(tone, kinds)
        return tone, kinds, contrast

    def _other_wood(self, angle: float) -> tuple[np.ndarray, np.ndarray, float]:
        rng = self._rng
        (tone, contrast), kinds, choice = self._figure(angle), np.zeros((SIZE, SIZE), np.uint8), rng.random()
        if choice < 0.17:
            self._transplant(tone, kinds)
        elif choice < 0.58:
            self._draw(tone, kinds)
        gain = 1.0 if rng.random() < 0.7 else rng.uniform(0.55, 1)
        return gain * tone, kinds, gain * contrast

    def _figure(self, angle: float) -> tuple[np.ndarray, float]:
        rng = self._rng
        if self._clear and rng.random() < 0.25:
            whole = self._clear[rng.choice(len(self._clear))].tone.astype(np.float32) * spread(rng, 0.8, 1.8)
        else:
            whole = self._figures[rng.integers(len(self._figures))]
        contrast = 1.48 * float(np.median(np.abs(whole[::7, ::7, 1]))) + 1e-3
        return _crop(whole, self._window(whole.shape, None, spread(rng, 0.65, 1.3), angle)), contrast

    def _draw(self, tone: np.ndarray, kinds: np.ndarray) -> None:
        draw = list(DRAWN)[self._rng.choice(len(DRAWN), p=list(DRAWN.values()))]
        # A knot bends the grain, and would move earlier defects from under their labels.
        if draw is not flaws.knot or not kinds.any():
            kinds[draw(self._rng, tone)] = 1 + KINDS.index(draw.__name__)

    def _transplant(self, tone: np.ndarray, kinds: np.ndarray) -> None:
        """Tones add, so a real defect takes on another species' colour and grain without a seam."""
        rng = self._rng
        board, centre = self._defect()
        # A faint crack or streak that is a defect in one species is figure in another.
        if board.kinds[centre[1], centre[0]] - 1 in map(KINDS.index, ("crack", "stain")):
            return
        window = self._window(board.kinds.shape, centre, spread(rng, 0.8, 2.6), rng.uniform(-180, 180))
        kinds[:] = _crop(board.kinds, window)
        if not kinds.any():
            return
        away = cv2.distanceTransform((kinds == 0).astype(np.uint8), cv2.DIST_L2, 3)
        x, y, width, height = cv2.boundingRect(kinds)
        if width * height < 2 * np.count_nonzero(kinds):
            flaws.part_grain(rng, tone, np.array([x + width / 2, y + height / 2]), np.array([width, height]) / 2)
        near = np.exp(-((away / spread(rng, 3, 16)) ** 2))[..., None]
        tone *= 1 - rng.uniform(0.3, 0.9) * np.exp(-away / 2)[..., None]
        tone += near * _crop(board.tone, window) * rng.uniform(0.5, 1.2)

    def _add_backdrop(self, tone: np.ndarray, kinds: np.ndarray) -> None:
        """A lid or a belt beside the wood, of any brightness."""
        rng = self._rng
        edge = spread(rng, 1.5, 45) + noise(rng, SIZE, 200, 40) * spread(rng, 0.1, 3)
        cover = np.rot90(np.clip((edge - np.arange(SIZE)) / spread(rng, 1, 3), 0, 1), rng.choice(4))
        colour = rng.choice([rng.uniform(0.2, 1.2), rng.uniform(-2.2, -1)]) + rng.uniform(0, 0.3) * np.array([-1, 0, 1])
        tone += cover[..., None] * (colour - tone)
        kinds[cover > 0.5] = 0

    def _defect(self) -> tuple[Board, np.ndarray]:
        board, _, points = self._defects[self._rng.choice(len(self._defects), p=self._chances)]
        return board, points[self._rng.integers(len(points))]

    def _window(self, shape: tuple[int, ...], centre: np.ndarray | None, zoom: float, angle: float) -> np.ndarray:
        """The affine map of a crop that holds `centre` (x, y), and stays inside the picture where it can."""
        rng = self._rng
        zooms = zoom * np.exp(rng.normal(0, 0.14, 2))
        half, extent = SIZE / 2 / zooms, np.array(shape[1::-1])
        middle = rng.uniform(0, extent) if centre is None else centre + rng.uniform(-0.75, 0.75, 2) * half
        middle = np.minimum(np.maximum(middle, np.minimum(half, extent / 2)), np.maximum(extent - half, extent / 2))
        linear = cv2.getRotationMatrix2D((0, 0), angle, 1)[:, :2] * zooms * rng.choice([-1, 1], 2)
        return np.c_[linear, SIZE / 2 - linear @ middle]


def _crop(values: np.ndarray, window: np.ndarray) -> np.ndarray:
    flags = cv2.INTER_NEAREST if values.dtype == np.uint8 else cv2.INTER_CUBIC
    values = values.astype(np.float32) if values.dtype == np.float16 else values
    return cv2.warpAffine(values, window, (SIZE, SIZE), flags=flags, borderMode=cv2.BORDER_REFLECT)
