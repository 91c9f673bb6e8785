"""The generator of Iizuka et al., "Globally and Locally Consistent Image Completion" (GLCIC, SIGGRAPH 2017).

The layers follow a third party's port, otenim/GLCIC-PyTorch.
Our departures: pictures go in as [-1, 1] and come out through tanh, which is the paper's sigmoid rescaled; the hole is
mid-grey, not the dataset's mean colour; and Poisson blending is off unless `poisson` is set.
"""

from torch import Tensor, nn

from inpaintkit_plugins.generators.network import Head, Network, seeking_edges
from inpaintkit_plugins.layers.ops import Conv, dilated, doubling, relu, stack


class CompletionNet(Network):
    multiple = 4

    def __init__(
        self,
        width: int = 64,
        poisson: bool = False,
        start: str = "paper",
        noise: bool = False,
        upsample: str = "transposed",
    ) -> None:
        super().__init__(start, noise)
        self.poisson = poisson
        full, half, quarter = width, 2 * width, 4 * width
        down = [Conv(full, kernel=5), Conv(half, stride=2), Conv(half), Conv(quarter, stride=2)]
        middle = [Conv(quarter), Conv(quarter), *dilated(quarter), Conv(quarter), Conv(quarter)]
        up = [doubling(upsample, half), Conv(half), doubling(upsample, full), Conv(full // 2)]
        self.body = seeking_edges(stack(self.planes, *down, *middle, *up, activation=relu, batch_norm=True))
        self.head = Head(nn.Conv2d(full // 2, 3, 3, padding=1), start)

    def paint(self, output: str, canvas: Tensor, hole: Tensor) -> dict[str, Tensor]:
        return {"image": self.head(self.body(self.inputs(canvas, hole)), canvas, hole)}

    def forward(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        """Training calls `compute`, and so never blends."""
        outputs = super().forward(image, hole)
        if self.poisson:
            from inpaintkit_plugins.generators.poisson import blend

            outputs["image"] = blend(image, outputs["image"], hole)
        return outputs
