"""The feature matching of Wang et al., "High-Resolution Image Synthesis and Semantic Manipulation with Conditional
GANs" (pix2pixHD, CVPR 2018), as LaMa uses it. Like pix2pixHD, and unlike LaMa, it takes absolute differences.
"""

from dataclasses import replace

import torch
import torch.nn.functional as F
from torch import Tensor

from inpaintkit import InpaintError
from inpaintkit.interfaces import Discriminator, Loss, Pair


class FeatureMatching(Loss):
    """The recipe's `region` is stretched over each map, which is right only where a map shows the whole picture."""

    adversarial = True

    def generator(self, pair: Pair, discriminator: Discriminator | None) -> Tensor:
        assert discriminator is not None
        with torch.no_grad():
            reals = discriminator.features(pair.truth, pair.hole)
        if not reals:
            raise InpaintError(f"{type(discriminator).__name__} gives no features to match. Override its `features`.")
        errors = [
            replace(pair, region=F.adaptive_avg_pool2d(pair.region, (real.size(2), real.size(3)))).mean(
                abs(fake - real)
            )
            for fake, real in zip(discriminator.features(pair.fake, pair.hole), reals, strict=True)
        ]
        return torch.stack(errors).mean()
