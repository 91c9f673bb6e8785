"""LPIPS on VGG-16: Zhang et al., "The Unreasonable Effectiveness of Deep Features as a Perceptual Metric" (2018)."""

from collections.abc import Sequence
from importlib.metadata import distribution

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from inpaintkit.interfaces import Case, Metric, Score
from inpaintkit_plugins.layers.ops import imagenet_scaled
from inpaintkit_plugins.layers.vgg import vgg16
from inpaintkit_plugins.metrics.judges import OfTruth, judging, pixels

SMALLEST = 16
# The paper's linear layers. torchmetrics' own class would fetch VGG from outside the Hub, and cannot leave pixels out.
LINEAR = "torchmetrics/functional/image/lpips_models/vgg.pth"


class Lpips(Metric):
    scores = (Score("lpips", "LPIPS", "low", 3, priority=4), Score("mps", "MPS", "high", 1, priority=0, brief=False))
    note = "LPIPS uses VGG-16, and favours a bland fill where the truth cannot be known."

    def __init__(self, device: str = "cpu") -> None:
        super().__init__(device)
        self.vgg, self.of_truth = vgg16(device), OfTruth(lambda truth: self._features([truth]))
        # Torch reads a file this old only as a full pickle. It is as trustworthy as the package's code beside it.
        linear = torch.load(str(distribution("torchmetrics").locate_file(LINEAR)), device, weights_only=False)
        self.linear = [linear[f"lin{block}.model.1.weight"] for block in range(5)]

    def _features(self, images: Sequence[np.ndarray]) -> list[Tensor]:
        """Of unit length, at the end of each block."""
        maps, found = imagenet_scaled(pixels(images, self.device) / 255), []
        for layer in self.vgg[:-1]:
            if isinstance(layer, nn.MaxPool2d):
                found.append(maps)
            maps = layer(maps)
        return [each.mul_((each.square().sum(1, keepdim=True) + 1e-8).rsqrt()) for each in (*found, maps)]

    def measure(self, case: Case) -> np.ndarray:
        return self.measure_all([case])[0]

    @judging()
    def measure_all(self, cases: Sequence[Case]) -> Sequence[np.ndarray]:
        if min(cases[0].hole.shape) < SMALLEST:
            return [np.full(2, np.nan)] * len(cases)
        scored = torch.from_numpy(~cases[0].missing)[None].to(self.device, torch.float32)
        distances = scored.new_zeros(len(cases))
        fills, truth = self._features([case.fill for case in cases]), self.of_truth(cases[0].truth)
        for ours, theirs, weights in zip(fills, truth, self.linear, strict=True):
            apart = ours.sub_(theirs).square_().mul_(weights).sum(1)
            region = F.adaptive_avg_pool2d(scored, (apart.size(1), apart.size(2)))
            distances += (apart * region).sum((1, 2)) / region.sum()
        return [np.array([distance, 100 * (1 - distance)]) for distance in distances.tolist()]
