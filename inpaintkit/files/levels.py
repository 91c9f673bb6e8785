"""Tell a mask's marks from its background, which is either flat or noisy."""

import cv2
import numpy as np

from inpaintkit.errors import InpaintError

FAINT = 1 / 8
"""Up to this share of white, a pixel looks black."""
_SQUARE = np.ones((3, 3), np.uint8)


def white(level: np.ndarray) -> float:
    return 255 if (peak := float(level.max())) <= 255 else max(peak, 65535)


def marked(level: np.ndarray, lossy: bool, name: str) -> np.ndarray:
    """On a flat background, every other pixel. On a noisy one, what stands clear of the noise."""
    darkest, peak = level.min(), level.max()
    if darkest == peak:
        return np.full(level.shape, peak == 1 or peak > white(level) / 2)
    above = level > darkest
    if not lossy and np.count_nonzero(above) == np.count_nonzero(level == peak):
        return above
    step = max(1, min(level.shape) // 256)
    sample = (level[::step, ::step] - darkest) / np.float32(peak - darkest)
    uneven = (share := above.mean()) > 0.98 or (share > 0.5 and _peaks(sample).mean() > 0.03)
    if not (lossy or uneven or _rings(level, darkest + FAINT * (peak - darkest))):
        return above
    if peak - darkest <= FAINT * white(level):
        return np.zeros(level.shape, bool)
    # Noise reaches as far above the background as below it.
    noise = darkest + (peak - darkest) * min(2 * float(np.median(sample[sample <= 0.5])), 0.5)
    edge, visible, sure = (level > noise + part * (peak - noise) for part in (FAINT / 2, FAINT, 1 / 3))
    broad = cv2.morphologyEx(visible.view(np.uint8), cv2.MORPH_OPEN, _SQUARE)
    hole = cv2.dilate(broad | sure, _SQUARE).view(bool) & edge
    shades = (np.abs(sample - np.median(sample)) > FAINT) & (np.abs(sample - 0.5) < 0.5 - FAINT)
    if uneven and (shades.mean() > 0.1 or (hole.mean() > 0.25 and np.mean(np.abs(sample - 0.5) > 0.45) < 0.8)):
        raise InpaintError(
            f"{name} looks like a photograph: it has no even, dark background. Give a mask that is white on black,"
            " or add `invert_mask=True` for dark marks on a light scan."
        )
    return hole


def _peaks(level: np.ndarray) -> np.ndarray:
    """The inner pixels that are brighter than both neighbours in their row or column. A soft edge has none."""
    inner = level[1:-1, 1:-1]
    peaks = (inner > np.maximum(level[1:-1, :-2], level[1:-1, 2:])) | (
        inner > np.maximum(level[:-2, 1:-1], level[2:, 1:-1])
    )
    return np.pad(peaks, 1)[: level.shape[0], : level.shape[1]] if inner.size else np.zeros(level.shape, bool)


def _rings(level: np.ndarray, black: float) -> bool:
    """Whether faint specks of many levels crowd around the marks, further out than resizing leaves them."""
    inner, outer = (cv2.dilate((level > black).view(np.uint8), _SQUARE, iterations=reach) for reach in (3, 6))
    specks = level[(near := outer > inner) & _peaks(level)]
    return len(specks) > max(np.count_nonzero(near) / 40, 8) and len(np.unique(specks)) > 2
