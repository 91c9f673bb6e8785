"""A scan as the finder and the halos see it: small, and without its species' colour or its exposure."""

import cv2
import numpy as np

LONG, SHORT = 612, 224
"""The working size: a scan is reduced until one of its sides would fall below these."""


def working_scale(shape: tuple[int, ...]) -> float:
    return min(1.0, max(LONG / max(shape[:2]), SHORT / min(shape[:2])))


def scaled(shape: tuple[int, ...], scale: float) -> tuple[int, int]:
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def rgb_of(values: np.ndarray) -> np.ndarray:
    """Three channels of a type that OpenCV can resize, with no alpha, and 0 for what is negative or no number."""
    channels = np.atleast_3d(values)
    rgb = channels[..., :3] if channels.shape[2] >= 3 else channels[..., :1].repeat(3, 2)
    if rgb.dtype in (np.uint8, np.uint16):
        return rgb
    return np.nan_to_num(rgb.astype(np.float32), posinf=0).clip(0)


def like(numbers: np.ndarray, picture: np.ndarray, sound: np.ndarray) -> np.ndarray:
    """`numbers` in the type of `picture`. Floats have no limits of their own, and keep to its `sound` pixels' range."""
    if picture.dtype.kind in "iu":
        return np.rint(numbers).clip(np.iinfo(picture.dtype).min, np.iinfo(picture.dtype).max).astype(picture.dtype)
    return numbers.clip(np.nanmin(picture[sound]), np.nanmax(picture[sound])).astype(picture.dtype)


def resize(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    shrinks = shape[0] < values.shape[0]
    return cv2.resize(values, shape[1::-1], interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def resize_mask(mask: np.ndarray, shape: tuple[int, ...], share: float = 0.5) -> np.ndarray:
    """The pixels of which `mask` covers more than `share`."""
    return resize(mask.view(np.uint8) * np.uint8(255), shape) > 255 * share


def tone_of(rgb: np.ndarray, wood: np.ndarray) -> tuple[np.ndarray, float]:
    """The logarithm of each colour less the median of `wood`, and the contrast of its grain in the same units."""
    sparse = np.s_[:: 1 + len(wood) // 100, :: 1 + wood.shape[1] // 100]
    sample = rgb[sparse][wood[sparse] | ~wood[sparse].any()].astype(np.float32)
    brightness = sample.max(1)
    bright = np.percentile(brightness, 85)
    floor = np.float32(0.08 * bright or 1)
    lit = np.log(sample[brightness >= 0.3 * bright] + floor)
    middle = np.median(lit, 0)
    return np.log(rgb.astype(np.float32) + floor) - middle, 1.48 * float(np.median(np.abs(lit[:, 1] - middle[1])))


def slopes(tone: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How the tone changes along x and along y."""
    smooth = blur(tone[..., 1], 0.8)
    return cv2.Scharr(smooth, -1, 1, 0, scale=1 / 32), cv2.Scharr(smooth, -1, 0, 1, scale=1 / 32)


def grain_direction(tone: np.ndarray, wood: np.ndarray) -> np.ndarray:
    """The unit vector (x, y) along the grain. Every pixel has one vote, so a strong crack or edge has few."""
    x, y = (slope[wood] for slope in slopes(tone))
    strength = x * x + y * y + np.float32(1e-6)
    across = np.arctan2(np.sum(2 * x * y / strength), np.sum((x * x - y * y) / strength)) / 2
    return np.array([-np.sin(across), np.cos(across)], np.float32)


def blur(values: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(values, (0, 0), sigma)
