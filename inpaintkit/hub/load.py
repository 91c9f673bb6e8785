"""Turn a MODEL (a registered name, a folder, a file or a Hub repository) into a `Model`."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch

from inpaintkit import registry
from inpaintkit.device import pick_device
from inpaintkit.errors import InpaintError, one_line, suggestion
from inpaintkit.hub import checkpoint
from inpaintkit.hub.model import Model

Device = str | torch.device | None
REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def from_pretrained(
    model: str | Path | Model | None = None, *, revision: str | None = None, device: Device = None
) -> Model:
    """Load a registered name, else a folder or file that exists, else "org/repo" from the Hub; None is the default."""
    if isinstance(model, Model):
        return model
    chosen = pick_device(device)
    name = registry.default("model").name if model is None else str(model)
    source = _locate(name, revision, may_be_name=not isinstance(model, Path))
    with torch.random.fork_rng(devices=[]):  # building a network must not move the caller's random numbers
        if isinstance(source, Path):
            generator, config = checkpoint.read(source)
        else:
            generator, spec = checkpoint.create_generator(source)
            config = {"format": checkpoint.FORMAT, "generator": spec}
    return Model(name, generator.to(chosen).eval(), config, chosen, source if isinstance(source, Path) else None)


def inpaint(
    image: Any, mask: Any = None, *, model: str | Path | Model | None = None, device: Device = None, **options: Any
) -> Any:
    """Fill a hole in one call. `options` are those of `Model.inpaint`."""
    # A registered model is kept between calls; a folder may have been trained further since.
    load = _registered if model is None or model in registry.names("model") else from_pretrained
    return load(model, device=device).inpaint(image, mask, **options)


_registered = lru_cache(maxsize=2)(from_pretrained)


def _locate(name: str, revision: str | None, may_be_name: bool) -> Path | dict[str, Any]:
    """A checkpoint's folder, or the spec of a generator that needs none."""
    source: Path | dict[str, Any]
    path = Path(name).expanduser()
    if may_be_name and name in registry.names("model"):
        entry = registry.find("model", name)
        source = {"name": name} if entry.details.get("weightless") else Path(entry.target)
        if isinstance(source, Path) and not source.is_absolute():
            return _download(entry.target, revision or entry.details.get("revision"))
    elif path.is_dir():
        source = path
    elif path.is_file():
        source = {"name": _runner_of(path), "path": str(path)}
    elif may_be_name and REPOSITORY.fullmatch(name) and not _looks_local(path):
        return _download(name, revision)
    else:
        raise InpaintError(
            f"No model named '{name}', and nothing at {path.absolute()}. {suggestion(name, registry.names('model'))}"
        )
    if revision is not None:
        raise InpaintError(f"'{name}' is not on the Hub, so it has no revision '{revision}'.")
    return source


def _looks_local(path: Path) -> bool:
    return any(path.suffix.lower() in entry.details.get("suffixes", ()) for entry in registry.entries("generator"))


def _runner_of(path: Path) -> str:
    for entry in registry.entries("generator"):
        if path.suffix.lower() in entry.details.get("suffixes", ()):
            return entry.name
    raise InpaintError(
        f"{path} is not a model that can be loaded; pickles never are."
        f" Give the folder that holds {checkpoint.CONFIG} and {checkpoint.WEIGHTS}."
    )


def _download(repository: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(repository, revision=revision, allow_patterns=list(checkpoint.FILES)))
    except Exception as error:  # the client raises its own errors and those of its HTTP library
        raise InpaintError(
            f"No folder {Path(repository).absolute()}, and neither the Hub nor its cache has '{repository}':"
            f" {one_line(error)}"
        ) from error
