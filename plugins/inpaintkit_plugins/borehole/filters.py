"""Filters for float32 arrays indexed [column, row], the order in which loops along depth run fastest."""

import cv2
import numpy as np


def along_depth(values: np.ndarray, sigma: float) -> np.ndarray:
    if values.ndim == 3:
        return np.stack([along_depth(plane, sigma) for plane in np.moveaxis(values, 2, 0)], 2)
    size = 2 * int(3 * sigma + 0.5) + 1
    return cv2.GaussianBlur(values, (size, 1), sigma, borderType=cv2.BORDER_REFLECT)


def blurred(values: np.ndarray, columns: float, rows: float, wraps: bool) -> np.ndarray:
    """A Gaussian blur of these sigmas. A wide one is two boxes, whose cost does not grow with their size."""
    if values.ndim == 3:
        return np.stack([blurred(plane, columns, rows, wraps) for plane in np.moveaxis(values, 2, 0)], 2)
    margin = int(3 * columns) + 2
    out = np.pad(values, ((margin, margin), (0, 0)), "wrap" if wraps else "symmetric")
    if max(columns, rows) <= 4:
        out = cv2.GaussianBlur(out, (0, 0), sigmaX=rows + 1e-3, sigmaY=columns + 1e-3, borderType=cv2.BORDER_REFLECT)
    else:
        for _ in range(2):
            out = cv2.blur(out, (int(2.45 * rows) | 1, int(2.45 * columns) | 1), borderType=cv2.BORDER_REFLECT)
    return out[margin:-margin]


def local_mean(values: np.ndarray, known: np.ndarray, columns: float, rows: float, wraps: bool) -> np.ndarray:
    """The mean of the known cells nearby, and 0 where there is none."""
    weight = known.astype(np.float32)
    return blurred(values * weight, columns, rows, wraps) / (blurred(weight, columns, rows, wraps) + 1e-6)
