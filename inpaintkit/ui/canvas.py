"""A picture being edited. The browser sees a small 8-bit view; fills and downloads use the file's own pixels."""

from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import cv2
import numpy as np

from inpaintkit import files
from inpaintkit.errors import InpaintError
from inpaintkit.files import atomic, channels
from inpaintkit.fill import Model, Options, Pipeline

LONGEST_VIEW = 1600


class Canvas:
    def __init__(self, path: Path) -> None:
        self.path, self.document = path, files.read(path)
        self.raster = self.document.rasters[0]
        self.values = self.raster.values
        self.steps: list[tuple[np.ndarray, np.ndarray]] = []
        """For each fill, its hole as packed bits and the pixels that it replaced."""
        height, width = self.shape = self.values.shape[:2]
        scale = min(1, LONGEST_VIEW / max(self.shape))
        self.view_size = max(1, round(width * scale)), max(1, round(height * scale))
        self.saved: Path | None = None
        self.limits = self._limits()
        self.before = self.view()

    def _limits(self) -> tuple[float, float]:
        if self.values.dtype == np.uint8:
            return 0, 255
        sample = np.s_[:: 1 + self.shape[0] // 512, :: 1 + self.shape[1] // 512]
        shown = channels.colours(self.values)[sample]
        known = shown if self.raster.missing is None else shown[~self.raster.missing[sample]]
        return channels.display_range(known, percent=0.1)

    def view(self) -> np.ndarray:
        low, high = self.limits
        planes = [
            cv2.resize(
                np.nan_to_num(plane.astype(np.float32), copy=False), self.view_size, interpolation=cv2.INTER_AREA
            )
            for plane in np.moveaxis(channels.colours(self.values), 2, 0)
        ]
        levels = (np.dstack(planes * (3 // len(planes))).clip(low, high) - low) / (high - low)
        return np.rint(255 * levels).astype(np.uint8)

    def fill(self, strokes: np.ndarray, model: Model) -> int:
        """Fill what the boolean `strokes` cover on the view, and return the number of pixels."""
        if not strokes.any():
            raise InpaintError("Brush over what should go, then press Fill.")
        hole = cv2.resize(strokes * np.uint8(255), self.shape[::-1], interpolation=cv2.INTER_LINEAR) > 127
        self._fill(hole, model)
        return int(np.count_nonzero(hole))

    def refill(self, model: Model) -> None:
        """Do the last fill again with another model."""
        values, steps = self.values, list(self.steps)
        try:
            self._fill(self.undo(), model)
        except InpaintError:
            self.values, self.steps = values, steps
            raise

    def _fill(self, hole: np.ndarray, model: Model) -> None:
        missing = self.raster.missing
        for packed, _ in self.steps:
            missing = None if missing is None else missing & ~self._unpacked(packed)
        current = replace(self.raster, values=self.values, missing=missing)
        pipeline = Pipeline(Options(model=model))
        filled = pipeline.fill(pipeline.plan(current, hole)).image
        self.steps.append((np.packbits(hole), self.values[hole]))
        self.values = filled

    def undo(self) -> np.ndarray:
        """Take back the last fill, and return its hole."""
        packed, pixels = self.steps.pop()
        hole = self._unpacked(packed)
        if self.steps:
            self.values = self.values.copy()
            self.values[hole] = pixels
        else:
            self.values = self.raster.values
        return hole

    def _unpacked(self, packed: np.ndarray) -> np.ndarray:
        return np.unpackbits(packed, count=self.shape[0] * self.shape[1]).reshape(self.shape).view(bool)

    def save(self, folder: Path, suffix: str | None = None) -> Path:
        """Write the picture somewhere new under `folder`, so that no browser has it cached, and delete the last one."""
        if self.saved:
            self.saved.unlink(missing_ok=True)
        target = self.saved = folder / uuid4().hex / f"{self.path.stem}_filled{suffix or self.path.suffix}"
        with atomic.replacing(target) as scratch:
            self.document.write(scratch, [self.values])
        return target
