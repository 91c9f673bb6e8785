"""Fill a hole with patches of the same picture, coarse to fine, after Wexler, Shechtman and Irani (2007).

Nothing here is learned.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from inpaintkit_plugins.layers.interpolate import push_pull
from inpaintkit_plugins.weave.bridges import Bridges
from inpaintkit_plugins.weave.patches import PatchGrid, pick
from inpaintkit_plugins.weave.planes import double, halve
from inpaintkit_plugins.weave.pyramid import Pyramid
from inpaintkit_plugins.weave.repeats import follow_repeats
from inpaintkit_plugins.weave.search import COST_FLOOR, Search

FINE_PATCHES, COARSE_PATCHES = (8, 4), (6, 2)  # side and stride; fine is full and half size
RING = 2  # known pixels around the hole that are copied too, to show how well the copy joins
GUIDE_PULL = 0.3  # the layout's searches start this share of the way from the guess back to the guide
EXACT = 0.25  # a copy that misses the rim by less than this share of the contrast counts as exact
LEEWAY = 2.0  # tone changes by at most this many times the miss; more would smudge flat colours
NEARLY_EXACT = 0.75  # a picture that is less inexact than this is searched for repeats
WINDOW, SHARP_WINDOW, SOFT_WINDOW, EXPECTED_WINDOW = 0.35, 0.2, 1.0, 0.5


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


class _Solved(NamedTuple):
    grid: PatchGrid
    features: Tensor
    expected: Tensor | None
    mismatch: Tensor


def synthesise(image: Tensor, hole: Tensor) -> Drafts:
    """`image` is (C, H, W) with even sides, and 0 in the (1, H, W) hole."""
    known = 1 - hole
    pyramid = Pyramid(image, known)
    half, quarter = _coarse_to_fine(pyramid)
    contrast = pyramid.contrasts.mean(0, keepdim=True)

    # At full size, the patches are lined up to the pixel on the main colour alone. Then every channel is copied.
    grid = PatchGrid((known[0] > 0).cpu().numpy(), *FINE_PATCHES, RING, image.device)
    grid.inherit(half.grid)
    pixels = grid.flatten(torch.addcmul(image, double(pyramid.in_image_units(half.features)), hole))
    main = pyramid.to_features[:1] @ pixels
    grid.retone(main)
    Search(grid, 1, 1).refine(_vote(grid, main.clone()).lerp_(main, grid.known))
    grid.retone(pixels)
    values, tones, weights = grid.votes(pixels)
    inexact, leeway = _fit_at_rim(grid, pixels, grid.blend(values, weights, SHARP_WINDOW), contrast)
    if inexact.mean() < NEARLY_EXACT and follow_repeats(grid, grid.unflatten(main)[0], known[0]):
        grid.retone(pixels)
        values, tones, weights = grid.votes(pixels)
        inexact, leeway = _fit_at_rim(grid, pixels, grid.blend(values, weights, SHARP_WINDOW), contrast)
    share, limit = pick(grid.flatten(double(torch.cat([inexact, leeway]))), grid.painted)
    values.addcmul_(tones.clamp_(-limit, limit), share)
    sharp = grid.paint(pixels.clone(), grid.blend(values, weights, SHARP_WINDOW))
    soft = grid.paint(pixels.clone(), grid.blend(values, weights, SOFT_WINDOW))
    del values, tones, weights  # the largest arrays here
    bridges = Bridges(grid, pyramid.contrasts.mean((1, 2)))

    assert half.expected is not None and quarter.expected is not None
    return Drafts(
        sharp=grid.unflatten(sharp),
        soft=grid.unflatten(soft),
        bridged=grid.unflatten(bridges.span(pixels, sharp)),
        mend=grid.unflatten(bridges.span(pixels - sharp, torch.zeros_like(sharp))),
        depth=grid.unflatten(grid.depth),
        guide=pyramid.guide,
        expected=pyramid.in_image_units(half.expected),
        expected_coarse=pyramid.in_image_units(quarter.expected),
        evidence=torch.cat([half.mismatch * pyramid.spread, quarter.mismatch * pyramid.spread, contrast]),
        inexact=inexact,
        leeway=leeway,
    )


def _coarse_to_fine(pyramid: Pyramid) -> tuple[_Solved, _Solved]:
    """The results at half size, and at quarter size with its maps enlarged to half."""
    solved: list[_Solved] = []
    colours = pyramid.colours
    for rank, (scale, features, known) in enumerate(reversed(pyramid.levels)):
        grid = PatchGrid(known, *(FINE_PATCHES if scale == 2 else COARSE_PATCHES), 0, features.device)
        # The top levels lay the hole out. Below them, the guide would only wash out what they found.
        laying_out = rank == 0 or (rank == 1 and scale > 4)
        search, guide = Search(grid, scale, colours, rim_only=not laying_out), grid.flatten(features)
        guess = guide.clone()
        if solved:
            grid.inherit(solved[-1].grid)
            start = grid.flatten(double(solved[-1].features, known.shape))
            grid.retone(guess.lerp_(start, (1 - GUIDE_PULL * (rank == 1)) * (1 - grid.known))[:colours])
            _vote(grid, guess)
        for _ in range(3 if rank == 0 else laying_out):
            search.explore(guess)
            _vote(grid, guess).lerp_(guide, GUIDE_PULL)
        expected = search.explore(guess, expect=scale <= 4)
        _vote(grid, guess)
        if scale <= 4 or not laying_out:
            search.refine(guess)
            _vote(grid, guess)
        if expected is not None:
            expected = grid.unflatten(grid.paint(guess[:colours].clone(), grid.spread(expected, EXPECTED_WINDOW)))
        solved.append(_Solved(grid, grid.unflatten(guess), expected, _mismatch(grid)))
    half, quarter = solved[-1], solved[-2:][0]
    if quarter is not half and quarter.expected is not None:
        shape = half.grid.shape
        quarter = quarter._replace(expected=double(quarter.expected, shape), mismatch=double(quarter.mismatch, shape))
    return half, quarter


def _vote(grid: PatchGrid, guess: Tensor) -> Tensor:
    """Replace the guess, in place, with what its patches copy."""
    values, tones, weights = grid.votes(guess)
    values[: len(tones)] += tones
    return grid.paint(guess, grid.blend(values, weights, WINDOW))


def _mismatch(grid: PatchGrid) -> Tensor:
    error = (grid.cost - COST_FLOOR).clamp(0, 25).sqrt().take(grid.voters).mean(0, keepdim=True)
    return grid.unflatten(grid.paint(torch.zeros_like(grid.known), error))


def _fit_at_rim(grid: PatchGrid, pixels: Tensor, copied: Tensor, contrast: Tensor) -> tuple[Tensor, ...]:
    """The drafts' `inexact` and `leeway`."""
    miss = (copied - pick(pixels, grid.painted)).abs_().mean(0)
    on_ring = torch.stack([miss, torch.ones_like(miss)]) * grid.known.take(grid.painted)
    sums = halve(grid.unflatten(grid.paint(pixels.new_zeros(2, pixels.shape[1]), on_ring)))
    sums = halve(halve(torch.cat([sums, sums[1:] * contrast])))[None]
    miss, _, nearby = push_pull(sums / sums[:, 1:2].clamp_min(1e-6), sums[:, 1:2].clamp_max(0.25))[0]
    inexact = miss.square() / (miss.square() + (EXACT * nearby).square() + 1e-8)
    return double(double(torch.stack([inexact, LEEWAY * miss])), contrast.shape[1:]).chunk(2)
