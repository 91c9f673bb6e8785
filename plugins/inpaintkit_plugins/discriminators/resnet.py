"""The backbone that all four discriminators of SAAD's Table 1 share: the "first 3 blocks" of ResNet-18.

We read that as the stem and three stages. It starts from random weights and has no BatchNorm, which would tell real
batches from fake ones and mix images inside the gradient penalty.
"""

from timm.models.resnet import BasicBlock
from torch import Tensor, nn

from inpaintkit_plugins.layers.ops import Conv, relu, stack


def _stage(channels: int, width: int) -> nn.Sequential:
    shortcut = None if channels == width else nn.Conv2d(channels, width, 1, stride=2)
    return nn.Sequential(
        BasicBlock(channels, width, 2 if shortcut else 1, shortcut, norm_layer=nn.Identity),
        BasicBlock(width, width, norm_layer=nn.Identity),
    )


class ResNet(nn.Module):
    def __init__(self, width: int, stages: int) -> None:
        super().__init__()
        self.widths = [width * 2**stage for stage in range(stages)]
        self.stem = stack(3, Conv(width, kernel=7, stride=2), activation=relu).append(nn.MaxPool2d(3, 2, padding=1))
        self.stages = nn.ModuleList(map(_stage, [width, *self.widths[:-1]], self.widths, strict=True))

    def pyramid(self, picture: Tensor) -> list[Tensor]:
        """Each stage's features, at 1/4, 1/8 and 1/16 of the size."""
        features = [self.stem(picture)]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return features[1:]

    def forward(self, picture: Tensor) -> Tensor:
        return self.pyramid(picture)[-1]
