"""The convolutions of VGG-16 (Simonyan and Zisserman, 2015), with torchvision's ImageNet weights."""

import torch
from safetensors import safe_open
from torch import nn

from inpaintkit_plugins.layers.pretrained import fetch

BLOCKS = ((64,) * 2, (128,) * 2, (256,) * 3, (512,) * 3, (512,) * 3)


def vgg16(device: torch.device | str) -> nn.Sequential:
    """Numbered as torchvision's `features`. The 124M weights of its classifier are never read."""
    layers, channels = nn.Sequential(), 3
    for block in BLOCKS:
        for width in block:
            layers.append(nn.Conv2d(channels, width, 3, padding=1, device="meta")).append(nn.ReLU(inplace=True))
            channels = width
        layers.append(nn.MaxPool2d(2))
    with safe_open(fetch("timm/vgg16.tv_in1k", "model.safetensors", "553 MB, BSD-3-Clause"), "pt") as stored:
        layers.load_state_dict({key: stored.get_tensor(f"features.{key}") for key in layers.state_dict()}, assign=True)
    return layers.requires_grad_(False).to(device).to(memory_format=torch.channels_last)
