"""A whole log as the estimator reads it: standardised, turned to [column, row], and a stretch at a time."""

import cv2
import numpy as np

from inpaintkit_plugins.borehole.sinusoids import find_planes

SAMPLE = 200_000
CIRCLES = (1.0, 1.2, 1.45, 2.0)
"""The circumferences, in widths, that are tried for a log whose edges do not join."""


class Log:
    """The channels become principal components, in units of the first one's usual change along depth."""

    def __init__(self, image: np.ndarray, known: np.ndarray, wraps: bool) -> None:
        self.image, self.known, self.wraps = image, known, wraps
        self.height, self.width = known.shape
        self.measured_rows = rows = np.flatnonzero(known.any(axis=1))
        rows = rows[:: 1 + len(rows) * self.width // SAMPLE]
        sample = image[rows][known[rows]].astype(float)
        self.mean = sample.mean(axis=0)
        axes = np.linalg.eigh((sample - self.mean).T @ (sample - self.mean))[1][:, ::-1]
        axes = axes * np.where(axes.sum(axis=0) < 0, -1, 1)
        lower = np.minimum(rows + 3, self.height - 1)
        steps = np.abs((image[rows] - image[lower])[known[rows] & known[lower]] @ axes[:, 0])
        self.unit = max(steps.sum() / max(1, steps.size), 0.02 * (sample @ axes[:, 0]).std(), 1e-7)
        self.axes = axes.astype(np.float32)
        seen = np.ascontiguousarray(known).view(np.uint8)
        limits = [cv2.minMaxLoc(channel, seen)[:2] for channel in np.moveaxis(image, 2, 0)]
        self.lowest, self.highest = np.array(limits, np.float32).T

    def rows(self, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        """Their values, and which are known."""
        known = np.ascontiguousarray(self.known[rows].T)
        values = np.dot(self.image[rows] - np.float32(self.mean), self.axes / np.float32(self.unit)).swapaxes(0, 1)
        return np.ascontiguousarray(values * known[..., None]), known

    def restored(self, values: np.ndarray) -> np.ndarray:
        """Standardised values [cell, channel] in the image's units."""
        return values @ (self.axes.T * np.float32(self.unit)) + np.float32(self.mean)

    def grey(self, rows: slice) -> np.ndarray:
        """The first component, in the image's units."""
        return (self.image[rows, :, 0] if len(self.axes) == 1 else self.image[rows] @ self.axes[:, 0]).T

    def period(self) -> float:
        """How many columns make a circle: for an open log, the number at which its planes are clearest."""
        if self.wraps:
            return self.width
        middle = self.measured_rows[len(self.measured_rows) // 2]
        values, known = self.rows(slice(max(0, middle - 400), middle + 400))

        def clarity(circle: float) -> float:
            return float((find_planes(values[..., 0], known, circle * self.width).traces[:, 3] ** 4).sum())

        return max(CIRCLES, key=clarity) * self.width
