"""TMGAN: "A novel image reconstruction algorithm based on texture aware multiscale GAN for veneer defects"
(Journal of Intelligent & Fuzzy Systems, doi:10.3233/JIFS-231692).

From the paper: four generators at 32, 64, 128 and 256 pixels, each with a branch for the masked picture and one for
every smaller generator's output; only 3x3 and 1x1 kernels; 3.8M parameters in all.
Our guesses: the layer table, which we sized to those rules, and how the picture and hole are shrunk.
Our departures: the hole is 1, where the paper's mask is 0. Any size works, with the stages at 1/8, 1/4, 1/2 and all
of it. With a `start` other than "paper", each stage also takes over the residual of the stage before. `skip` adds
each stage's first features to its last level; without that, a stage barely learns in a run of minutes.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from inpaintkit_plugins.generators.network import Head, Network, seeking_edges
from inpaintkit_plugins.layers.ops import Conv, doubling, relu, stack


def _branch(channels: int, first: int, width: int, halvings: int) -> nn.Sequential:
    strides = [2] * halvings + [1] * (3 - halvings)
    return stack(channels, Conv(first), *(Conv(width, stride=stride) for stride in strides), activation=relu)


class Stage(nn.Module):
    """One generator. Its branches meet after `halvings`; the `earlier` outputs each have half the size of the next."""

    def __init__(
        self, earlier: int, halvings: int, width: int, planes: int, start: str, upsample: str, skip: bool
    ) -> None:
        super().__init__()
        self.skip, trunk = skip, width * 3 // 2
        self.picture = seeking_edges(_branch(planes, width, width, halvings))
        self.earlier = nn.ModuleList(_branch(3, width // 2, width, halvings - below) for below in range(earlier, 0, -1))
        self.trunk = stack(width * (earlier + 1), Conv(trunk, kernel=1), *[Conv(trunk)] * 4, activation=relu)
        level = [doubling(upsample, width, kernel=3), Conv(width), Conv(width), Conv(width)]
        self.decoder = stack(trunk, *level * halvings, activation=relu)
        self.head = Head(nn.Conv2d(width, 3, 3, padding=1), start)

    def forward(self, inputs: Tensor, canvas: Tensor, hole: Tensor, earlier: list[Tensor]) -> Tensor:
        first = self.picture[:2](inputs)
        features = [self.picture[2:](first)]
        for branch, picture in zip(self.earlier, earlier, strict=True):
            features.append(branch(picture.contiguous(memory_format=torch.channels_last)))
        full_size = self.decoder[:-6](self.trunk(torch.cat(features, 1)))  # all but three layers and their ReLUs
        return self.head(self.decoder[-6:](full_size + first if self.skip else full_size), canvas, hole)


class TMGAN(Network):
    """The outputs are "g32", "g64", "g128" and "image"; the modules are `g32`, `g64`, `g128` and `g256`."""

    multiple = 32

    def __init__(
        self,
        width: int = 64,
        start: str = "paper",
        noise: bool = False,
        upsample: str = "transposed",
        skip: bool = False,
    ) -> None:
        super().__init__(start, noise)
        self.g32 = Stage(0, 2, width, self.planes, start, upsample, skip)
        self.g64 = Stage(1, 2, width, self.planes, start, upsample, skip)
        self.g128 = Stage(2, 2, width, self.planes, start, upsample, skip)
        self.g256 = Stage(3, 3, width, self.planes, start, upsample, skip)

    def paint(self, output: str, canvas: Tensor, hole: Tensor) -> dict[str, Tensor]:
        stages = {"g32": (self.g32, 8), "g64": (self.g64, 4), "g128": (self.g128, 2), "image": (self.g256, 1)}
        outputs: dict[str, Tensor] = {}
        residual = None
        for name, (stage, shrink) in stages.items():
            # A pixel that is partly hole counts as hole, so that thin holes survive.
            small, missing = F.avg_pool2d(canvas, shrink), F.max_pool2d(hole, shrink)
            if self.start == "paper":
                begun = small * (1 - missing)
            elif residual is None:
                begun = small
            else:
                begun = small + missing * F.interpolate(residual, scale_factor=2, mode="bilinear")
            outputs[name] = stage(self.inputs(begun, missing), begun, missing, list(outputs.values()))
            if name == output:
                break
            residual = outputs[name] - small
        return outputs
