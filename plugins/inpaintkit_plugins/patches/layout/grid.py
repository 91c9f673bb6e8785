"""A grid of overlapping patches over the hole at one scale, each with the place that it copies from.

Pictures are padded and flattened to (C, pixels), so a place is one integer and a shift is an addition. Only setting
up looks at the whole picture; matching and voting touch the hole alone.
"""

from functools import cache

import cv2
import numpy as np

from inpaintkit_plugins.compiled import compiled
from inpaintkit_plugins.patches.planes import depth_in, grown

GUESS_TRUST = 0.1  # weight of a guessed pixel at the rim, against a known one
TRUST_DECAY = 1.3  # it falls by this factor with each pixel of depth
TONE = 0.9  # share of a source's colour offset that is corrected when it is copied


class PatchGrid:
    def __init__(
        self, known: np.ndarray, hole: np.ndarray, source: np.ndarray, side: int, stride: int, ring: int = 0
    ) -> None:
        """Patches of `side` pixels, every `stride`, over the hole and `ring` pixels around it."""
        self.side, self.stride, self.shape = side, stride, known.shape
        self.padding = (side, side + -known.shape[0] % stride, side, side + -known.shape[1] % stride)
        known, hole, source = (
            cv2.copyMakeBorder(mask.view(np.uint8), *self.padding, cv2.BORDER_CONSTANT).view(bool)
            for mask in (known, hole, source)
        )
        self.hole, (self.height, self.width) = hole, known.shape
        self.last_place = (self.height - side) * self.width - side
        self.within = (np.arange(side)[:, None] * self.width + np.arange(side)).ravel()
        """From a patch's place to each of its pixels."""

        self.painted = grown(hole, ring)
        reached = cv2.dilate(self.painted.view(np.uint8), np.ones((side, side), np.uint8), anchor=(0, 0))
        self.occupied = reached[::stride, ::stride].copy()
        self.cells = np.array(np.nonzero(self.occupied))
        self.count, self.corners = self.cells.shape[1], self.cells * stride
        self.at = self.corners[0] * self.width + self.corners[1]

        self.known, self.source = known.astype(np.float32).ravel(), source.astype(np.float32)
        self.depth = depth_in(~known).ravel()
        share = cv2.boxFilter(self.source, -1, (side, side), anchor=(0, 0), borderType=cv2.BORDER_CONSTANT)
        self.barred = 1 - share.ravel()
        """For each place, the share of the patch there that may not be copied."""
        pixels = self.at[:, None] + self.within
        guessed = GUESS_TRUST * TRUST_DECAY ** np.maximum(1 - self.depth[pixels], -24)
        trust = self.known[pixels] + guessed * hole.ravel()[pixels] + 1e-12
        self.authority = trust.mean(1)
        self.trust = trust / trust.sum(1, keepdims=True)

        self.origin = self.at.copy()
        """The place that each patch copies from."""
        self.cost = np.full(self.count, 0.3, np.float32)
        self.tones = np.zeros((self.count, 0), np.float32)
        """For each patch and colour, what to add to its copy so that it joins what it replaces."""

    def flatten(self, planes: np.ndarray) -> np.ndarray:
        return np.array([cv2.copyMakeBorder(plane, *self.padding, cv2.BORDER_REPLICATE).ravel() for plane in planes])

    def unflatten(self, flat: np.ndarray) -> np.ndarray:
        planes = flat.reshape(-1, self.height, self.width)
        return planes[:, self.side : self.side + self.shape[0], self.side : self.side + self.shape[1]]

    def read(self, flat: np.ndarray, places: np.ndarray) -> np.ndarray:
        """The patches at `places`, as (places, C, side * side)."""
        patches = np.empty((len(places), len(flat), len(self.within)), np.float32)
        _read(flat, places, self.within, patches)
        return patches

    def neighbours(self, steps: np.ndarray) -> np.ndarray:
        """The patches that lie (2, n) `steps` away on the grid; a patch stands in for a neighbour that it lacks."""
        across, own = self.occupied.shape[1], np.arange(self.count)
        cells = self.cells[0] * across + self.cells[1]
        number = np.full(self.occupied.size, -1)
        number[cells] = own
        found = number.take(cells[:, None] + (steps[0] * across + steps[1]), mode="clip")
        return np.where(found < 0, own[:, None], found)

    def inherit(self, coarse: PatchGrid) -> None:
        """Take twice the shift of the nearest patch of the grid at half this scale."""
        _, labels = cv2.distanceTransformWithLabels(1 - coarse.occupied, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
        cells = np.rint(((self.corners - self.side / 2) / 2 + coarse.side / 2) / coarse.stride).astype(int)
        parent = labels.ravel()[np.ravel_multi_index(tuple(cells), labels.shape, "clip")] - 1
        down, across = np.divmod(coarse.origin, coarse.width) - coarse.corners
        self.origin = np.clip(self.at + 2 * (down * self.width + across)[parent], 0, self.last_place)
        self.cost = coarse.cost[parent]

    def retone(self, flat: np.ndarray) -> None:
        self.tones = self.tones_for(flat, self.read(flat, self.origin))

    def tones_for(self, flat: np.ndarray, patches: np.ndarray) -> np.ndarray:
        return TONE * np.einsum("ncp,np->nc", self.read(flat, self.at) - patches, self.trust)

    def mismatch(self) -> np.ndarray:
        """For each painted pixel, the mean cost of the patches over it."""
        costs = np.tile(np.minimum(self.cost, 25)[:, None, None], len(self.within))
        return self.unflatten(self.paint(0 * self.known[None], costs, np.ones((self.count, 1), np.float32), np.inf))[0]

    def copies(self, flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What each patch copies, and the weight of each of its pixels."""
        allowed = self.read(self.source.reshape(1, -1), self.origin)[:, 0] + 0.01
        return self.read(flat, self.origin), allowed * (self.authority / self.cost)[:, None]

    def paint(self, flat: np.ndarray, patches: np.ndarray, weights: np.ndarray, window: float) -> np.ndarray:
        """Blend `patches` into the painted pixels of `flat`, in place.

        A narrow `window` leaves each pixel to the patch in whose middle it lies; a wide one averages them all.
        """
        totals = np.zeros((len(flat) + 1, flat.shape[1]), np.float32)
        _paint(flat, self.painted.ravel(), self.at, self.within, patches, weights * _bell(self.side, window), totals)
        return flat


@cache
def _bell(side: int, window: float) -> np.ndarray:
    line = np.exp(np.square((np.arange(side, dtype=np.float32) - (side - 1) / 2) / (window * side)) / -2)
    return np.outer(line, line).ravel()


@compiled
def _read(flat: np.ndarray, places: np.ndarray, within: np.ndarray, patches: np.ndarray) -> None:
    for patch in range(len(places)):
        for channel in range(len(flat)):
            plane = flat[channel, places[patch] :]
            for pixel in range(len(within)):
                patches[patch, channel, pixel] = plane[np.uint64(within[pixel])]


@compiled
def _paint(
    flat: np.ndarray,
    painted: np.ndarray,
    at: np.ndarray,
    within: np.ndarray,
    patches: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
) -> None:
    channels = len(flat)
    for patch in range(len(at)):
        for pixel in range(len(within)):
            place, weight = np.uint64(at[patch] + within[pixel]), weights[patch, pixel]
            totals[channels, place] += weight
            for channel in range(channels):
                totals[channel, place] += weight * patches[patch, channel, pixel]
    for index in range(len(painted)):
        if painted[index]:
            for channel in range(channels):
                flat[channel, index] = totals[channel, index] / max(totals[channels, index], 1e-36)
