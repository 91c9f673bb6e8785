"""A checkpoint on disk: config.json names a registered generator, and model.safetensors holds its weights.

The weight file carries its own checksum and generator options, so that it is whole by itself at every moment.
"""

import hashlib
import json
import re
from inspect import signature
from pathlib import Path, PureWindowsPath
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from inpaintkit import atomic, registry
from inpaintkit.errors import InpaintError
from inpaintkit.interfaces import Generator

FORMAT = 1
FILES = CONFIG, WEIGHTS, CARD, RECIPE = "config.json", "model.safetensors", "README.md", "recipe.toml"
Tensors = dict[str, torch.Tensor]


def create_generator(spec: dict[str, Any]) -> tuple[Generator, dict[str, Any]]:
    """Build {"name": ..., options}. The spec comes back with every default, which may change in later releases."""
    options = dict(spec)
    entry = registry.find("generator", options.pop("name"))
    generator = entry.create(**options)
    parameters = signature(type(generator)).parameters.values()
    defaults = {
        parameter.name: parameter.default for parameter in parameters if parameter.default is not parameter.empty
    }
    return generator, json.loads(json.dumps({"name": entry.name} | defaults | options, default=str))


def without_local_paths(settings: Any) -> Any:
    """A checkpoint gets shared, so its settings keep only the last part of a path on this machine."""
    if isinstance(settings, dict):
        return {key: without_local_paths(each) for key, each in settings.items()}
    if isinstance(settings, list):
        return [without_local_paths(each) for each in settings]
    is_path = isinstance(settings, str) and re.match(r"[/\\~]|[A-Za-z]:[/\\]", settings)
    return PureWindowsPath(settings).name if is_path else settings  # which splits at both kinds of slash


def check_format(found: Any, newest: int, path: Path) -> None:
    if not isinstance(found, int) or found < 1:
        raise InpaintError(f"{path} is not an inpaintkit file: it has no format version.")
    if found > newest:
        raise InpaintError(f"{path} has format {found}, but this inpaintkit reads up to {newest}. Upgrade inpaintkit.")


def write_tensors(path: Path, tensors: Tensors, notes: dict[str, Any]) -> None:
    tensors = {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
    with atomic.replacing(path) as scratch:
        scratch.write_bytes(save(tensors, {"inpaintkit": json.dumps(notes | {"sha256": checksum(tensors)})}))


def read_tensors(path: Path) -> tuple[Tensors, dict[str, Any]]:
    try:
        with safe_open(path, "pt") as file:
            notes = json.loads((file.metadata() or {}).get("inpaintkit", "{}"))
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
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


def write(folder: Path, generator: Generator, config: dict[str, Any], *, half: bool = False) -> None:
    weights = {
        name: tensor.half() if half and tensor.is_floating_point() else tensor
        for name, tensor in generator.state_dict().items()
    }
    if not all(tensor.isfinite().all() for tensor in weights.values()):
        raise InpaintError(f"Nothing was saved to {folder}: some weights are not finite.")
    write_tensors(folder / WEIGHTS, weights, {"generator": config["generator"]})
    atomic.write_text(folder / CONFIG, json.dumps(config, indent=2) + "\n")


def read(folder: Path) -> tuple[Generator, dict[str, Any]]:
    for name in (CONFIG, WEIGHTS):
        if not (folder / name).is_file():
            raise InpaintError(f"{folder} has no {name}. A checkpoint is {CONFIG} and {WEIGHTS}; pickles never load.")
    config = _read_config(folder / CONFIG)
    weights, notes = read_tensors(folder / WEIGHTS)
    if notes.get("generator") != config["generator"]:
        raise InpaintError(
            f"{folder / WEIGHTS} belongs to another generator than {CONFIG} names: {notes.get('generator')}."
        )
    generator, _ = create_generator(config["generator"])
    load_weights(generator, weights, str(folder / WEIGHTS))
    return generator, config


def load_weights(generator: Generator, weights: Tensors, origin: str) -> None:
    expected = generator.state_dict()
    for name in sorted(expected | weights):
        wanted, found = (tuple(side[name].shape) if name in side else "absent" for side in (expected, weights))
        if wanted != found:
            raise InpaintError(f"{origin} does not fit the generator: '{name}' is {found} and should be {wanted}.")
    generator.load_state_dict(weights)


def _read_config(path: Path) -> dict[str, Any]:
    try:
        config = json.loads(path.read_bytes())
    except ValueError as error:
        raise InpaintError(f"{path} is not valid JSON: {error}") from error
    check_format(config.get("format") if isinstance(config, dict) else None, FORMAT, path)
    if unknown := set(config) - {"format", "generator", "training"}:
        raise InpaintError(f"{path} has keys that inpaintkit does not accept: {', '.join(sorted(unknown))}.")
    spec = config.get("generator")
    if not isinstance(spec, dict) or not isinstance(spec.get("name"), str):
        raise InpaintError(f'{path} names no generator. It needs "generator": {{"name": ...}}.')
    if registry.find("generator", spec["name"]).details.get("suffixes"):
        raise InpaintError(f"{path} names '{spec['name']}', which runs a file. Give that file as the model instead.")
    return config
