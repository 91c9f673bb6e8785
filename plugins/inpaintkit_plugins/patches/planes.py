"""Operations on float32 (H, W) planes, and on (C, H, W) stacks of them."""

from collections.abc import Sequence

import cv2
import numpy as np

Box = tuple[slice, slice]


def halve(planes: np.ndarray) -> np.ndarray:
    """An odd side's last cell counts twice."""
    if planes.ndim == 3:
        if planes.shape[1] % 2:
            planes = np.concatenate([planes, planes[:, -1:]], 1)
        return halve(planes.reshape(-1, planes.shape[2])).reshape(len(planes), planes.shape[1] // 2, -1)
    height, width = planes.shape
    if height % 2 or width % 2:
        planes = cv2.copyMakeBorder(planes, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
    return cv2.resize(planes, ((width + 1) // 2, (height + 1) // 2), interpolation=cv2.INTER_AREA)


def shrink(planes: np.ndarray, factor: int) -> np.ndarray:
    """`factor` is a power of two."""
    return planes if factor == 1 else shrink(halve(planes), factor // 2)


def enlarge(planes: np.ndarray, shape: Sequence[int], factor: int = 2) -> np.ndarray:
    """Undo `shrink`. `shape` is the height and width before it."""
    if planes.ndim == 3:
        return np.array([enlarge(plane, shape, factor) for plane in planes])
    return cv2.resize(planes, (factor * planes.shape[1], factor * planes.shape[0]))[: shape[0], : shape[1]]


def rescale(planes: np.ndarray, scale: int, wanted: int, shape: Sequence[int]) -> np.ndarray:
    """From one scale to the `wanted` one, at which the picture has `shape`."""
    return shrink(planes, wanted // scale) if wanted >= scale else enlarge(planes, shape, scale // wanted)


def scaled(box: Box, scale: int) -> Box:
    rows, columns = (slice(part.start // scale, -(-part.stop // scale)) for part in box)
    return rows, columns


def bounds(mask: np.ndarray, margin: int, step: int = 1) -> Box:
    """The box around all that is set, and a margin. It starts on multiples of `step`."""
    left, top, wide, tall = cv2.boundingRect(mask.view(np.uint8))
    rows, columns = (
        slice(max(first - margin, 0) // step * step, min(first + length + margin, side))
        for first, length, side in zip((top, left), (tall, wide), mask.shape, strict=True)
    )
    return rows, columns


def cropped(planes: np.ndarray, top: int, left: int, shape: Sequence[int]) -> np.ndarray:
    """A copy of a part, with zeros where it lies outside the picture."""
    part = planes[..., max(top, 0) : max(top + shape[0], 0), max(left, 0) : max(left + shape[1], 0)]
    padded = np.zeros((*planes.shape[:-2], *shape), planes.dtype)
    padded[..., max(-top, 0) :, max(-left, 0) :][..., : part.shape[-2], : part.shape[-1]] = part
    return padded


def blur(plane: np.ndarray, sigma: float) -> np.ndarray:
    """Nearly Gaussian, in a time that does not grow with `sigma`."""
    if sigma > 3:
        return enlarge(blur(halve(plane), sigma / 2), plane.shape)
    side = 2 * round(2.5 * sigma) + 1
    return cv2.GaussianBlur(plane, (side, side), sigma)


def spread(totals: np.ndarray, weight: np.ndarray, trust: float = 1.0) -> np.ndarray:
    """The stack `totals / weight` where the weight is 1, carried smoothly into where it is less.

    This is the push and pull of Gortler et al., "The Lumigraph" (1996).
    """
    share = np.minimum(weight * trust, 1)
    mean = totals * (share / np.maximum(weight, 1e-12))
    if weight.size == 1:
        return totals / np.maximum(weight, 1e-12)
    # Below full size, a cell with one known quarter is trusted whole, or the rim would fade too soon.
    return mean + (1 - share) * enlarge(spread(halve(totals), halve(weight), 4), weight.shape)


def mix(matrix: np.ndarray, planes: np.ndarray) -> np.ndarray:
    return (matrix @ planes.reshape(len(planes), -1)).reshape(-1, *planes.shape[1:])


def grown(mask: np.ndarray, pixels: int) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)).view(bool)


def depth_in(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the nearest one outside `mask`."""
    return cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 3)


def spectrum(plane: np.ndarray, size: Sequence[int]) -> np.ndarray:
    """The Fourier transform of `plane` padded with zeros to `size`, as OpenCV packs it."""
    below, right = size[0] - plane.shape[0], size[1] - plane.shape[1]
    return cv2.dft(cv2.copyMakeBorder(plane, 0, below, 0, right, cv2.BORDER_CONSTANT) if below or right else plane)


def inverse(packed: np.ndarray) -> np.ndarray:
    return cv2.idft(packed, flags=cv2.DFT_REAL_OUTPUT | cv2.DFT_SCALE)


def correlated(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """From two spectra, that of the sum over p of first[p + lag] * second[p]."""
    return cv2.mulSpectrums(first, second, 0, conjB=True)


def lags(size: tuple[int, ...]) -> np.ndarray:
    """The length of each lag in a circular correlation."""
    down, across = (np.minimum(steps := np.arange(side, dtype=np.float32), side - steps) for side in size)
    return np.sqrt(np.square(down)[:, None] + np.square(across))


def fast_size(*sides: int) -> tuple[int, ...]:
    """Even sides, no shorter than these, on which the transform is quick."""
    return tuple(4 * cv2.getOptimalDFTSize(-(-side // 4)) for side in sides)
