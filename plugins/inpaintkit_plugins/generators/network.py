"""What the papers' generators share: where a fill starts from, and the precision that it runs in.

The option `start` is ours, and any value but "paper" departs from every paper here:

- "paper": the picture in [-1, 1] with the hole at 0 goes in, and the network paints every pixel.
- "mean": the picture is standardised by its known pixels, and the network adds a residual to their mean.
- "smooth": the same, but the residual is added to a push-pull interpolation of the known pixels.

The last two learn much faster. Untrained, they return their start, so score that before crediting the network.

Two more options of ours keep a briefly trained network from answering its discriminator with a grid: `noise` adds an
input channel of noise, as strong as the detail around the hole, to make grain from; `upsample = "bilinear"` replaces
the transposed convolutions.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from inpaintkit.interfaces import Generator, has_bfloat16
from inpaintkit_plugins.layers.interpolate import push_pull
from inpaintkit_plugins.layers.ops import fine_detail, known_statistics, one_of

STARTS = ("paper", "mean", "smooth")
_EXACT = ContextVar("exact", default=False)


@contextmanager
def in_float32() -> Iterator[None]:
    """Fill without bfloat16, which the hardware may otherwise use, so that fills can be compared closely."""
    token = _EXACT.set(True)
    try:
        yield
    finally:
        _EXACT.reset(token)


class Head(nn.Module):
    """The last layer. It stays in float32, since bfloat16 has too few levels for a picture."""

    def __init__(
        self, layer: nn.Conv2d | nn.ConvTranspose2d, start: str, squash: Callable[[Tensor], Tensor] = torch.tanh
    ) -> None:
        super().__init__()
        self.layer, self.squash, self.residual = layer, squash, start != "paper"
        if self.residual:
            for parameter in layer.parameters():
                nn.init.zeros_(parameter)

    def forward(self, features: Tensor, canvas: Tensor, hole: Tensor) -> Tensor:
        with torch.autocast(features.device.type, enabled=False):
            paint = self.layer(features.float())
        return canvas + hole * paint if self.residual else self.squash(paint)


def seeking_edges(layers: nn.Sequential) -> nn.Sequential:
    """Start the first layer's filters on edges in brightness. Random ones see mostly colour, and learn slowly."""
    weight = layers.get_parameter("0.weight").data
    filters = 1.6 * weight[:, :1] + 0.6 * weight[:, :3]
    weight[:, :3] = filters - filters.mean((2, 3), keepdim=True)
    weight[:, 3:] *= 0.3
    return layers


class Network(Generator):
    context = 128

    def __init__(self, start: str, noise: bool = False) -> None:
        super().__init__()
        self.start, self.noise, self.planes = one_of("start", start, STARTS), noise, 5 if noise else 4
        self.varies = noise

    def inputs(self, canvas: Tensor, hole: Tensor) -> Tensor:
        """The `planes` of a first layer. Every later layer inherits their channels-last layout."""
        planes = [canvas, hole, self._grain(canvas, hole)] if self.noise else [canvas, hole]
        return torch.cat(planes, 1).contiguous(memory_format=torch.channels_last)

    @torch.no_grad()
    def _grain(self, canvas: Tensor, hole: Tensor) -> Tensor:
        detail = fine_detail(canvas.mean(1, keepdim=True), 3).abs()
        strength = 6 * push_pull(detail, 1 - F.max_pool2d(hole, 3, 1, 1))
        if self.training:
            return hole * strength * torch.randn_like(hole)
        # Drawn on the CPU, so that a seed means the same on every device.
        noise = torch.randn(hole.shape[-2:], generator=torch.Generator().manual_seed(torch.initial_seed()))
        return hole * strength * noise.to(hole)

    def paint(self, output: str, canvas: Tensor, hole: Tensor) -> dict[str, Tensor]:
        """The outputs up to `output`, in the units of `canvas`: the standardised picture with the start in its hole."""
        raise NotImplementedError

    def forward(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        return self.compute("image", image, hole)

    def compute(self, output: str, image: Tensor, hole: Tensor, draft: Tensor | None = None) -> dict[str, Tensor]:
        centre, spread = (0.5, 0.5) if self.start == "paper" else known_statistics(image, hole)
        canvas = (image - centre) / spread * (1 - hole)
        if self.start == "smooth":
            canvas = canvas + hole * push_pull(canvas, 1 - hole)
        fast = not (self.training or _EXACT.get()) and has_bfloat16(image.device)
        with torch.autocast(image.device.type, torch.bfloat16) if fast else nullcontext():
            outputs = self.paint(output, canvas, hole)
        return {name: centre + spread * picture for name, picture in outputs.items()}
