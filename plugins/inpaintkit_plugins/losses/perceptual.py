"""A feature loss after Johnson et al., "Perceptual Losses for Real-Time Style Transfer and Super-Resolution"
(ECCV 2016). Neither TMGAN nor SAAD has one.

Our departures: L1 distances, and ResNet-18 in place of VGG, which is the benchmark's judge and must not be trained for.
"""

from dataclasses import replace

import timm
import torch
import torch.nn.functional as F
from torch import Tensor

from inpaintkit import InpaintError
from inpaintkit.interfaces import Discriminator, Loss, Pair, one_line
from inpaintkit_plugins.layers.ops import imagenet_scaled


class Perceptual(Loss):
    """Compares the stem's features and those of the first `stages` stages of a timm model.

    With `unit`, features are scaled to length 1 and compared by squared distance, so pattern counts more than contrast.
    """

    def __init__(
        self, backbone: str = "resnet18.a1_in1k", stages: int = 3, pretrained: bool = True, unit: bool = False
    ) -> None:
        super().__init__()
        self.unit = unit
        try:
            features = timm.create_model(backbone, pretrained, features_only=True, out_indices=range(stages + 1))
        except Exception as error:  # the Hub client raises its HTTP library's errors as well as its own
            raise InpaintError(
                f"The timm model '{backbone}' did not load. Check its name and the network: {one_line(error)}"
            ) from error
        self.features = features.eval().requires_grad_(False).to(memory_format=torch.channels_last)

    def generator(self, pair: Pair, discriminator: Discriminator | None) -> Tensor:
        fakes, reals = (
            self.features(imagenet_scaled(image).contiguous(memory_format=torch.channels_last))
            for image in (pair.fake, pair.truth)
        )
        errors = [
            replace(pair, region=F.adaptive_avg_pool2d(pair.region, fake.shape[-2:])).mean(self._apart(fake, real))
            for fake, real in zip(fakes, reals, strict=True)
        ]
        return torch.stack(errors).mean()

    def _apart(self, fake: Tensor, real: Tensor) -> Tensor:
        if not self.unit:
            return (fake - real).abs()
        fake, real = (maps * (maps.square().sum(1, keepdim=True) + 1e-6).rsqrt() for maps in (fake, real))
        return (fake - real).square().sum(1, keepdim=True)
