"""Load a finder by its name, or from the folder that its training wrote."""

from functools import lru_cache
from pathlib import Path

from inpaintkit import registry
from inpaintkit.errors import InpaintError, suggestion
from inpaintkit.hub import config
from inpaintkit.interfaces import Finder


@lru_cache(2)
def _registered(name: str) -> Finder:
    return registry.find("finder", name).create()


def load_finder(name: str | Path) -> Finder:
    if name in (names := registry.names("finder")):
        return _registered(str(name))
    if not (path := Path(name) / config.CONFIG).is_file():
        raise InpaintError(f"No finder named '{name}', and no {path.absolute()}. {suggestion(str(name), names)}")
    return registry.find("finder", config.read(path, "finder")["finder"]["name"]).create(folder=path.parent)
