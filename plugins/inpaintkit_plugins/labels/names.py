"""Find the names of numbered classes in the files beside the labels."""

import os
from functools import cache
from pathlib import Path

from inpaintkit import InpaintError
from inpaintkit.interfaces import Labels

LEVELS_UP = 3
"""As from dataset/val/labels to the folder that holds dataset/."""
_LISTS = ("classes.txt", "obj.names", "classes.names")


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig")


def nearby(folder: Path) -> list[Path]:
    return [folder, *folder.parents[:LEVELS_UP]]


class NamedNearby(Labels):
    """Labels whose classes are listed once for a whole folder of them."""

    def __init__(self) -> None:
        self._names_in = cache(self.names_in)

    def classes(self, path: Path) -> dict[str, str]:
        return self._names_in(Path(os.path.normpath(path.absolute().parent)))

    def names_in(self, folder: Path) -> dict[str, str]:
        """By number, from the nearest folder that has a list of classes or a YOLO dataset file."""
        for above in nearby(folder):
            files = [file for pattern in ("*", "data/*.y*ml") for file in sorted(above.glob(pattern))]
            found = {file.name: names for file in files if (names := _listed(file))}
            if any(names != next(iter(found.values())) for names in found.values()):
                raise InpaintError(f"{' and '.join(found)} in {above} name the classes differently. Give numbers.")
            if found:
                return next(iter(found.values()))
        return {}


def _listed(file: Path) -> dict[str, str]:
    if file.name.lower() in _LISTS:
        names = [line.strip() for line in read_text(file).splitlines() if line.strip()]
    elif file.suffix.lower() in (".yaml", ".yml"):
        import yaml

        try:
            content = yaml.safe_load(file.read_bytes())
        except yaml.YAMLError:  # any project's settings may lie in a folder above
            return {}
        names = content.get("names") or [] if isinstance(content, dict) else []
    else:
        return {}
    return {str(number): str(name) for number, name in (names.items() if isinstance(names, dict) else enumerate(names))}
