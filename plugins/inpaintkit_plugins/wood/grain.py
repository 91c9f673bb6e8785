"""Run the wood's bands of colour straight through a repair.

A model matches the hole's rim on all sides, and leaves clouds or stubs of bands inside a large hole. In wood, colour
follows the fibres. So a fill keeps its own texture, and where its broad colour strays further than the wood's own does,
takes that from the two ends of each fibre.
"""

import cv2
import numpy as np

from inpaintkit_plugins.wood.tone import blur, like, resize, resize_mask, rgb_of, scaled, slopes, tone_of, working_scale

BROAD = 2.0
"""The sigma that parts broad colour from texture. All lengths are in pixels at half the working size."""
SWIRL = 24
"""The grain's direction is averaged over this much, which is more than a knot disturbs."""
DARKEST = -1.0
"""A tone below this is more likely a gap or a missed defect than a band of the wood."""
ONE_END = 0.6
"""How much of the correction a fibre gets that leaves the picture at one end."""
NATURAL = 0.5
"""A fill may stray from its fibres' ends by this share of sound wood's drift, in squares. Wood with none looks flat."""
STEP, ANCHOR = 2, 4
"""A fibre is followed in steps of STEP, and its colour is that of its first ANCHOR steps beyond the hole."""


def straighten(filled: np.ndarray, hole: np.ndarray, known: np.ndarray) -> None:
    """Correct the one or three channels of `filled` in place, inside `hole`. Colours come from `known`."""
    shape = scaled(hole.shape, working_scale(hole.shape) / 2)
    inside, sound = resize_mask(hole, shape, 0.99), resize_mask(known, shape, 0.99)
    if not inside.any() or not sound.any():
        return
    pixels = resize(rgb_of(filled), shape).astype(np.float32)
    pixels[~(sound | inside)] = pixels[sound].mean(0)
    tone = tone_of(pixels, sound)[0]
    directions = _directions(tone, sound)
    sound &= tone[..., 1] > DARKEST
    starts = np.argwhere(inside)
    (first, near), (second, far) = (_follow(starts, sign * directions, pixels, sound) for sign in (1, -1))
    change, trust = np.zeros_like(pixels), np.where(near * far > 0, 1, ONE_END * (near + far > 0))
    ends = (first * near[:, None] + second * far[:, None]) / (near + far + 1e-9)[:, None]
    change[inside] = (ends - pixels[inside]) * trust[:, None]
    depth = cv2.distanceTransform(inside.view(np.uint8), cv2.DIST_L2, 5)
    change = blur(change, BROAD)
    natural = NATURAL * _drift(blur(pixels, BROAD), directions * depth.max(), sound)
    excess = np.clip(1 - natural / (blur(np.square(change).sum(2), 2 * BROAD) + 1e-12), 0, 1)
    change *= (excess * np.clip((depth - 0.5) / (3 * BROAD), 0, 1))[..., None]
    left, top, width, height = cv2.boundingRect(hole.view(np.uint8))
    box = np.s_[top : top + height, left : left + width]
    total = filled[box] + resize(change, hole.shape)[box][..., : filled.shape[2]]
    np.copyto(filled[box], like(total, filled, known | hole), where=hole[box][..., None])


def _drift(colours: np.ndarray, steps: np.ndarray, sound: np.ndarray) -> float:
    """The mean squared change in sound wood's colour from each pixel to the one that its (row, column) step reaches."""
    here = np.argwhere(sound)
    there = np.rint(here + steps[sound]).astype(int).clip(0, np.array(sound.shape) - 1)
    squares = np.square(colours[sound] - colours[*there.T]).sum(1)[sound[*there.T]]
    return float(squares.mean()) if len(squares) else 0.0


def _directions(tone: np.ndarray, sound: np.ndarray) -> np.ndarray:
    """For each pixel, the unit vector (row, column) along the grain. All point the same way along it."""
    x, y = slopes(tone)
    strength = x * x + y * y
    weight = cv2.erode(sound.view(np.uint8), np.ones((5, 5), np.uint8)) / (strength + np.median(strength[sound]) + 1e-9)
    votes = np.dstack([x * x - y * y, 2 * x * y]) * weight[..., None]
    overall = votes.mean((0, 1))
    local = resize(blur(resize(votes, scaled(sound.shape, 1 / 4)), SWIRL / 4), sound.shape) + 0.5 * overall
    usual = np.arctan2(overall[1], overall[0])
    across = (usual + (np.arctan2(local[..., 1], local[..., 0]) - usual + np.pi) % (2 * np.pi) - np.pi) / 2
    return np.dstack([np.cos(across), -np.sin(across)])


def _follow(
    starts: np.ndarray, directions: np.ndarray, pixels: np.ndarray, sound: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The colour where each fibre comes out into sound wood, and 1 over the way there: 0 if it never does."""
    count, (height, width) = len(starts), sound.shape
    colours, met, nearness = np.zeros((count, pixels.shape[2]), np.float32), np.zeros(count), np.zeros(count)
    going, (y, x), cells = np.arange(count), starts.T + np.float32(0.5), starts @ [width, 1]
    down, across = STEP * directions.reshape(-1, 2).T
    for steps in range(1, 2 * max(height, width) // STEP):
        y, x = y + down[cells], x + across[cells]
        kept = (y >= 0) & (y < height) & (x >= 0) & (x < width) & (met[going] < ANCHOR)
        going, y, x = going[kept], y[kept], x[kept]
        if not len(going):
            break
        cells = y.astype(int) * width + x.astype(int)
        arrived = sound.ravel()[cells]
        out = going[arrived]
        colours[out] += pixels.reshape(-1, pixels.shape[2])[cells[arrived]]
        met[out] += 1
        nearness[out] += 1 / steps
    return colours / np.maximum(met, 1)[:, None], nearness
