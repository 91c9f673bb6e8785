"""The contract checks that the built-in plugins pass, for any plugin's own tests.

Each takes a registered name and the constructor's options, and raises AssertionError with the rule that was broken.
"""

import warnings
from collections.abc import Mapping, Sequence
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from inpaintkit import registry
from inpaintkit.fill import Model, from_pretrained
from inpaintkit.fill.model import as_method
from inpaintkit.hub import config as configs
from inpaintkit.interfaces import Discriminator, Generator, Pair
from inpaintkit.train.batches import Batch
from inpaintkit.train.recipe import Stage
from inpaintkit.train.stage import StageTrainer, bfloat16_fault

__all__ = ["check_discriminator", "check_generator", "check_loss", "check_method", "check_training", "example"]

Spec = Mapping[str, Any]
CPU = torch.device("cpu")


def example(size: int = 64, channels: int = 3) -> tuple[Tensor, Tensor]:
    """A fixed batch of two textures, and a different hole for each."""
    grain = torch.rand(2, channels, size, size, generator=torch.Generator().manual_seed(0))
    truth = 0.4 + 0.2 * torch.sin(torch.arange(size) / 2) + 0.2 * grain
    hole = torch.zeros(2, 1, size, size)
    hole[0, :, size // 4 : size // 2, size // 8 : size // 2] = hole[1, :, :, size // 2 : size // 2 + 5] = 1
    return truth, hole


def _example_for(generator: Generator) -> tuple[Tensor, Tensor]:
    return example(generator.padded(64), generator.channels or 3)


def check_generator(name: str, **options: Any) -> None:
    """Shapes, odd holes, no sight of what lay under the hole, and the same fill for a seed from its checkpoint."""
    generator, spec = configs.create({"name": name, **options})
    truth, hole = _example_for(generator.eval())
    one_pixel = torch.zeros_like(hole)
    one_pixel[..., 0, 0] = 1
    for kind, missing in {"a usual": hole, "a one-pixel": one_pixel, "an empty": 0 * hole}.items():
        image = truth * (1 - missing)
        with torch.no_grad():
            outputs = generator(image, missing)
        assert isinstance(outputs, dict) and "image" in outputs, 'forward must return a dict with the key "image"'
        assert outputs["image"].shape == image.shape, '"image" must have the shape of the input'
        assert all(output.isfinite().all() for output in outputs.values()), f"{kind} hole must give finite outputs"
        assert image.equal(truth * (1 - missing)), "forward must not change its input"
    if list(generator.parameters()) and (fault := bfloat16_fault(generator, "image", truth, hole)):
        warnings.warn(f"'{name}' fails in bfloat16, so it will always train in float32: {fault}", stacklevel=2)
    _check_model(Model(name, as_method(generator, CPU), {"format": configs.FORMAT, "generator": spec}))


def check_method(name: str, **options: Any) -> None:
    """No sight of what lay under the hole, and the same fill for the same seed."""
    method, spec = configs.create({"name": name, **options})
    _check_model(Model(name, method, {"format": configs.FORMAT, "generator": spec}))


def _check_model(model: Model) -> None:
    truth, hole = example(64, model.method.channels or 3)
    picture, mask = truth[0, :, :45, :53].permute(1, 2, 0).numpy(), hole[0, 0, :45, :53].bool().numpy()
    filled = model.inpaint(picture, mask)
    other = model.inpaint(np.where(mask[..., None], 1 - picture, picture), mask)
    assert np.array_equal(filled, other), "the fill must depend on the known pixels alone, and on the seed"
    with TemporaryDirectory() as folder:
        model.save_pretrained(folder)
        loaded = from_pretrained(folder, device=CPU).inpaint(picture, mask)
    assert np.array_equal(filled, loaded), "the options and state_dict must hold all that the fill depends on"


def check_discriminator(name: str, **options: Any) -> None:
    """Logits for each picture, targets that fit them, and a gradient for the generator, whatever the hole."""
    discriminator = registry.find("discriminator", name).create(**options)
    truth, hole = example()
    for kind, missing in {"a usual": hole, "an empty": 0 * hole, "a full": 0 * hole + 1}.items():
        image = truth.clone().requires_grad_()
        critics = discriminator(image, missing)
        assert isinstance(critics, list) and critics, "forward must return a list with a tensor for each critic"
        for logits in critics:
            assert logits.shape[:1] == image.shape[:1], "logits must start with the batch dimension"
            assert logits.isfinite().all(), f"{kind} hole must give finite logits"
            assert discriminator.fakeness(missing, logits).shape == logits.shape, "fakeness must match the logits"
            assert _teaches(logits.sum(), [image]), f"with {kind} hole, logits must have a gradient by the image"
    maps = discriminator.features(truth, hole)
    assert all(each.ndim == 4 and len(each) == len(truth) for each in maps), "features must be (B, any, h, w) maps"


def check_loss(name: str, **options: Any) -> None:
    """Each side that it has is one finite number, with a gradient for the network that it should teach."""
    loss = registry.find("loss", name).create(**options)
    truth, hole = example()
    raw = truth.flip(0).roll(3, dims=-1).requires_grad_()
    critic = _PlainCritic()

    def pair(fake: Tensor) -> Pair:
        return Pair(fake, truth.lerp(fake, hole), truth, hole, fake, torch.ones_like(hole))

    sides: dict[str, tuple[Tensor | None, Sequence[Tensor]]] = {
        "generator": (loss.generator(pair(raw), critic if loss.adversarial else None), [raw]),
        "discriminator": (loss.discriminator(pair(raw.detach()), critic), list(critic.parameters())),
    }
    assert any(value is not None for value, _ in sides.values()), "a loss must have at least one side"
    assert loss.adversarial or sides["discriminator"][0] is None, "a discriminator side needs adversarial = True"
    for side, (value, inputs) in sides.items():
        if value is not None:
            assert value.shape == () and value.isfinite(), f"the {side} side must be one finite number"
            assert _teaches(value, inputs), f"the {side} side must have a finite gradient that is not all zero"


def check_training(generator: Spec, discriminator: Spec, losses: Sequence[Spec]) -> None:
    """One step of the real trainer must move both networks. Each part is a recipe's table: {"name": ..., options}."""
    stage = Stage.model_validate({"steps": 1, "discriminator": discriminator, "losses": losses})
    assert stage.discriminator is not None
    network, _ = configs.create(dict(generator))
    critic = registry.find("discriminator", stage.discriminator.name).create(**stage.discriminator.options)
    truth, hole = _example_for(network)
    with torch.no_grad():
        batch = Batch(truth, hole, 0 * hole, network.draft(stage.output, truth * (1 - hole), hole))
    before = [_weights(network), _weights(critic)]
    StageTrainer(stage, network, critic, CPU).step(batch, number=0, progress=0.5)
    assert not _weights(network).equal(before[0]), "a step must change the generator"
    assert not _weights(critic).equal(before[1]), "a step must change the discriminator"


class _PlainCritic(Discriminator):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Conv2d(3, 4, 4, 2), nn.Tanh(), nn.Conv2d(4, 1, 4, 2))

    def forward(self, image: Tensor, hole: Tensor) -> list[Tensor]:
        return [self.layers(image)]


def _weights(module: nn.Module) -> Tensor:
    return torch.cat([weight.detach().flatten() for weight in module.parameters()])


def _teaches(value: Tensor, inputs: Sequence[Tensor]) -> bool:
    if not value.requires_grad:
        return False
    gradients = torch.autograd.grad(value, inputs, retain_graph=True, materialize_grads=True)
    return all(gradient.isfinite().all() for gradient in gradients) and any(gradient.any() for gradient in gradients)
