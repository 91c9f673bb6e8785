"""Fit the finder's network with torch."""

from collections.abc import Callable, Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from inpaintkit.interfaces import has_bfloat16
from inpaintkit_plugins.wood.finder.network import EPSILON, KINDS, forward
from inpaintkit_plugins.wood.training.examples import Examples

BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
DECODER = {
    "up16": (48, 96, 3, 3),
    "up8": (32, 48 + 64, 3, 3),
    "up4": (16, 32 + 32, 3, 3),
    "up2": (16, 16 + 32, 1, 1),
    "defect": (1, 16, 3, 3),
    "kind": (len(KINDS), 32, 1, 1),
}
HEADS = ("defect", "kind")
BATCH = 16

Weights = Mapping[str, np.ndarray]


class Trainee:
    """The torch backend of `forward`, over a flat table of tensors."""

    def __init__(self, weights: Weights, device: torch.device, learning: bool = True) -> None:
        self.tensors, self.learning = {}, learning
        for name, values in weights.items():
            tensor = torch.tensor(values, dtype=torch.float32, device=device)
            tensor = tensor.contiguous(memory_format=torch.channels_last) if tensor.ndim == 4 else tensor
            self.tensors[name] = tensor.requires_grad_("running" not in name)

    def layer(self, name: str, features: Tensor, stride: int = 1, relu: bool = True) -> Tensor:
        kernel = self.tensors[f"{name}.conv.weight"]
        features = F.conv2d(
            features, kernel, None, stride, kernel.shape[2] // 2, 1, features.shape[1] // kernel.shape[1]
        )
        mean, variance, gain, bias = (
            self.tensors[f"{name}.bn.{part}"] for part in ("running_mean", "running_var", "weight", "bias")
        )
        # In the heads, a batch's own statistics would force the same share of defects on every batch.
        features = F.batch_norm(
            features, mean, variance, gain, bias, self.learning and name not in HEADS, 0.03, EPSILON
        )
        return F.relu_(features) if relu else features

    def join(self, coarse: Tensor, fine: Tensor) -> Tensor:
        return torch.cat([F.interpolate(coarse, scale_factor=2.0), fine], 1)

    def add(self, first: Tensor, second: Tensor) -> Tensor:
        return first + second

    def weights(self) -> dict[str, np.ndarray]:
        return {name: tensor.detach().half().cpu().contiguous().numpy() for name, tensor in self.tensors.items()}


def backbone_weights(seed: int) -> Weights:
    """timm's ImageNet trunk, which is downloaded, under a new decoder."""
    import timm

    weights = {}
    for name, tensor in timm.create_model(BACKBONE, pretrained=True).state_dict().items():
        name = "stem." + name.replace("conv_stem", "conv") if name.startswith(("conv_stem", "bn1")) else name
        if name.startswith(("stem", "blocks.0", "blocks.1", "blocks.2")) and tensor.ndim:
            weights[name.replace("bn1", "bn")] = tensor.numpy()
    rng = np.random.default_rng(seed)
    for name, shape in DECODER.items():
        weights[f"{name}.conv.weight"] = rng.normal(0, np.prod(shape[1:]) ** -0.5, shape)
        weights |= {f"{name}.bn.{part}": np.ones(shape[0]) for part in ("weight", "running_var")}
        weights |= {f"{name}.bn.{part}": np.zeros(shape[0]) for part in ("bias", "running_mean")}
    weights["defect.bn.bias"] -= 4
    return weights


def fit(start: Weights, examples: Examples, steps: int, rate: float, report: Callable[[float], None]) -> Weights:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    trainee = Trainee(start, device)
    learning = [tensor for tensor in trainee.tensors.values() if tensor.requires_grad]
    optimiser = torch.optim.AdamW(learning, rate, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 60, 1, 1.5 * (1 - step / steps))
        inputs, kinds = (torch.from_numpy(array).to(device) for array in examples.batch(BATCH))
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
            defect, kind = forward(trainee, inputs.permute(0, 3, 1, 2))
        loss = _loss(defect.float(), kind.float(), kinds[:, None])
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(learning, 2.0)
        optimiser.step()
        report(loss.item())
    return trainee.weights()


def _loss(defect: Tensor, kind: Tensor, kinds: Tensor) -> Tensor:
    target = F.max_pool2d((kinds > 0).float(), 2)
    pixels = F.binary_cross_entropy_with_logits(defect, target, pos_weight=defect.new_tensor(2.0))
    # Overlap is taken crop by crop, so that a wormhole counts as much as a large knot.
    chance, axes = defect.sigmoid(), (1, 2, 3)
    overlap = 1 - (2 * (chance * target).sum(axes) + 8) / ((chance + target).sum(axes) + 8)
    # One sure pixel makes a find, so the surest pixels of clear wood count extra.
    near = F.max_pool2d(F.max_pool2d(target, 4), 3, 1, 1) > 0
    alarms = F.softplus(F.max_pool2d(defect, 4).masked_fill(near, -20).flatten(1).topk(2).values)
    named = F.max_pool2d(kinds.float(), 8)[:, 0].long() - 1
    named[named >= len(KINDS)] = -1
    naming = F.cross_entropy(kind, named, ignore_index=-1, reduction="sum") / ((named >= 0).sum() + 1)
    return 3 * pixels + overlap.mean() + 0.12 * alarms.mean() + 0.1 * naming
