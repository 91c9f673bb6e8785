"""Reconstruction losses."""

import cv2
import numpy as np
import torch
from torch import Tensor

from inpaintkit.interfaces import Discriminator, Loss, Pair
from inpaintkit_plugins.layers.ops import weighted_mean


def _depth(hole: Tensor) -> Tensor:
    """How many rows or columns of hole lie between each pixel and the nearest known one."""
    masks = (hole[:, 0] > 0).byte().cpu().numpy()
    distance = np.stack([cv2.distanceTransform(mask, cv2.DIST_C, 3) for mask in masks])
    return (torch.from_numpy(distance)[:, None].to(hole) - 1).clamp_min(0)


class L1(Loss):
    def generator(self, pair: Pair, discriminator: Discriminator | None) -> Tensor:
        return pair.mean((pair.fake - pair.truth).abs())


class L2(Loss):
    """The outermost `rim` pixels of the hole count `rim_weight` times, as in CE (Pathak et al. 2016), which has 4."""

    def __init__(self, rim: int = 0, rim_weight: float = 10.0) -> None:
        super().__init__()
        self.rim, self.rim_weight = rim, rim_weight

    def generator(self, pair: Pair, discriminator: Discriminator | None) -> Tensor:
        error = (pair.fake - pair.truth).square()
        if self.rim:
            error = error * (1 + (self.rim_weight - 1) * pair.hole * (_depth(pair.hole) < self.rim))
        return pair.mean(error)


class DiscountedL1(Loss):
    """Yu et al., "Generative Image Inpainting with Contextual Attention" (CAM, CVPR 2018): the error counts
    `gamma` to the power of its depth in the hole. The default is that of the authors' code.

    Our departure: a distance transform gives the depth, so that a hole may have any shape.
    """

    def __init__(self, gamma: float = 0.9) -> None:
        super().__init__()
        self.gamma = gamma

    def generator(self, pair: Pair, discriminator: Discriminator | None) -> Tensor:
        return pair.mean((pair.fake - pair.truth).abs() * self.gamma ** _depth(pair.hole))


class LogError(Loss):
    """The log of each image's mean squared error: PSNR, so that faint textures count as much as bold ones."""

    def generator(self, pair: Pair, discriminator: Discriminator | None) -> Tensor:
        return (weighted_mean((pair.fake - pair.truth).square(), pair.region).mean(1) + 2e-5).log().mean()


class Laplace(Loss):
    """Teaches an output's last channel to be the expected absolute error of the others (a Laplace likelihood)."""

    def generator(self, pair: Pair, discriminator: Discriminator | None) -> Tensor:
        error, spread = (pair.fake - pair.truth)[:, :-1].abs(), pair.fake[:, -1:].abs() + 1e-3
        return pair.mean(error / spread + spread.log())
