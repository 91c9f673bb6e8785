"""Fill a hole with patches of the same picture, coarse to fine. Nothing here is learned.

The scheme is that of Wexler, Shechtman and Irani (2007), with the contrast channels of Newson et al. (2014).
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from inpaintkit_plugins.interpolate import push_pull
from inpaintkit_plugins.weave.bridges import Bridges
from inpaintkit_plugins.weave.kriging import MOST_POINTS, krige, ring_of
from inpaintkit_plugins.weave.patches import PatchGrid, pick
from inpaintkit_plugins.weave.repeats import follow_repeats
from inpaintkit_plugins.weave.search import COST_FLOOR, Search

RING = 2  # known pixels around the hole that are copied too, to show how well the copy joins
CHROMA, CONTRAST = 1.5, 1.75  # weights in the match, against the picture's main colour axis
MOSTLY_KNOWN = 0.7
TOP_DEPTH = 5  # the pyramid ends where the hole is this deep, so that patches reach across it
GUIDE_PULL = 0.3  # coarse searches start this share of the way from the guess back to the guide
EXACT = 0.25  # a copy that misses the rim by less than this share of the contrast counts as exact
NEARLY_EXACT = 0.75  # a picture that is less inexact than this is searched for repeats
WINDOW, SHARP_WINDOW, SOFT_WINDOW = 0.35, 0.2, 1.0

Level = tuple[int, Tensor, np.ndarray]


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
    smooth: Tensor
    expected: Tensor
    """The mean of the likely sources."""
    expected_coarse: Tensor
    evidence: Tensor
    """Three channels, in the image's units: mismatch at this size and at the next, and the contrast nearby."""
    inexact: Tensor
    """One channel: 0 where the copy should be left alone."""


def halve(planes: Tensor) -> Tensor:
    if planes.shape[-2] % 2 or planes.shape[-1] % 2:
        return F.avg_pool2d(planes, 2, ceil_mode=True)
    rows = planes[..., ::2, :] + planes[..., 1::2, :]  # several times faster than pooling
    return (rows[..., ::2] + rows[..., 1::2]).mul_(0.25)


def _double(planes: Tensor, shape: Sequence[int]) -> Tensor:
    return F.interpolate(planes[None], scale_factor=2.0, mode="bilinear")[0, :, : shape[0], : shape[1]]


def _mix(matrix: Tensor, planes: Tensor) -> Tensor:
    return (matrix @ planes.flatten(1)).view(-1, *planes.shape[1:])


class Synthesis:
    """Patches are matched on at most three principal colours and two contrasts, and copied with all channels."""

    def __init__(self, image: Tensor, hole: Tensor) -> None:
        """`image` is (C, H, W) with even sides and 0 in the (1, H, W) hole."""
        self.image, self.known = image, 1 - hole
        share = halve(self.known)
        coarse = halve(image) / share.clamp_min(0.25)
        mean = (coarse * share).sum((1, 2), keepdim=True) / share.sum()
        centred = ((coarse - mean) * share).flatten(1)
        variances, axes = torch.linalg.eigh((centred @ centred.T / share.sum()).cpu().double())
        self.colours = min(len(image), 3)
        self.spread = float(variances.sum().clamp_min(0) / 3) ** 0.5 * 1.1 + 0.004
        weights = torch.tensor([1, CHROMA, CHROMA])[: self.colours] / self.spread
        axes = axes.flip(1)[:, : self.colours].float()
        self.to_features, self.to_image = (axes * weights).T.to(image.device), (axes / weights).to(image.device)

        # What is known of a cell at the rim stands for the whole cell, so that even a lone known pixel counts.
        smooth = push_pull(torch.cat([coarse, self._contrast(share.shape[1:])])[None], (share > 0).float()[None])[0]
        self.smooth = smooth[:-2]
        self.features = torch.cat([_mix(self.to_features, self.smooth - mean), smooth[-2:]])
        self.share, self.contrast = share, smooth[-2:].mean(0, keepdim=True) * (self.spread / CONTRAST)

    def _contrast(self, shape: tuple[int, ...]) -> Tensor:
        """Mean absolute gradient along each axis, at half size. It keeps fine texture visible at coarse levels."""
        main, known = _mix(self.to_features[:1], self.image)[0], self.known[0]
        sums = main.new_zeros(3, *main.shape)
        torch.mul(known[:-1, :-1] * known[1:, :-1], known[:-1, 1:], out=sums[2, :-1, :-1])
        torch.sub(main[:, 1:], main[:, :-1], out=sums[0, :, :-1])
        torch.sub(main[1:], main[:-1], out=sums[1, :-1])
        sums[:2].abs_().mul_(sums[2])
        sums = _double(halve(halve(sums)), shape)
        return CONTRAST * sums[:2] / sums[2:].clamp_min(0.02)

    def _pyramid(self) -> list[Level]:
        """Scale, features and known pixels of each level from the coarsest to half size."""
        share = self.share
        levels = [(2, self.features, (share[0] == 1).cpu().numpy())]
        depth = 2 * cv2.distanceTransform((~levels[0][2]).view(np.uint8), cv2.DIST_L2, 3).max()
        while min(share.shape[1:]) >= 24 and (len(levels) == 1 or depth > TOP_DEPTH * levels[-1][0]):
            scale, features, _ = levels[-1]
            share = halve(share)
            known = (share[0] > MOSTLY_KNOWN).cpu().numpy()
            if known.all() or not known.any():
                break
            levels.append((2 * scale, halve(features), known))
        return self._guided(levels)[::-1]

    def _guided(self, levels: list[Level]) -> list[Level]:
        """Move the smooth interpolation at every level to what kriging predicts at the finest one that it can afford."""
        affordable = (n for n, (_, _, known) in enumerate(levels) if n and ring_of(known).shape[1] <= MOST_POINTS)
        if (chosen := next(affordable, None)) is None:
            return levels
        colours, known = levels[chosen][1][: self.colours], levels[chosen][2]
        changes = {chosen: (krige(colours, known) - colours) * torch.from_numpy(~known).to(colours.device)}
        for finer in reversed(range(chosen)):
            hole = ~levels[finer][2]
            changes[finer] = _double(changes[finer + 1], hole.shape) * torch.from_numpy(hole).to(colours.device)
        for coarser in range(chosen + 1, len(levels)):
            changes[coarser] = halve(changes[coarser - 1])
        for number, change in changes.items():
            levels[number][1][: self.colours] += change
        self.smooth += _mix(self.to_image, changes[0])
        return levels

    def drafts(self) -> Drafts:
        coarser: tuple[PatchGrid, Tensor] | None = None
        expected, mismatch = [], []
        for rank, (scale, features, known) in enumerate(self._pyramid()):
            grid = PatchGrid(known, *((8, 4) if scale == 2 else (6, 2)), ring=0, device=features.device)
            search, guide = Search(grid, scale, self.colours), grid.flatten(features)
            # The top levels lay the hole out. Below them, the guide would only wash out what they found.
            laying_out = rank == 0 or (rank == 1 and scale > 4)
            guess = guide.clone()
            if coarser:
                grid.inherit(coarser[0])
                start = grid.flatten(_double(coarser[1], known.shape))
                self._vote(grid, guess.lerp_(start, (1 - GUIDE_PULL * (rank == 1)) * (1 - grid.known)))
            for _ in range(3 if rank == 0 else laying_out):
                search.explore(guess, rim_only=False)
                self._vote(grid, guess).lerp_(guide, GUIDE_PULL)
            likely = search.explore(guess, rim_only=not laying_out, expect=scale <= 4)
            self._vote(grid, guess)
            if scale <= 4 or not laying_out:
                search.refine(guess, 0)
                self._vote(grid, guess)
            if likely is not None:
                expected.append(grid.unflatten(grid.paint(guess[: self.colours].clone(), grid.spread(likely, 0.5))))
                mismatch.append(self._mismatch(grid))
            coarser = grid, grid.unflatten(guess)
        assert coarser
        shape = self.share.shape[1:]
        quarter = [_double(maps[0], shape) if len(maps) > 1 else maps[0] for maps in (expected, mismatch)]
        full_size, inexact = self._full_size(*coarser)
        return Drafts(
            *full_size,
            self.smooth,
            self._in_image_units(expected[-1]),
            self._in_image_units(quarter[0]),
            torch.cat([mismatch[-1], quarter[1], self.contrast]),
            inexact,
        )

    def _full_size(self, coarse: PatchGrid, features: Tensor) -> tuple[list[Tensor], Tensor]:
        """Line the patches up to the pixel on the main colour alone, then copy every channel."""
        grid = PatchGrid((self.known[0] > 0).cpu().numpy(), 8, 4, RING, self.image.device)
        grid.inherit(coarse)
        start = _double(self._in_image_units(features), grid.shape)
        pixels = grid.flatten(torch.addcmul(self.image, start, 1 - self.known))
        main = self.to_features[:1] @ pixels
        # The ring keeps its known values, to be matched against.
        Search(grid, 1, 1).refine(self._vote(grid, main.clone()).lerp_(main, grid.known), 0)
        values, tones, weights = grid.votes(pixels, len(pixels))
        inexact = self._inexactness(grid, pixels, grid.blend(values, weights, SHARP_WINDOW))
        if inexact.mean() < NEARLY_EXACT and follow_repeats(grid, grid.unflatten(main)[0], self.known[0]):
            values, tones, weights = grid.votes(pixels, len(pixels))
            inexact = self._inexactness(grid, pixels, grid.blend(values, weights, SHARP_WINDOW))
        values.addcmul_(tones, grid.flatten(_double(inexact, grid.shape)).take(grid.painted))
        sharp = grid.paint(pixels.clone(), grid.blend(values, weights, SHARP_WINDOW))
        bridges = Bridges(grid, self.features[-2:].mean((1, 2)))
        bridged, mend = bridges.span(pixels, sharp), bridges.span(pixels - sharp, torch.zeros_like(sharp))
        soft = grid.paint(pixels, grid.blend(values, weights, SOFT_WINDOW))
        return [grid.unflatten(flat) for flat in (sharp, soft, bridged, mend, grid.depth)], inexact

    def _inexactness(self, grid: PatchGrid, pixels: Tensor, copied: Tensor) -> Tensor:
        """At half size: 0 where a plain copy meets the rim exactly, as in checks and stripes, and near 1 elsewhere."""
        miss = (copied - pick(pixels, grid.painted)).abs_().mean(0)
        on_ring = torch.stack([miss, torch.ones_like(miss)]) * grid.known.take(grid.painted)
        sums = halve(grid.unflatten(grid.paint(pixels.new_zeros(2, pixels.shape[1]), on_ring)))
        sums = halve(halve(torch.cat([sums, sums[1:] * self.contrast])))[None]
        miss, _, contrast = push_pull(sums / sums[:, 1:2].clamp_min(1e-6), sums[:, 1:2].clamp_max(0.25))[0].square_()
        inexact = miss / (miss + EXACT**2 * contrast + 1e-8)
        return _double(_double(inexact[None], [-(-side // 2) for side in self.share.shape[1:]]), self.share.shape[1:])

    def _vote(self, grid: PatchGrid, guess: Tensor) -> Tensor:
        values, tones, weights = grid.votes(guess, min(len(guess), self.colours))
        values[: len(tones)] += tones
        return grid.paint(guess, grid.blend(values, weights, WINDOW))

    def _mismatch(self, grid: PatchGrid) -> Tensor:
        error = (grid.cost - COST_FLOOR).clamp(0, 25).sqrt().take(grid.voters).mean(0, keepdim=True) * self.spread
        return grid.unflatten(grid.paint(torch.zeros_like(grid.known), error))

    def _in_image_units(self, features: Tensor) -> Tensor:
        """Colours beyond the three that are matched come from smooth interpolation."""
        return self.smooth + _mix(self.to_image, features[: self.colours] - self.features[: self.colours])
