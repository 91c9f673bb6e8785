"""The halo of a defect: the swirled, torn or stained wood around it, which would betray the repair if it stayed."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from inpaintkit.interfaces import Region, View
from inpaintkit_plugins.wood.tone import (
    blur,
    grain_direction,
    resize,
    resize_mask,
    rgb_of,
    scaled,
    slopes,
    tone_of,
    working_scale,
)

NEAREST, FURTHEST = 0.35, 3.0
"""The least and the most that a halo reaches, in radii of its defect."""


def union(regions: Sequence[Region], shape: tuple[int, ...]) -> np.ndarray:
    mask = np.zeros(shape[:2], bool)
    for region in regions:
        mask[region.box] |= region.pixels
    return mask


def with_halos(values: np.ndarray, groups: Sequence[np.ndarray], wood: np.ndarray) -> list[np.ndarray]:
    """Each mask of defects, grown over their halos. Only `wood` shows what is usual for this picture."""
    shape = scaled(wood.shape, working_scale(wood.shape))
    cores = [resize_mask(group, shape, 0) for group in groups]
    small_wood = resize_mask(wood, shape, 0.99)
    clear = small_wood.copy()
    for near, distance, radius in _surroundings(np.logical_or.reduce(cores)):
        clear[near] &= distance > radius
    odd = np.zeros(shape, np.float32)
    if np.count_nonzero(clear) > 100:
        odd = _oddness(tone_of(resize(rgb_of(values), shape), small_wood)[0], clear, small_wood)
    return [
        group | (resize(_spread(core, odd), wood.shape) > 127) if core.any() else group
        for group, core in zip(groups, cores, strict=True)
    ]


def _surroundings(cores: np.ndarray) -> Iterator[tuple[View, np.ndarray, float]]:
    """For each defect, a box around it, the distances there, and its radius: the inscribed one, which suits cracks."""
    _, parts, boxes, _ = cv2.connectedComponentsWithStats(cores.view(np.uint8))
    depth = cv2.distanceTransform(cores.view(np.uint8), cv2.DIST_L2, 5)
    for part, (left, top, width, height, _) in enumerate(boxes[1:], 1):
        box = np.s_[top : top + height, left : left + width]
        radius = 3 + float(min(depth[box][parts[box] == part].max(), width, height))
        reach = int(FURTHEST * radius) + 6
        near = np.s_[max(0, top - reach) : top + height + reach, max(0, left - reach) : left + width + reach]
        yield near, cv2.distanceTransform((parts[near] != part).view(np.uint8), cv2.DIST_L2, 5), radius


def _spread(cores: np.ndarray, odd: np.ndarray) -> np.ndarray:
    """From 0 to 255: the cores, spread through odd wood. The further they go, the odder it has to be."""
    halos = np.zeros(cores.shape, np.uint8)
    for near, distance, radius in _surroundings(cores):
        away = distance / radius
        reached = (odd[near] > 1 + 1.2 * away) & (away < FURTHEST)
        rounded = blur((reached | (away < NEAREST)).astype(np.float32), 2 + radius / 4) > 0.35
        _, parts = cv2.connectedComponents((rounded | (distance < 2 + NEAREST * radius)).view(np.uint8))
        joined = parts == parts.flat[distance.argmin()]
        outlines, _ = cv2.findContours(joined.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        cv2.drawContours(halos[near], outlines, -1, 255, cv2.FILLED)
    return blur(halos, 1)


def _oddness(tone: np.ndarray, clear: np.ndarray, wood: np.ndarray) -> np.ndarray:
    """How far the grain's direction and the colour are from those of clear wood, in robust standard deviations."""
    along = grain_direction(tone, clear)
    x, y = slopes(tone)
    lengthwise, crosswise = x * along[0] + y * along[1], x * along[1] - y * along[0]
    roughness = np.sqrt(_mean(lengthwise**2, wood, 2.5))
    bend = np.abs(_mean(lengthwise * crosswise, wood, 4)) / (_mean(x * x + y * y, wood, 4) + 1e-9)
    # Colour is compared along the grain, so that a dark growth ring is usual.
    start, end = np.rint(40 + 40 * np.outer([-1, 1], along)).astype(int).tolist()
    line = cv2.line(np.zeros((81, 81), np.float32), start, end, 1, 2)
    weight = clear + np.float32(1e-3)
    halved = resize(np.dstack([tone * weight[..., None], weight]), scaled(clear.shape, 0.5))
    sums = resize(cv2.filter2D(halved, -1, line), clear.shape)
    tint = np.linalg.norm(_mean(tone - sums[..., :3] / sums[..., 3:], wood[..., None], 2.5), axis=2)
    bent = bend / max(0.04, float(np.percentile(bend[clear][::5], 68)))
    return np.maximum.reduce([_standardised(roughness, clear), _standardised(tint, clear), bent]) * wood


def _mean(values: np.ndarray, wood: np.ndarray, sigma: float) -> np.ndarray:
    """A local mean over the wood alone."""
    return blur(values * wood, sigma) / (blur(wood.astype(np.float32), sigma).reshape(wood.shape) + 1e-3)


def _standardised(values: np.ndarray, clear: np.ndarray) -> np.ndarray:
    low, middle = np.percentile(values[clear][::5], [16, 50])  # the lower half, which no halo reaches
    return (values - middle) / (1.5 * (middle - low) + 1e-3)
