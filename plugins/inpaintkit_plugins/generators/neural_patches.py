"""Yang et al., "High-Resolution Image Inpainting using Multi-Scale Neural Patch Synthesis" (HR, CVPR 2017).

A context encoder drafts the fill. Then, from a quarter of the size upwards, L-BFGS moves the hole's pixels until their
VGG features stay near the draft's (content) while each 3x3 feature patch nears its best known match (texture).
Like the authors' faster code, it matches once per scale, at relu4_1.

Our departures: VGG-16 stands in for VGG-19, and since LPIPS judges with that very network, LPIPS flatters this method;
the draft is the zoo's narrow `ce`; each term is a mean, with weights of our own; and it takes 20 smoothed steps
at each scale, not 100 plain ones.
"""

from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from inpaintkit import from_pretrained
from inpaintkit.interfaces import Generator
from inpaintkit_plugins.layers.ops import imagenet_scaled
from inpaintkit_plugins.layers.vgg import vgg16

RELU4_1, RELU4_2 = 19, 21  # how many of VGG-16's layers lead up to each
SMALLEST = 48  # below this a scale has too few feature patches to match


@cache
def _vgg(device: torch.device) -> nn.Sequential:
    """Cached outside the generator, which has no weights of its own to save or train."""
    return vgg16(device)[:RELU4_2]


def _patches(features: Tensor) -> Tensor:
    return F.unfold(features, 3, padding=1)[0].T  # (N, 9C)


def _natural(change: Tensor) -> Tensor:
    """Favour steps in brightness and over a few pixels. In plain pixels, the first steps only add coloured noise."""
    change = change.mean(1, keepdim=True).lerp(change, 0.15)
    return 0.1 * change + sum(F.avg_pool2d(change, side, 1, side // 2) for side in (3, 7))


class NeuralPatches(Generator):
    """`draft` is any MODEL."""

    multiple = 8
    context = 128

    def __init__(
        self, draft: str = "ce", iterations: int = 20, texture: float = 20.0, smoothness: float = 100.0
    ) -> None:
        super().__init__()
        self.drafter, self.iterations = from_pretrained(draft), iterations
        self.texture, self.smoothness = texture, smoothness

    def forward(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        with torch.inference_mode(False):  # it needs gradients, whatever the caller has switched off
            fills = [self._fill(one[None].clone(), gap[None].clone()) for one, gap in zip(image, hole, strict=True)]
        return {"image": torch.cat(fills)}

    def _fill(self, image: Tensor, hole: Tensor) -> Tensor:
        if hole.all() or not hole.any():
            return image
        drafted = self.drafter.inpaint((255 * image).round().byte(), hole[:, 0] > 0) / 255
        picture = drafted = torch.lerp(image, drafted, hole)
        for shrink in (4, 2, 1):
            if shrink == 1 or min(image.shape[-2:]) // shrink >= SMALLEST:
                small, missing = F.avg_pool2d(drafted, shrink), F.avg_pool2d(hole, shrink)
                guess = F.interpolate(picture, small.shape[-2:], mode="bilinear", antialias=True)
                picture = self._optimised(torch.lerp(small, guess, missing), missing)
        return picture

    def _optimised(self, picture: Tensor, hole: Tensor) -> Tensor:
        vgg = _vgg(picture.device)

        def features(pixels: Tensor) -> tuple[Tensor, Tensor]:
            texture = vgg[:RELU4_1](imagenet_scaled(pixels).contiguous(memory_format=torch.channels_last))
            return _patches(texture), vgg[RELU4_1:](texture)

        patches, content = features(picture)
        share = F.adaptive_avg_pool2d(hole, (content.shape[2], content.shape[3]))
        wanted = share.flatten() > 0
        # Sources are the patches clear of the hole or, where it leaves none, those that touch it least.
        touching = F.avg_pool2d(share, 3, 1, 1, count_include_pad=False).flatten()
        sources = patches[touching <= touching.quantile(0.1)]
        matches = sources[(patches[wanted] @ F.normalize(sources).T).argmax(1)]

        change = torch.zeros_like(picture, requires_grad=True)
        optimiser = torch.optim.LBFGS([change], max_iter=self.iterations, line_search_fn="strong_wolfe")

        def objective() -> Tensor:
            optimiser.zero_grad()
            pixels = picture + hole * _natural(change)
            new_patches, new_content = features(pixels)
            loss = ((new_content - content).square() * share).mean() / share.mean()
            loss = loss + self.texture * F.mse_loss(new_patches[wanted], matches)
            loss = loss + self.smoothness * sum(pixels.diff(dim=axis).square().mean() for axis in (2, 3)) / hole.mean()
            loss.backward()
            return loss.detach()

        optimiser.step(objective)
        return (picture + hole * _natural(change.detach())).clamp(0, 1)
