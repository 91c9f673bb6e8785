"""The discriminator of Ben Saad et al., "Where is the Fake? Patch-Wise Supervised GANs for Texture Inpainting"
(SAAD, arXiv:1911.02274). It is not told where the hole is, and has to find it.

From the paper: real/fake maps at several depths of a ResNet-18, upsampled and merged by a 1x1 convolution.
Our guesses: one 3x3 filter after each of three stages, and bilinear upsampling of the logits.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from inpaintkit_plugins.discriminators.critic import Critic
from inpaintkit_plugins.discriminators.resnet import ResNet


class Segmentor(Critic):
    """`stages = 1` or `2` drops the coarser scales, an ablation that the paper leaves out."""

    def __init__(self, width: int = 64, stages: int = 3, detail: bool = False) -> None:
        super().__init__(detail)
        self.backbone = ResNet(width, stages)
        self.heads = nn.ModuleList(nn.Conv2d(each, 1, 3, padding=1) for each in self.backbone.widths)
        self.merge = nn.Conv2d(stages, 1, 1)
        nn.init.constant_(self.merge.weight, 1 / stages)

    def judge(self, picture: Tensor, hole: Tensor) -> list[Tensor]:
        maps = [
            F.interpolate(head(features), picture.shape[-2:], mode="bilinear")
            for head, features in zip(self.heads, self.backbone.pyramid(picture), strict=True)
        ]
        return [self.merge(torch.cat(maps, 1))]  # (B, 1, H, W)

    def fakeness(self, hole: Tensor, logits: Tensor) -> Tensor:
        return hole.to(logits.dtype)
