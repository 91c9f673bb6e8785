import pytest
import torch
from torch import nn

from inpaintkit_plugins.generators import neural_patches


@pytest.fixture
def stand_in_vgg(monkeypatch):
    """A small random network of VGG's depth and stride, so that HR's tests download nothing."""
    torch.manual_seed(0)
    layers = [nn.Conv2d(3, 8, 8, stride=8), *[nn.Identity()] * (neural_patches.RELU4_1 - 1), nn.Conv2d(8, 8, 1)]
    monkeypatch.setattr(neural_patches, "_vgg", lambda device: nn.Sequential(*layers).requires_grad_(False))
