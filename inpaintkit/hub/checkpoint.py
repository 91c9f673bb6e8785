"""A checkpoint on disk: config.json names a registered generator, and model.safetensors holds its weights.

The weight file carries its own checksum and generator options, so that it is whole by itself at every moment.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from inpaintkit.errors import InpaintError
from inpaintkit.files import atomic
from inpaintkit.hub import config as configs
from inpaintkit.hub.config import CONFIG, WEIGHTS
from inpaintkit.interfaces import Generator, Method

Tensors = dict[str, torch.Tensor]


def write_tensors(path: Path, tensors: Tensors, notes: dict[str, Any]) -> None:
    tensors = {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
    with atomic.replacing(path) as scratch:
        scratch.write_bytes(save(tensors, {"inpaintkit": json.dumps(notes | {"sha256": checksum(tensors)})}))


def read_tensors(path: Path) -> tuple[Tensors, dict[str, Any]]:
    try:
        with safe_open(path, "pt") as file:
            notes = json.loads((file.metadata() or {}).get("inpaintkit", "{}"))
            # Copies, because Windows cannot replace a file that is still mapped.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, json.JSONDecodeError) as error:
        raise InpaintError(f"{path} is cut short or is not a safetensors file ({error}). Copy it again.") from error
    if notes.get("sha256") != checksum(tensors):
        raise InpaintError(f"{path} was altered, or not written by inpaintkit: its checksum is wrong. Copy it again.")
    return tensors, notes


def checksum(tensors: Tensors) -> str:
    digest = hashlib.sha256()
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
        digest.update(tensor.cpu().contiguous().reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()


def write(folder: Path, weights: Tensors, config: dict[str, Any], *, half: bool = False) -> None:
    weights = {
        name: tensor.half() if half and tensor.is_floating_point() else tensor for name, tensor in weights.items()
    }
    if not all(tensor.isfinite().all() for tensor in weights.values()):
        raise InpaintError(f"Nothing was saved to {folder}: some weights are not finite.")
    write_tensors(folder / WEIGHTS, weights, {"generator": config["generator"]})
    atomic.write_text(folder / CONFIG, json.dumps(config, indent=2) + "\n")


def read(folder: Path, options: dict[str, Any]) -> tuple[Generator | Method, dict[str, Any]]:
    for name in (CONFIG, WEIGHTS):
        if not (folder / name).is_file():
            raise InpaintError(f"{folder} has no {name}. A checkpoint is {CONFIG} and {WEIGHTS}; pickles never load.")
    config = configs.read(folder / CONFIG)
    weights, notes = read_tensors(folder / WEIGHTS)
    if notes.get("generator") != config["generator"]:
        raise InpaintError(
            f"{folder / WEIGHTS} belongs to another generator than {CONFIG} names: {notes.get('generator')}."
        )
    config["generator"] |= options
    generator, _ = configs.create(config["generator"])
    if isinstance(generator, Generator):
        load_weights(generator, weights, str(folder / WEIGHTS))
    return generator, config


def load_weights(generator: Generator, weights: Tensors, origin: str) -> None:
    expected = generator.state_dict()
    for name in sorted(expected | weights):
        wanted, found = (tuple(side[name].shape) if name in side else "absent" for side in (expected, weights))
        if wanted != found:
            raise InpaintError(f"{origin} does not fit the generator: '{name}' is {found} and should be {wanted}.")
    generator.load_state_dict(weights)
