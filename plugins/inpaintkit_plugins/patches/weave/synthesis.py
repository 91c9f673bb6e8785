"""Carry the layout down to full size, and draw it in several ways. Nothing here is learned."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from inpaintkit_plugins.patches.layout.grid import PatchGrid
from inpaintkit_plugins.patches.layout.pyramid import COLOURS, CONTRAST, Pyramid
from inpaintkit_plugins.patches.layout.search import COST_FLOOR, Search
from inpaintkit_plugins.patches.layout.solve import FINE_PATCHES, lay_out, vote
from inpaintkit_plugins.patches.planes import enlarge, halve, mix, shrink, spread
from inpaintkit_plugins.patches.weave.bridges import Bridges
from inpaintkit_plugins.patches.weave.kriging import follow_kriging
from inpaintkit_plugins.patches.weave.repeats import follow_repeats

RING = 2  # known pixels around the hole that are copied too, to show how well the copy joins
EXACT = 0.25  # a copy that misses the rim by less than this share of the contrast counts as exact
LEEWAY = 2.0  # tone changes by at most this many times the miss; more would smudge flat colours
NEARLY_EXACT = 0.75  # a picture that is less inexact than this is searched for repeats
SHARP_WINDOW, SOFT_WINDOW = 0.2, 1.0


class Drafts(NamedTuple):
    """Several answers for the finish to weigh, each (..., channels, height, width), and what it weighs them by."""

    sharp: Tensor
    """The copy, also on the ring."""
    soft: Tensor
    """The same patches, blended widely."""
    bridged: Tensor
    """Straight-line interpolation."""
    mend: Tensor
    """What the copy misses at the rim, bridged across the hole."""
    depth: Tensor
    """One channel: distance from the known pixels. The fields after this are at half size."""
    guide: Tensor
    expected: Tensor
    """The mean of the likely sources."""
    expected_coarse: Tensor
    evidence: Tensor
    """Three channels, in the image's units: mismatch at this size and at the next, and the contrast nearby."""
    inexact: Tensor
    """One channel: 0 where a plain copy meets the rim exactly, as in checks and stripes, and near 1 elsewhere."""
    leeway: Tensor
    """One channel: how far the copy's tone may be changed, judged by how far a plain copy misses the rim nearby."""


def synthesise(image: np.ndarray, hole: np.ndarray) -> Drafts:
    """`image` is (C, H, W) with even sides, and 0 in the boolean (H, W) hole."""
    known = ~hole
    pyramid = Pyramid(image.transpose(1, 2, 0), known, hole, known)
    follow_kriging(pyramid)
    colours, first = pyramid.colours, pyramid.levels[0]
    layouts = list(lay_out(pyramid.levels, expect=True))
    half, quarter = layouts[-1], layouts[-2:][0]
    contrasts = first.features[COLOURS:] * (colours.spread / CONTRAST)
    contrast = contrasts.mean(0, keepdims=True)

    # Colours beyond those that are matched come from smooth interpolation.
    smooth = spread(halve(image), first.known, 4)
    unmatched = smooth - mix(colours.to_image, mix(colours.to_features, smooth) - colours.origin)

    def in_image_units(features: np.ndarray) -> np.ndarray:
        return unmatched + mix(colours.to_image, features[:COLOURS])

    def at_half_size(planes: np.ndarray) -> np.ndarray:
        return planes if quarter is half else enlarge(planes, half.grid.shape)

    # At full size, the patches are lined up to the pixel on the main colour alone. Then every channel is copied.
    grid = PatchGrid(known, hole, known, *FINE_PATCHES, RING)
    grid.inherit(half.grid)
    pixels = grid.flatten(image + enlarge(in_image_units(half.features), hole.shape) * hole)
    main = colours.to_features[:1] @ pixels
    grid.retone(main)
    Search(grid, 1).refine(np.where(grid.hole.ravel(), vote(grid, main.copy()), main))
    inexact, leeway = _fit_at_rim(grid, pixels, contrast)
    if inexact.mean() < NEARLY_EXACT and follow_repeats(grid, grid.unflatten(main)[0], known):
        inexact, leeway = _fit_at_rim(grid, pixels, contrast)
    grid.retone(pixels)
    patches, weights = grid.copies(pixels)
    share, limit = (grid.read(grid.flatten(enlarge(plane, hole.shape)), grid.at) for plane in (inexact, leeway))
    patches += share * np.clip(grid.tones[..., None], -limit, limit)
    sharp, soft = (grid.paint(pixels.copy(), patches, weights, window) for window in (SHARP_WINDOW, SOFT_WINDOW))
    del patches  # the largest array here
    bridges = Bridges(grid, contrasts.mean((1, 2)))

    assert half.expected is not None and quarter.expected is not None
    mismatches = _mismatch(half.grid), at_half_size(_mismatch(quarter.grid))
    planes = [
        *map(grid.unflatten, (sharp, soft, bridges.span(pixels, sharp), bridges.span(pixels - sharp, 0 * sharp))),
        grid.unflatten(grid.depth),
        *map(in_image_units, (first.features, half.expected, at_half_size(quarter.expected))),
        np.concatenate([*(mismatch * colours.spread for mismatch in mismatches), contrast]),
        inexact,
        leeway,
    ]
    return Drafts(*map(torch.from_numpy, planes))


def _mismatch(grid: PatchGrid) -> np.ndarray:
    return np.sqrt(np.maximum(grid.mismatch() - COST_FLOOR, 0))[None]


def _fit_at_rim(grid: PatchGrid, pixels: np.ndarray, contrast: np.ndarray) -> list[np.ndarray]:
    """The drafts' `inexact` and `leeway`."""
    copied = grid.paint(pixels.copy(), *grid.copies(pixels), SHARP_WINDOW)
    ring = grid.known * grid.painted.ravel()
    sums = halve(grid.unflatten(np.array([np.abs(copied - pixels).mean(0) * ring, ring])))
    sums = shrink(np.concatenate([sums, sums[1:] * contrast]), 4)
    weight = np.minimum(sums[1], 0.25)
    miss, _, nearby = spread(sums * (weight / np.maximum(sums[1], 1e-6)), weight)
    inexact = np.square(miss) / (np.square(miss) + np.square(EXACT * nearby) + 1e-8)
    return [enlarge(plane[None], contrast.shape[1:], 4) for plane in (inexact, LEEWAY * miss)]
