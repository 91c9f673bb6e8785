"""Make a piece meet its surroundings, by carrying what it misses there on into it.

The miss is kriged with the texture's own correlation, so it runs far along the grain and dies quickly across it. For a
Gaussian texture, the result is an exact sample of what the hole may hold.
"""

import cv2
import numpy as np

from inpaintkit_plugins.patches.kriging import Kriging, lags
from inpaintkit_plugins.patches.planes import blur, correlated, enlarge, fast_size, inverse, shrink, spectrum, spread

LEEWAY = 8.0  # a miss counts up to this many times the usual one; beyond, it is an edge, and would leave a smudge
TONE_SCALE = 16
REACH = 24.0
NOISE = 3e-3
STEPS = 12
PAD = 16
MODULATE = 0.0
CHANNELS_AT_ONCE = 8


def join(
    old: np.ndarray, piece: np.ndarray, taken: np.ndarray, given: np.ndarray, whole: np.ndarray, axis: np.ndarray
) -> None:
    """Write `piece` into the `taken` pixels of `old`, (H, W, C) both, so that it meets the `given` ones.

    `whole` is where the piece holds data, and `axis` is the picture's main colour.
    """
    if not given.any():
        np.copyto(old, piece, where=taken[..., None])
        return
    misses = old[given] - piece[given]
    limit = LEEWAY * np.median(np.abs(misses[:: len(misses) // 256 | 1]), 0)
    np.clip(misses, -limit, limit, out=misses)
    main = misses @ axis
    gains = main @ misses / (main @ main + 1e-20)
    misses -= main[:, None] * gains
    weight = given.astype(np.float32)
    miss = np.zeros_like(weight)
    miss[given] = main
    carried = _kriged(miss, given, piece @ axis, whole)[taken] if main.any() else np.zeros(taken.sum(), np.float32)
    for start in range(0, old.shape[2], CHANNELS_AT_ONCE):
        some = slice(start, start + CHANNELS_AT_ONCE)
        rest = np.zeros((len(gains[some]), *given.shape), np.float32)
        rest[:, given] = misses[:, some].T
        old[taken, some] = piece[taken, some] + carried[:, None] * gains[some] + spread(rest, weight)[:, taken].T


def _smooth(totals: np.ndarray, weight: np.ndarray, factor: int) -> np.ndarray:
    coarse = spread(shrink(totals, factor)[None], shrink(weight, factor), 4)[0]
    return enlarge(blur(coarse, 0.8), weight.shape, factor)


def _kriged(miss: np.ndarray, given: np.ndarray, piece: np.ndarray, whole: np.ndarray) -> np.ndarray:
    tone = _smooth(miss, given.astype(np.float32), TONE_SCALE)
    weight = whole.astype(np.float32)
    texture = (piece - _smooth(piece * weight, weight, TONE_SCALE)) * weight
    amplitude = np.float32(1)
    if MODULATE:
        energy = blur(np.square(texture), MODULATE) / (blur(weight, MODULATE) + 1e-3)
        amplitude = np.sqrt(energy + 0.05 * energy.mean() + 1e-10)
    taper = blur(cv2.erode(weight, np.ones((5, 5), np.uint8), borderValue=0), 1.2) if min(weight.shape) > 12 else weight
    size = fast_size(*(side + PAD for side in miss.shape))
    packed = spectrum(texture * taper / amplitude, size)
    correlation, lag = inverse(correlated(packed, packed)), lags(size)
    correlation *= np.exp(np.minimum(np.square(lag / REACH), 40) / -2) / (correlation[0, 0] + 1e-12)
    correlation += 0.02 * np.exp(lag / -8)
    return tone + amplitude * Kriging(correlation, NOISE).predict((miss - tone) / amplitude, given, STEPS)
