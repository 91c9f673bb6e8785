"""What the browser shows: 8-bit tiles of the picture, at its own size and at every halving."""

from collections.abc import Iterable
from itertools import count, product

import numpy as np
from PIL import Image

from inpaintkit.files import channels
from inpaintkit.interfaces import Document, Raster

SIDE = 256


class Tiles:
    def __init__(self, document: Document) -> None:
        (raster,) = document.rasters
        self.shown, self.shape = document.shown, raster.values.shape[:2]
        self.levels = 1 + ((max(self.shape) - 1) // SIDE).bit_length()
        self.steps = self._steps(raster)
        self.current: dict[str, Image.Image] = {}
        """By "halvings/column/row"."""
        self.stamps: dict[str, int] = {}
        """For each tile that has changed, a number that tells the page whether its copy is stale."""
        self.clock = count()
        self._draw(raster, product(*(range(-(-side // SIDE)) for side in self.shape[::-1])))
        self.original, self.stamps = dict(self.current), {}

    def redraw(self, raster: Raster, changes: Iterable[tuple[np.ndarray, ...]]) -> None:
        """Only the tiles that hold these rows and columns."""
        touched = np.zeros([-(-side // SIDE) for side in self.shape], bool)
        for rows, columns in changes:
            touched[rows // SIDE, columns // SIDE] = True
        self._draw(raster, np.argwhere(touched.T).tolist())

    def _draw(self, raster: Raster, cells: Iterable[Iterable[int]]) -> None:
        drawn = {(x, y): self._tile(raster, x, y) for x, y in cells}
        stamp = next(self.clock)
        for level in range(self.levels):
            parents: dict[tuple[int, int], Image.Image] = {}
            for (x, y), tile in drawn.items():
                self.current[f"{level}/{x}/{y}"], self.stamps[f"{level}/{x}/{y}"] = tile, stamp
                if (parent := (x // 2, y // 2)) not in parents:
                    old = self.current.get(f"{level + 1}/{x // 2}/{y // 2}")
                    # Beyond the picture's edge, a tile is no more transparent than within it, or the edge would glint.
                    parents[parent] = (
                        old.copy() if old else tile.crop((SIDE - 1, SIDE - 1, SIDE, SIDE)).resize(tile.size)
                    )
                parents[parent].paste(tile.reduce(2), (x % 2 * SIDE // 2, y % 2 * SIDE // 2))
            drawn = parents

    def _tile(self, raster: Raster, x: int, y: int) -> Image.Image:
        box = np.s_[y * SIDE : (y + 1) * SIDE, x * SIDE : (x + 1) * SIDE]
        shown = np.atleast_3d(self.shown(raster.values[box]))
        colours = channels.colours(shown)
        rgba = np.full((*shown.shape[:2], 4), 255, np.uint8)
        if shown.dtype != np.uint8:
            colours = np.nan_to_num(np.interp(colours, self.steps, np.linspace(0.5, 255.5, len(self.steps))))
        rgba[..., :3] = colours
        if shown.shape[2] in (2, 4):
            opaque = 1 if shown.dtype.kind == "f" else np.iinfo(shown.dtype).max
            rgba[..., 3] = np.nan_to_num(shown[..., -1] / opaque).clip(0, 1) * 255 + 0.5
        if raster.missing is not None:
            rgba[raster.missing[box]] = 0
        return Image.fromarray(np.pad(rgba, [(0, SIDE - len(rgba)), (0, SIDE - rgba.shape[1]), (0, 0)], "edge"))

    def _steps(self, raster: Raster) -> np.ndarray:
        """The values that get evenly spaced greys. Measurements may span decades, so they are equalised."""
        sample = np.s_[:: 1 + self.shape[0] // 512, :: 1 + self.shape[1] // 512]
        shown = channels.colours(self.shown(raster.values[sample]))
        known = shown[np.isfinite(shown).all(2) & (raster.missing is None or ~raster.missing[sample])]
        if shown.shape[2] == 1 and shown.dtype.kind in "fi" and known.size:
            return np.percentile(known.astype(float), np.linspace(0, 100, 33))
        return np.array(channels.display_range(known, percent=0.1))
