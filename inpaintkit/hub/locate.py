"""Find what a MODEL (a registered name, a folder, a file or a Hub repository) stands for."""

import re
from pathlib import Path
from typing import Any

from inpaintkit import registry
from inpaintkit.errors import InpaintError, one_line, suggestion
from inpaintkit.hub import config

REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def locate(name: str, revision: str | None, may_be_name: bool) -> Path | dict[str, Any]:
    """A checkpoint's folder, or the spec of a method or generator that needs none."""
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
    elif may_be_name and REPOSITORY.fullmatch(name) and not _runners(path):
        return _download(name, revision)
    else:
        raise InpaintError(
            f"No model named '{name}', and nothing at {path.absolute()}. {suggestion(name, registry.names('model'))}"
        )
    if revision is not None:
        raise InpaintError(f"'{name}' is not on the Hub, so it has no revision '{revision}'.")
    return source


def _runners(path: Path) -> list[str]:
    entries = registry.entries("method") + registry.entries("generator")
    return [entry.name for entry in entries if path.suffix.lower() in entry.details.get("suffixes", ())]


def _runner_of(path: Path) -> str:
    for name in _runners(path):
        return name
    raise InpaintError(
        f"{path} is not a model that can be loaded; pickles never are."
        f" Give the folder that holds {config.CONFIG} and {config.WEIGHTS}."
    )


def _download(repository: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(repository, revision=revision, allow_patterns=list(config.FILES)))
    except Exception as error:  # the client raises its own errors and those of its HTTP library
        raise InpaintError(
            f"No folder {Path(repository).absolute()}, and neither the Hub nor its cache has '{repository}':"
            f" {one_line(error)}"
        ) from error
