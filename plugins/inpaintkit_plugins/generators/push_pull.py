"""The networks' own starting point, as a baseline."""

from torch import Tensor

from inpaintkit.interfaces import Generator
from inpaintkit_plugins.layers.interpolate import push_pull


class PushPull(Generator):
    """Smooth interpolation through a pyramid: what a network with `start = "smooth"` gives before any training."""

    channels = None
    context = 128

    def forward(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        return {"image": push_pull(image, 1 - hole)}
