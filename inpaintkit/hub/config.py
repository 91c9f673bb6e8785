"""A checkpoint's config.json, which names a registered generator or method, with its options."""

import json
import re
from pathlib import Path, PureWindowsPath
from typing import Any

from inpaintkit import registry
from inpaintkit.errors import InpaintError

FORMAT = 1
FILES = CONFIG, WEIGHTS, CARD, RECIPE = "config.json", "model.safetensors", "README.md", "recipe.toml"


def create(spec: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Build {"name": ..., options}. The spec comes back with every default, which may change in later releases."""
    options = dict(spec)
    entry = registry.find_filler(options.pop("name"))
    generator = entry.create(**options)
    parameters = registry.signature(type(generator)).parameters.values()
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


def read(path: Path, part: str = "generator") -> dict[str, Any]:
    """`part` is what it should name."""
    try:
        config = json.loads(path.read_bytes())
    except ValueError as error:
        raise InpaintError(f"{path} is not valid JSON: {error}") from error
    check_format(config.get("format") if isinstance(config, dict) else None, FORMAT, path)
    spec = config.get(part)
    if not isinstance(spec, dict) or not isinstance(spec.get("name"), str):
        raise InpaintError(f'{path} names no {part}. It needs "{part}": {{"name": ...}}.')
    if unknown := set(config) - {"format", part, "training"}:
        raise InpaintError(f"{path} has keys that inpaintkit does not accept: {', '.join(sorted(unknown))}.")
    if part == "generator" and registry.find_filler(spec["name"]).details.get("suffixes"):
        raise InpaintError(f"{path} names '{spec['name']}', which runs a file. Give that file as the model instead.")
    return config
