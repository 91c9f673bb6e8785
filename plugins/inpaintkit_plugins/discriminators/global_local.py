"""Discriminators that give one score for the whole picture, with or without a closer look at the hole.

With `backbone = "resnet"` they are the rivals in Table 1 of Ben Saad et al. (SAAD, arXiv:1911.02274), and differ from
the segmentor only in how they are supervised. There we guessed the average pooling, the 1x1 patch heads and the crop.
With `backbone = "original"` they have the layers of their own papers. We pool those to the 4x4 that they reach at
the paper's size, so that they take any size.
"""

import torch
from torch import Tensor, nn

from inpaintkit_plugins.discriminators.critic import Critic, local_crop
from inpaintkit_plugins.discriminators.resnet import ResNet
from inpaintkit_plugins.layers.ops import Conv, leaky_relu, one_of, relu, stack

BACKBONES = ("resnet", "original")


def _dense(features: nn.Module, width: int, side: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(features, nn.AdaptiveAvgPool2d(side), nn.Flatten(), nn.Linear(width * side**2, outputs))


def _pooled(width: int, stages: int) -> nn.Sequential:
    return nn.Sequential(ResNet(width, stages), nn.AdaptiveAvgPool2d(1), nn.Flatten())


def _halving(width: int, factors: tuple[int, ...], kernel: int) -> list[Conv]:
    return [Conv(width * factor, kernel, stride=2) for factor in factors]


class Global(Critic):
    """Pathak et al., "Context Encoders: Feature Learning by Inpainting" (CE, CVPR 2016).

    Our departure: it sees the whole picture, where the original sees only the central hole.
    """

    def __init__(self, width: int = 64, backbone: str = "resnet", detail: bool = False) -> None:
        super().__init__(detail)
        if one_of("backbone", backbone, BACKBONES) == "resnet":
            self.score = _pooled(width, 3).append(nn.Linear(4 * width, 1))
        else:
            first = stack(3, Conv(width, 4, stride=2), activation=leaky_relu)
            rest = stack(width, *_halving(width, (2, 4, 8), 4), activation=leaky_relu, batch_norm=True)
            self.score = _dense(first + rest, 8 * width, 4, 1)

    def judge(self, picture: Tensor, hole: Tensor) -> list[Tensor]:
        return [self.score(picture)]


class GlobalLocal(Critic):
    """Iizuka et al., "Globally and Locally Consistent Image Completion" (GLCIC, SIGGRAPH 2017).

    Our departure: a real picture is cropped where its fake is, not at random.
    """

    def __init__(self, width: int = 64, backbone: str = "resnet", detail: bool = False) -> None:
        super().__init__(detail)

        def original(*factors: int) -> nn.Sequential:
            features = stack(3, *_halving(width, factors, 5), activation=relu, batch_norm=True)
            return _dense(features, 8 * width, 4, 16 * width).append(relu())

        if one_of("backbone", backbone, BACKBONES) == "resnet":
            self.whole, self.local, joined = _pooled(width, 3), _pooled(width, 2), 6 * width
        else:
            self.whole, self.local, joined = original(1, 2, 4, 8, 8, 8), original(1, 2, 4, 8, 8), 32 * width
        self.score = nn.Linear(joined, 1)

    def judge(self, picture: Tensor, hole: Tensor) -> list[Tensor]:
        return [self.score(torch.cat([self.whole(picture), self.local(local_crop(picture, hole))], 1))]


class GlobalLocalPatch(Critic):
    """GLPG, the "GLCIC with PatchGAN" of SAAD's Table 1: each branch scores patches.

    The paper averages the scores. We average their losses, as PatchGAN's code does: the mean of a 1x1 head's logits is
    a linear layer on pooled features, which would make this the same network as `GlobalLocal`.
    """

    def __init__(self, width: int = 64, detail: bool = False) -> None:
        super().__init__(detail)
        self.whole = nn.Sequential(ResNet(width, 3), nn.Conv2d(4 * width, 1, 1))
        self.local = nn.Sequential(ResNet(width, 2), nn.Conv2d(2 * width, 1, 1))

    def judge(self, picture: Tensor, hole: Tensor) -> list[Tensor]:
        return [torch.cat([self.whole(picture).flatten(1), self.local(local_crop(picture, hole)).flatten(1)], 1)]


class TwoCritics(Critic):
    """The critics of Yu et al., "Generative Image Inpainting with Contextual Attention" (CAM, CVPR 2018).

    They are pooled to the sides that they reach on a 256-pixel picture and its 128-pixel crop.
    """

    def __init__(self, width: int = 64, detail: bool = False) -> None:
        super().__init__(detail)
        self.whole = _dense(stack(3, *_halving(width, (1, 2, 4, 4), 5), activation=leaky_relu), 4 * width, 16, 1)
        self.local = _dense(stack(3, *_halving(width, (1, 2, 4, 8), 5), activation=leaky_relu), 8 * width, 8, 1)

    def judge(self, picture: Tensor, hole: Tensor) -> list[Tensor]:
        return [self.whole(picture), self.local(local_crop(picture, hole))]
