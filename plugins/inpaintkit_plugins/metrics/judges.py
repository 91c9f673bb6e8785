"""What the metrics that run a network share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor


def pixels(images: Sequence[np.ndarray], device: str) -> Tensor:
    """8-bit (B, 3, H, W), with the channels last in memory."""
    return torch.from_numpy(np.stack(images)).to(device).permute(0, 3, 1, 2)


@contextmanager
def judging() -> Iterator[None]:
    """CUDA's convolutions round to ten bits by default, which would make a score depend on the device."""
    with torch.no_grad(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        yield


class OfTruth[Features]:
    """Keeps the last truth's features, since all the fills of a picture are scored in a row."""

    def __init__(self, features: Callable[[np.ndarray], Features]) -> None:
        self.features = features
        self.last: tuple[np.ndarray, Features] | None = None

    def __call__(self, truth: np.ndarray) -> Features:
        if self.last is None or not np.array_equal(truth, self.last[0]):
            self.last = truth.copy(), self.features(truth)
        return self.last[1]
