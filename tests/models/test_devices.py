"""Every model, discriminator, loss and score on CUDA against the CPU. `make gpu` runs these.

INPAINTKIT_TEST_DEVICE names another device; with "cpu", only the tests themselves are tested.
"""

import os
from copy import deepcopy
from inspect import signature

import numpy as np
import pytest
import torch
from skimage import data

from inpaintkit import InpaintError, from_pretrained, registry, testing
from inpaintkit.interfaces import Pair
from inpaintkit.scores import Scorer, cases_of
from inpaintkit.train import state, train
from inpaintkit_plugins.generators.network import in_float32

DEVICE = os.environ.get("INPAINTKIT_TEST_DEVICE", "cuda")
PICTURE, HOLE = data.astronaut()[:96, 200:296], np.pad(np.ones((40, 40), bool), 28)
NETWORKS = [name for name in registry.names("model") if name not in registry.names("method")]
pytestmark = pytest.mark.skipif(DEVICE == "cuda" and not torch.cuda.is_available(), reason="there is no CUDA GPU")


@pytest.fixture(autouse=True)
def _exact(monkeypatch):
    """Rounding to ten bits would hide a small mistake."""
    torch.manual_seed(0)
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)


def created(kind, name):
    entry = registry.find(kind, name)
    return entry.create(**({"width": 8} if "width" in signature(entry.load()).parameters else {}))


def assert_alike(compute):
    """Errors are measured against each tensor's own size."""
    for ours, theirs in zip(compute(DEVICE), compute("cpu"), strict=True):
        assert (ours.cpu() - theirs).norm() <= 0.01 * theirs.norm() + 1e-6


@pytest.mark.parametrize("name", NETWORKS)
def test_a_model_fills_alike(name):
    there, here = (from_pretrained(name, device=device) for device in (DEVICE, "cpu"))
    with in_float32():
        wanted, exact = (model.inpaint(PICTURE, HOLE).astype(int) for model in (here, there))
    # A search or an optimiser turns a rounding error into another choice, which is as good.
    chooses = name in ("hr", "weave")
    assert abs(exact - wanted)[HOLE].mean() < (12 if chooses else 0.5)
    assert abs(there.inpaint(PICTURE, HOLE) - wanted)[HOLE].mean() < (12 if chooses else 3)  # in bfloat16


@pytest.mark.parametrize("name", registry.names("discriminator"))
def test_a_discriminator_judges_alike(name):
    discriminator, example = created("discriminator", name), testing.example()
    assert_alike(lambda device: deepcopy(discriminator).to(device)(*(each.to(device) for each in example)))


@pytest.mark.parametrize("name", registry.names("loss"))
def test_a_loss_and_its_gradients_are_alike(name, monkeypatch):
    monkeypatch.setattr(torch, "rand_like", lambda like: torch.full_like(like, 0.3))  # each device draws its own
    parts = torch.nn.ModuleList([created("loss", name), created("discriminator", "patchgan")])

    def compute(device):
        loss, critic = deepcopy(parts).to(device)
        truth, hole = (each.to(device) for each in testing.example())
        fake = truth.flip(0).roll(3, -1).requires_grad_()
        pair = Pair(fake, truth.lerp(fake, hole), truth, hole, fake, torch.ones_like(hole))
        sides = torch.stack(
            [s for s in (loss.generator(pair, critic), loss.discriminator(pair, critic)) if s is not None]
        )
        return sides, *torch.autograd.grad(sides.sum(), [fake, critic.convs[0].weight], materialize_grads=True)

    assert_alike(compute)


@pytest.mark.parametrize("name", registry.names("metric"))
def test_a_score_is_alike(name, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", True)  # the default, which a score must not depend on
    truths = [data.astronaut()[top : top + 96, 200:296] for top in range(0, 400, 80)]
    cases = [cases_of(truth, HOLE & False, [(truth[::-1], HOLE)])[0] for truth in truths]
    try:
        there, here = (Scorer([name], device)(cases) for device in (DEVICE, "cpu"))
    except InpaintError as error:
        pytest.skip(str(error))
    for key, values in here.items():
        assert there[key] == pytest.approx(values, rel=1e-3, abs=0.03 if key == "spot" else 1e-5, nan_ok=True)


@pytest.mark.parametrize("name", [name for name in NETWORKS if name in registry.names("recipe")])
def test_a_zoo_recipe_trains_and_resumes(name, tmp_path):
    overrides = ["stages.*.steps=1", "stages.*.batch=2", "validation.images=1", "ema=0.9"]
    train(name, tmp_path, data="synthetic", overrides=overrides, stop_after=1, device=DEVICE)
    saved, tensors = state.read(train(name, tmp_path, resume=True, device=DEVICE))
    assert saved.finished and all(tensor.isfinite().all() for tensor in tensors.values())
