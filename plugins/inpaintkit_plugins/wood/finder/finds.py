"""From the network's looks to a list of defects."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from inpaintkit.interfaces import Region
from inpaintkit_plugins.wood.finder.looks import Look
from inpaintkit_plugins.wood.finder.network import KINDS

SURE = 2.0
"""The logit that a patch must reach somewhere, at the usual sensitivity."""
RANGE = 6.0
"""How far SURE moves from the lowest sensitivity to the highest."""
OUTLINE = -1.0
"""The logit down to which such a patch extends."""
USUAL = dict.fromkeys(KINDS, 0.0) | {"crack": 0.5, "wormhole": 0.5, "stain": 1.0}
COARSE = {"knot": 0.0}
FINE = {"crack": 1.0, "wormhole": 3.0, "knot": 4.5}
"""The kinds that a look at, above or below the working size may find, and how much surer than SURE it has to be."""
EXPLAINED = 0.5
"""A coarse look draws loose outlines, so its patch is dropped if finer looks have marked this share of it."""


def defects_in(looks: Iterable[Look], shape: tuple[int, ...], sensitivity: float) -> list[Region]:
    """`looks` come finest first. A defect that several see takes the largest patch's kind and the best confidence."""
    marked, patches = np.zeros(shape[:2], bool), []
    for look in looks:
        for patch in _patches(look, shape, SURE + RANGE * (0.5 - sensitivity)):
            if look.level >= 0 or marked[patch.box][patch.pixels].mean() < EXPLAINED:
                marked[patch.box] |= patch.pixels
                patches.append(patch)
    _, parts, boxes, _ = cv2.connectedComponentsWithStats(marked.view(np.uint8))
    members: dict[int, list[Region]] = {}
    for patch in sorted(patches, key=lambda patch: -np.count_nonzero(patch.pixels)):
        members.setdefault(int(np.bincount(parts[patch.box][patch.pixels]).argmax()), []).append(patch)
    regions = []
    for part, group in sorted(members.items()):
        left, top, width, height = boxes[part, :4].tolist()
        pixels = parts[top : top + height, left : left + width] == part
        regions.append(Region(group[0].label, pixels, top, left, max(patch.confidence or 0 for patch in group)))
    return regions


def _patches(look: Look, shape: tuple[int, ...], sure: float) -> Iterator[Region]:
    allowed = USUAL if look.level == 0 else COARSE if look.level < 0 else FINE
    outline = min(OUTLINE, sure - 2)
    _, parts, boxes, _ = cv2.connectedComponentsWithStats((look.defect > outline).view(np.uint8))
    zoom = np.divide(shape[:2], look.defect.shape)
    for part in np.unique(parts[look.defect > sure - 1]):
        left, top, width, height, _ = boxes[part]
        box = np.s_[max(0, top - 1) : top + height + 1, max(0, left - 1) : left + width + 1]
        inside = parts[box] == part
        rows, columns = np.nonzero(inside)
        kind = KINDS[look.kinds[(rows + box[0].start) // 8, (columns + box[1].start) // 8].mean(0).argmax()]
        peak = float(look.defect[box][inside].max()) - allowed.get(kind, np.inf)
        if kind == "knot" and look.level == 0:  # the network is less sure of large ones than it should be
            peak += float(np.clip(0.7 * np.log(len(rows) / 600), 0, 1))
        if kind == "crack":  # the training labels mark cracks too faint to see, which in other woods are grain
            peak += 4 * float(np.log(np.clip(np.percentile(look.lines[box][inside], 97), 1e-3, 1)))
        if peak > sure:
            corner = np.array([box[0].start, box[1].start])
            start, stop = np.rint([corner * zoom, (corner + inside.shape) * zoom]).astype(int)
            pixels = cv2.resize(inside.view(np.uint8) * np.uint8(255), (stop - start)[::-1]) > 100
            top, left = start.tolist()
            yield Region(kind, pixels, top, left, 1 / (1 + float(np.exp(SURE - peak))))
