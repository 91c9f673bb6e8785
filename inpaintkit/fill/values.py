"""The one scaling of values, for filling and for training."""

from dataclasses import dataclass
from typing import Self

import numpy as np


def logarithm(values: np.ndarray) -> np.ndarray:
    """NaN, which is never a source, where there is none."""
    result = np.full(values.shape, np.nan, np.result_type(values.dtype, np.float32))
    return np.log(values, out=result, where=values > 0, dtype=result.dtype)


def not_finite(values: np.ndarray) -> np.ndarray:
    """The pixels of a height x width [x channels] array that have NaN or an infinity in any channel."""
    found = np.zeros(values.shape[:2], bool)
    if values.dtype.kind == "f":
        found.flat[np.flatnonzero(~np.isfinite(values)) // (values.size // found.size)] = True
    return found


def extremes(pixels: np.ndarray, where: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest value of each channel of (H, W, C) `pixels`, among those `where` marks."""
    # A masked reduction is many times slower than a plain one over a copy in which a marked pixel stands in.
    stand_in, lows, highs = pixels[np.unravel_index(where.argmax(), where.shape)], [], []
    step = max(1, 2**20 // pixels[0].size)
    for top in range(0, len(pixels), step):
        rows = np.array(pixels[top : top + step], order="C")
        put(rows, ~where[top : top + step], stand_in)
        lows.append(rows.min(0).min(0))
        highs.append(rows.max(0).max(0))
    return np.min(lows, 0), np.max(highs, 0)


def put(pixels: np.ndarray, where: np.ndarray, values: np.ndarray | float) -> None:
    """`pixels[where] = values` for (H, W, C) arrays, but several times as fast, as it moves each pixel in one piece."""

    def whole(array: np.ndarray) -> np.ndarray:
        return array.view(f"V{array.shape[-1] * array.itemsize}")[..., 0]

    values = np.full(pixels.shape[2], values) if np.ndim(values) == 0 else values
    np.copyto(whole(pixels), whole(np.ascontiguousarray(values, pixels.dtype)), where=where)


@dataclass(frozen=True)
class Scale:
    """8-bit pictures keep their natural colours. Any other units are stretched, channel by channel, over [0, 1]."""

    low: np.ndarray
    high: np.ndarray
    dtype: np.dtype

    @classmethod
    def of(cls, pixels: np.ndarray, known: np.ndarray) -> Self:
        exact = np.result_type(pixels.dtype, np.float32)
        low, high = extremes(pixels, known)
        return cls(low.astype(exact), high.astype(exact), pixels.dtype)

    @property
    def offset(self) -> np.ndarray:
        return 0 * self.low if self.dtype == np.uint8 else self.low

    @property
    def span(self) -> np.ndarray:
        return 0 * self.low + 255 if self.dtype == np.uint8 else self.high - self.low

    def to_unit(self, pixels: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Float32, and 0 where it is not known."""
        unit = pixels.astype(self.low.dtype, order="C")
        put(unit, ~known, self.offset)
        rows, width = unit.reshape(len(unit), -1), unit.shape[1]  # broadcasting over a few channels is slow
        rows -= np.tile(self.offset, width)
        rows /= np.tile(np.where(self.span > 0, self.span, 1), width)
        return unit.astype(np.float32, copy=False)

    def from_unit(self, unit: np.ndarray, limits: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        """Back in the picture's type, within `limits`. `unit` may be overwritten."""
        rows, width = unit.astype(self.low.dtype, copy=False).reshape(len(unit), -1), unit.shape[1]
        rows *= np.tile(self.span, width)
        rows += np.tile(self.offset, width)
        np.clip(rows, np.tile(limits[0], width), np.tile(limits[1], width), out=rows)
        if self.dtype.kind != "f":
            np.rint(rows, out=rows)
        return rows.astype(self.dtype, copy=False).reshape(unit.shape)
