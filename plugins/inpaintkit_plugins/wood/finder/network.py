"""The finder's network, and NumPy code to run it, since importing torch takes longer than cleaning a board.

The trunk is MobileNetV4-small (Qin et al., 2024) down to stride 16, with timm's names for the weights. A thin decoder
goes back up to stride 2. `forward` states the wiring once, for this backend and for torch in training.
"""

from collections.abc import Mapping
from typing import Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

KINDS = ("knot", "crack", "resin", "pith", "wormhole", "stain")
STRIDE = 16
"""The sides of an input are multiples of this."""
EPSILON = 1e-5
CACHED = 100_000
"""A convolution unfolds about this many numbers at a time, so that they stay in the processor's cache."""


class Backend[Features](Protocol):
    def layer(self, name: str, features: Features, stride: int = 1, relu: bool = True) -> Features:
        """The convolution of that name, with its normalisation."""

    def join(self, coarse: Features, fine: Features) -> Features:
        """The channels of both, at the size of `fine`."""

    def add(self, first: Features, second: Features) -> Features: ...


def forward[Features](run: Backend[Features], picture: Features) -> tuple[Features, Features]:
    """The logit of a defect at stride 2, and the logits of its kind at stride 8."""
    half = run.layer("stem", picture, 2)
    quarter = run.layer("blocks.0.1", run.layer("blocks.0.0", half, 2))
    eighth = deep = run.layer("blocks.1.1", run.layer("blocks.1.0", quarter, 2))
    for index in range(6):
        block = f"blocks.2.{index}"
        inner = run.layer(f"{block}.dw_start", deep, relu=False) if index in (0, 5) else deep
        inner = run.layer(f"{block}.pw_exp", inner)
        if index < 5:
            inner = run.layer(f"{block}.dw_mid", inner, 1 if index else 2)
        inner = run.layer(f"{block}.pw_proj", inner, relu=False)
        deep = run.add(deep, inner) if index else inner
    eighth = run.layer("up8", run.join(run.layer("up16", deep), eighth))
    quarter = run.layer("up4", run.join(eighth, quarter))
    half = run.layer("up2", run.join(quarter, half))
    return run.layer("defect", half, relu=False), run.layer("kind", eighth, relu=False)


class Network:
    """Runs stored weights on a height x width x 3 array."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        wide = {name: values.astype(np.float32) for name, values in weights.items()}
        self._layers = {}
        for name in (key.removesuffix(".conv.weight") for key in wide if key.endswith(".conv.weight")):
            gain = wide[f"{name}.bn.weight"] / np.sqrt(wide[f"{name}.bn.running_var"] + EPSILON)
            kernel = np.ascontiguousarray(wide[f"{name}.conv.weight"].transpose(2, 3, 1, 0) * gain)
            self._layers[name] = kernel, wide[f"{name}.bn.bias"] - gain * wide[f"{name}.bn.running_mean"]

    def __call__(self, picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return forward(self, picture)

    def layer(self, name: str, features: np.ndarray, stride: int = 1, relu: bool = True) -> np.ndarray:
        kernel, bias = self._layers[name]
        size, _, inputs, outputs = kernel.shape
        if size > 1:
            features = np.pad(features, ((size // 2,), (size // 2,), (0,)))
        windows = sliding_window_view(features, (size, size), (0, 1))[::stride, ::stride].transpose(0, 1, 3, 4, 2)
        result = np.empty((*windows.shape[:2], outputs), np.float32)
        rows = max(1, CACHED // windows[0].size)
        for top in range(0, len(result), rows):
            band, out = windows[top : top + rows], result[top : top + rows]
            if inputs == 1:
                np.einsum("yxijc,ijc->yxc", band, kernel[:, :, 0], out=out)
            else:
                np.matmul(band.reshape(-1, size * size * inputs), kernel.reshape(-1, outputs), out.reshape(-1, outputs))
            out += bias
            if relu:
                np.maximum(out, np.zeros(out.shape[1:], np.float32), out=out)  # faster than with a plain 0
        return result

    def join(self, coarse: np.ndarray, fine: np.ndarray) -> np.ndarray:
        return np.concatenate([coarse.repeat(2, 1).repeat(2, 0), fine], 2)

    def add(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return first + second


def soften(tone: np.ndarray, contrast: float) -> np.ndarray:
    """The network's input. Strong figure is turned down, so that a defect has to stand out from its own grain."""
    return np.arcsinh(tone / np.float32(0.08 + contrast))
