"""The cheapest seam between a new piece and what lies under it, as in Kwatra et al., "Graphcut Textures" (2003)."""

import cv2
import numpy as np

from inpaintkit_plugins.compiled import compiled
from inpaintkit_plugins.patches.planes import blur, enlarge, grown, shrink

REFINEMENT = 4
LEVELS = 8  # the mean cost, in whole numbers; finer steps only slow the flow
ABSENT, FREE, NEW, OLD = range(4)
"""A pixel has no part in the cut; or the cut decides it; or it comes from the piece; or it stays."""


def cut(
    old: np.ndarray,
    piece: np.ndarray,
    new: np.ndarray,
    free: np.ndarray,
    filled: np.ndarray,
    known: np.ndarray,
    step: int,
) -> np.ndarray:
    """The pixels to take from the plane `piece`: the `new` ones, and those of the `free` ones that make the best seam.

    `old` holds data where `filled`, and the piece where `known`. The seam is first found `step` times smaller.
    """
    weight, fine = (filled & known).astype(np.float32), max(1, step // REFINEMENT)
    miss = (old - piece) * weight
    miss = shrink(np.abs(miss - blur(miss, 6 * step) / (blur(weight, 6 * step) + 1e-3)) * weight, fine)
    weight, busy = shrink(weight, fine), shrink(np.abs(piece - blur(piece, 1.5)), fine)
    # Where the two cannot be compared, the seam is taken to be somewhat worse than it is nearby.
    miss += (1 - weight) * 1.5 * blur(miss, 1.5 * step / fine) / (blur(weight, 1.5 * step / fine) + 1e-3)
    cost = (miss + 0.1 * miss.mean() + 1e-6) / np.sqrt(blur(busy, 1.5) / (busy.mean() + 1e-9) + 0.5)

    taken = new
    for scale in sorted({step, fine}, reverse=True):
        roles = np.where(taken[::scale, ::scale], np.uint8(NEW), filled[::scale, ::scale] * np.uint8(OLD))
        roles[free[::scale, ::scale]] = FREE
        if (roles == FREE).any():
            side = _new_side(roles, shrink(cost, scale // fine)).astype(np.float32)
            taken = taken & ~free | free & (enlarge(side, new.shape, scale) > 0.5)
        if scale > fine:
            free = free & grown(taken, scale) & grown(~taken, scale)
    return taken


def _new_side(roles: np.ndarray, cost: np.ndarray) -> np.ndarray:
    """A seam between two neighbours costs the sum of their `cost`."""
    roles, cost = (cv2.copyMakeBorder(plane, 1, 1, 1, 1, cv2.BORDER_CONSTANT) for plane in (roles, cost))
    width = roles.shape[1]
    # Whole numbers, so that an edge that is full has exactly no room left.
    room = np.ceil(cost.ravel() * (LEVELS / (cost[roles == FREE].mean() + 1e-12))).clip(1, 1e6).astype(np.int32)
    edges, (queue, came) = np.zeros((roles.size, 4), np.int32), np.full((2, roles.size), -1, np.int32)
    _saturate(roles.ravel(), room, np.array([1, -1, width, -width]), edges, queue, came)
    return (came.reshape(roles.shape) >= 0)[1:-1, 1:-1]


@compiled
def _saturate(
    roles: np.ndarray, cost: np.ndarray, steps: np.ndarray, room: np.ndarray, queue: np.ndarray, came: np.ndarray
) -> None:
    """Maximum flow from NEW to OLD along breadth-first trees. At the end, `came` is negative where it cannot reach."""
    starts = 0
    for pixel in range(len(roles)):
        if roles[pixel] == FREE or roles[pixel] == NEW:
            beside_free = False
            for way in range(4):
                other = pixel + steps[way]
                if roles[other] == FREE or (roles[pixel] == FREE and roles[other] != ABSENT):
                    room[pixel, way] = cost[pixel] + cost[other]
                    beside_free = True
            if roles[pixel] == NEW:
                came[pixel] = 4
                if beside_free:
                    queue[starts] = pixel
                    starts += 1
    count, flowing = starts, True
    while flowing:
        for index in range(starts, count):
            came[queue[index]] = -1
        count, flowing, index = starts, False, 0
        while index < count:
            pixel = queue[index]
            index += 1
            for way in range(4):
                other = pixel + steps[way]
                if room[pixel, way] == 0 or came[other] >= 0:
                    continue
                if roles[other] == FREE:
                    came[other], queue[count] = way, other
                    count += 1
                    continue
                flowing, flow, at = True, room[pixel, way], pixel
                while came[at] != 4 and flow:
                    back = came[at]
                    at -= steps[back]
                    flow = min(flow, room[at, back])
                room[pixel, way] -= flow
                at = pixel
                while came[at] != 4 and flow:
                    back = came[at]
                    room[at, back ^ 1] += flow
                    at -= steps[back]
                    room[at, back] -= flow
