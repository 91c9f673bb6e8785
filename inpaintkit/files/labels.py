"""Label files become holes, through the registered readers."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from inpaintkit import registry
from inpaintkit.errors import InpaintError, suggestion
from inpaintkit.files.reading import naming
from inpaintkit.interfaces import Labels, Region


class LabelReader:
    """Reads the label files of one run. `classes` are names or numbers; none means all."""

    def __init__(self, classes: Sequence[str] = ()) -> None:
        self.classes = classes
        self.readers: dict[str, Labels] = {}

    def hole(self, path: Path, picture: Path, shape: tuple[int, int]) -> np.ndarray:
        hole = np.zeros(shape, bool)
        with naming(path):
            try:
                reader, regions = self._read(path, picture, shape)
                chosen = self._chosen(reader, path, {region.label for region in regions}) if regions else set()
            except (InpaintError, MemoryError):
                raise
            except UnicodeError as error:
                raise InpaintError("It is not UTF-8 text. Save it as UTF-8.") from error
            except Exception as error:  # whatever a parser trips over
                raise InpaintError(f"These labels cannot be read ({type(error).__name__}: {error}).") from error
        for region in regions:
            if region.label in chosen:
                height, width = region.pixels.shape
                hole[region.top : region.top + height, region.left : region.left + width] |= region.pixels
        return hole

    def _read(self, path: Path, picture: Path, shape: tuple[int, int]) -> tuple[Labels, list[Region]]:
        entries = [e for e in registry.entries("labels") if path.suffix.lower() in e.details.get("suffixes", ())]
        for entry in entries:
            if entry.name not in self.readers:
                self.readers[entry.name] = entry.create()
            regions = self.readers[entry.name].regions(path, picture, shape)
            if regions is not None:
                return self.readers[entry.name], regions
        if not entries:
            raise InpaintError("This kind of mask has no classes. Leave out --classes.")
        raise InpaintError(f"It holds none of these kinds of labels: {', '.join(entry.name for entry in entries)}.")

    def _chosen(self, reader: Labels, path: Path, present: set[str]) -> set[str]:
        if not self.classes:
            return present
        wanted = {_plain(name): name for name in self.classes}
        # Numbers need no names, and neither do names that the file itself uses.
        by_number = all(map(str.isdigit, {*wanted, *present}))
        names = {} if by_number or wanted.keys() <= set(map(_plain, present)) else reader.classes(path)
        known = {_plain(text) for text in (*present, *names, *names.values())}
        for name in () if by_number else wanted.keys() - known:
            if not names:
                raise InpaintError(f"No classes.txt or dataset YAML near it names '{wanted[name]}'. Give a number.")
            raise InpaintError(f"There is no class '{wanted[name]}'. {suggestion(wanted[name], set(names.values()))}")
        return {label for label in present if {_plain(label), _plain(names.get(label, label))} & wanted.keys()}


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name).strip().casefold()
