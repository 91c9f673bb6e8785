"""Label files become holes, through the registered readers."""

import logging
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from inpaintkit import registry
from inpaintkit.errors import InpaintError, one_line, suggestion
from inpaintkit.files.masks import hole_from
from inpaintkit.files.reading import naming, suffixes
from inpaintkit.interfaces import Finder, Labels, Region

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Marks:
    hole: np.ndarray
    regions: Sequence[Region] = ()
    """Those of the classes that were not chosen too. Each has its class's name, if a list gives one."""
    classes: Sequence[str] = ()
    """The names that the labels may use."""


def read_labels(path: Path, picture: Path, shape: tuple[int, int]) -> Marks:
    """What a mask or a label file of any kind marks on `picture`."""
    return LabelReader().marks(path, picture, shape)


def _painted(hole: np.ndarray, regions: Iterable[Region]) -> np.ndarray:
    for region in regions:
        if region.problem:
            raise InpaintError(f"{region.problem} Leave that class out with `classes`.")
        hole[region.box] |= region.pixels
    return hole


class LabelReader:
    """Reads the masks and label files of one run. `classes` are names or numbers; none means all."""

    def __init__(self, classes: Sequence[str] = ()) -> None:
        self.classes = classes
        self.readers: dict[str, Labels] = {}

    def marks(self, mask: Any, picture: Path | None, shape: tuple[int, int], invert: bool = False) -> Marks:
        path, picture = Path(mask) if isinstance(mask, str | os.PathLike) else None, picture or Path("the array")
        if path and (self.classes or path.suffix.lower() in suffixes("labels") - suffixes()):
            marks = self._labelled(path, picture, shape)
            return Marks(~marks.hole) if invert else marks
        if self.classes:
            raise InpaintError("`classes` needs a label file as the mask.")
        hole = hole_from(mask, shape, invert)
        if not invert and 0.9 < (share := np.count_nonzero(hole) / hole.size) < 1:
            logger.warning(
                "The mask marks %d%% of the image. If white means keep, add `invert_mask=True`.", 100 * share
            )
        with suppress(InpaintError):  # a picture is a plain mask, unless a list names every value in it
            if path and not invert and any(names := [reader.classes(path) for reader in self._readers(path)]):
                marks = self._labelled(path, picture, shape)
                if {region.label for region in marks.regions} <= {name for each in names for name in each.values()}:
                    return marks
        return Marks(hole)

    def meanings(self, path: Path) -> dict[str, str]:
        """What the numbers in this file stand for, which other files may say."""
        names: dict[str, str] = {}
        for reader in self._readers(path):
            with suppress(Exception):  # `marks` reports what matters
                names |= {label: name for label, name in reader.classes(path).items() if label != name}
        return names

    def with_found(self, marks: Marks | None, finder: Finder, found: list[Region], shape: tuple[int, int]) -> Marks:
        """Add a finder's regions. Where there are no labels, `classes` choose among these."""
        wanted = set(map(_plain, self.classes)) if marks is None else set()
        if unknown := sorted(wanted - set(map(_plain, finder.classes))):
            raise InpaintError(f"The finder has no class '{unknown[0]}'. {suggestion(unknown[0], finder.classes)}")
        chosen = [region for region in found if not wanted or _plain(region.label) in wanted]
        marks = marks or Marks(np.zeros(shape, bool))
        return Marks(_painted(marks.hole.copy(), chosen), [*marks.regions, *found], marks.classes)

    def _labelled(self, path: Path, picture: Path, shape: tuple[int, int]) -> Marks:
        with naming(path):
            try:
                reader, regions = self._read(path, picture, shape)
                present, names = {region.label for region in regions}, {}
                chosen = self._chosen(reader, path, present) if regions else set()
                with suppress(InpaintError):  # lists that disagree matter only where a name has to be looked up
                    names = reader.classes(path)
            except InpaintError, MemoryError:
                raise
            except Exception as error:  # whatever a parser trips over
                raise InpaintError(
                    f"These labels cannot be read ({type(error).__name__}: {one_line(error)})."
                ) from error
            hole = _painted(np.zeros(shape, bool), (region for region in regions if region.label in chosen))
        regions = [replace(region, label=names.get(region.label, region.label)) for region in regions]
        return Marks(hole, regions, sorted({*names.values(), *(region.label for region in regions)}))

    def _readers(self, path: Path) -> Iterable[Labels]:
        for entry in registry.entries("labels"):
            if path.suffix.lower() in entry.details.get("suffixes", ()):
                yield self.readers.get(entry.name) or self.readers.setdefault(entry.name, entry.create())

    def _read(self, path: Path, picture: Path, shape: tuple[int, int]) -> tuple[Labels, list[Region]]:
        for reader in self._readers(path):
            if (regions := reader.regions(path, picture, shape)) is not None:
                return reader, regions
        if path.suffix.lower() not in suffixes("labels"):
            raise InpaintError("This kind of mask has no classes. Leave out `classes`.")
        raise InpaintError(f"It holds none of these kinds of labels: {', '.join(registry.names('labels'))}.")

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
        if names and (beyond := present & {"0", str(len(names))} - names.keys()):
            raise InpaintError(f"Its list lacks class {min(beyond)}, so the names may be off by one. Give numbers.")
        return {label for label in present if {_plain(label), _plain(names.get(label, label))} & wanted.keys()}


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", normalize("NFKC", name)).strip().casefold()
