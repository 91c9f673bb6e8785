"""What patches are matched on: up to three principal colours and two contrasts, with a guide in the hole.

The contrast channels are those of Newson et al. (2014). They keep fine texture visible at coarse scales.
"""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from inpaintkit_plugins.layers.interpolate import push_pull
from inpaintkit_plugins.weave.kriging import MOST_POINTS, krige, ring_of
from inpaintkit_plugins.weave.planes import double, halve, mix

CHROMA, CONTRAST = 1.5, 1.75  # weights in the match, against the picture's main colour axis
MOSTLY_KNOWN = 0.7
TOP_DEPTH = 5  # the pyramid ends where the hole is this deep, so that patches reach across it
SMALLEST = 12  # and before a side is shorter than this


class Level(NamedTuple):
    scale: int
    features: Tensor
    known: np.ndarray


class Pyramid:
    def __init__(self, image: Tensor, known: Tensor) -> None:
        """`image` is (C, H, W) with even sides, and 0 where the (1, H, W) `known` is."""
        share = halve(known)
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
        contrasts = _contrasts(mix(self.to_features[:1], image)[0], known[0])
        smooth = push_pull(torch.cat([coarse, contrasts])[None], (share > 0).float()[None])[0]
        # These are at half size.
        self.guide, self.contrasts = smooth[:-2], smooth[-2:] * (self.spread / CONTRAST)
        self.features = torch.cat([mix(self.to_features, self.guide - mean), smooth[-2:]])
        self.levels = _levels(self.features, share)
        self._follow_kriging()

    def in_image_units(self, features: Tensor) -> Tensor:
        """Half-size features as all the image's channels. Colours beyond those that are matched come from the guide."""
        return self.guide + mix(self.to_image, features[: self.colours] - self.features[: self.colours])

    def _follow_kriging(self) -> None:
        """Move the guide from smooth interpolation to what kriging predicts, at the finest level that it can afford."""
        levels = self.levels
        affordable = (n for n, level in enumerate(levels) if n and ring_of(level.known).shape[1] <= MOST_POINTS)
        if (chosen := next(affordable, None)) is None:
            return

        def in_hole(change: Tensor, number: int) -> Tensor:
            return change * torch.from_numpy(~levels[number].known).to(change.device)

        colours = levels[chosen].features[: self.colours]
        changes = {chosen: in_hole(krige(colours, levels[chosen].known) - colours, chosen)}
        for finer in reversed(range(chosen)):
            changes[finer] = in_hole(double(changes[finer + 1], levels[finer].known.shape), finer)
        for coarser in range(chosen + 1, len(levels)):
            changes[coarser] = halve(changes[coarser - 1])
        for number, change in changes.items():
            levels[number].features[: self.colours] += change
        self.guide += mix(self.to_image, changes[0])


def _contrasts(plane: Tensor, known: Tensor) -> Tensor:
    """Mean absolute gradient across and down, at half size."""
    sums = plane.new_zeros(3, *plane.shape)
    torch.mul(known[:-1, :-1] * known[1:, :-1], known[:-1, 1:], out=sums[2, :-1, :-1])
    torch.sub(plane[:, 1:], plane[:, :-1], out=sums[0, :, :-1])
    torch.sub(plane[1:], plane[:-1], out=sums[1, :-1])
    sums[:2].abs_().mul_(sums[2])
    sums = halve(sums)
    sums = double(halve(sums), sums.shape[1:])
    return CONTRAST * sums[:2] / sums[2:].clamp_min(0.02)


def _levels(features: Tensor, share: Tensor) -> list[Level]:
    """From half size to the coarsest."""
    levels = [Level(2, features, (share[0] == 1).cpu().numpy())]
    depth = 2 * float(cv2.distanceTransform((~levels[0].known).view(np.uint8), cv2.DIST_L2, 3).max())
    while min(share.shape[1:]) >= 2 * SMALLEST and (len(levels) == 1 or depth > TOP_DEPTH * levels[-1].scale):
        share = halve(share)
        known = (share[0] > MOSTLY_KNOWN).cpu().numpy()
        if known.all() or not known.any():
            break
        levels.append(Level(2 * levels[-1].scale, halve(levels[-1].features), known))
    return levels
