"""Labels with one shape to a line, in coordinates from 0 to 1."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Region
from inpaintkit_plugins.labels import shapes
from inpaintkit_plugins.labels.names import NamedNearby, read_text

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_OVERHANG = 0.5  # a shape may run over the edge, but by this much it was given in pixels or percent


class _Line(NamedTuple):
    number: int
    name: str
    values: list[float]

    def error(self, problem: str) -> InpaintError:
        return InpaintError(f"Line {self.number} {problem}.")

    def points(self, coordinates: list[float], shape: shapes.Shape) -> np.ndarray:
        if max(abs(value - 0.5) for value in coordinates) > 0.5 + _OVERHANG:
            raise self.error("has coordinates outside 0 to 1. Divide them by the picture's width and height")
        return np.reshape(coordinates, (-1, 2)) * shape[::-1]


def _fields(line: str) -> list[str]:
    """Commas are decimal marks where something else separates the fields."""
    spaced = re.sub(r"[;|\"']|,(?=[\s,\"]|$)", " ", line)
    fields = spaced.replace(",", ".").split()
    if len(fields) < 5 or any(field.count(".") > 1 for field in fields):
        return spaced.replace(",", " ").split()
    return fields


def _lines(path: Path) -> list[_Line]:
    """The lines that hold shapes. Comments are skipped, as are titles and headers above the first shape."""
    lines: list[_Line] = []
    titles = 0
    for number, text in enumerate(read_text(path).splitlines(), 1):
        fields = _fields(re.sub(r"^\s*#.*|\s#\s.*", "", text))
        numeric = [bool(_NUMBER.fullmatch(field)) for field in fields]
        words = 0 if all(numeric) else max(len(fields) - 4, 1)
        if len(fields) >= 5 and all(numeric[words:]) and sum(numeric[1:words]) < 2:
            lines.append(_Line(number, " ".join(fields[:words]), [float(field) for field in fields[words:]]))
        elif fields and (lines or all(numeric) or any("." in field for field in filter(_NUMBER.fullmatch, fields))):
            raise InpaintError(f"Line {number} is not a class followed by coordinates: '{text.strip()[:60]}'.")
        else:
            titles += bool(fields)
    if titles and not lines:
        raise InpaintError("It has text, but no line of a class followed by coordinates.")
    return lines


class Yolo(NamedNearby):
    """`class x y width height`, around the centre, or `class x y x y ...`; either may end in a confidence."""

    def regions(self, path: Path, picture: Path, shape: shapes.Shape) -> list[Region] | None:
        lines = _lines(path)
        return None if lines and lines[0].name else [self._region(line, shape) for line in lines]

    def _region(self, line: _Line, shape: shapes.Shape) -> Region:
        number, *values = line.values
        if line.name or number < 0 or not number.is_integer():
            raise line.error("does not start with a class number")
        points = line.points(values[: len(values) // 2 * 2], shape)
        if len(points) > 2:
            return shapes.polygon(str(int(number)), points, shape)
        (left, top), (right, bottom) = points[0] - points[1] / 2, points[0] + points[1] / 2
        return shapes.box(str(int(number)), left, top, right, bottom, shape)


class Vsb(NamedNearby):
    """`name left top right bottom`, as in Kodytek et al. (2021), doi:10.5281/zenodo.4694695."""

    def regions(self, path: Path, picture: Path, shape: shapes.Shape) -> list[Region] | None:
        lines = _lines(path)
        return None if lines and not lines[0].name else [self._region(line, shape) for line in lines]

    def _region(self, line: _Line, shape: shapes.Shape) -> Region:
        if not line.name:
            raise line.error("does not start with a class name")
        (left, top), (right, bottom) = line.points(line.values, shape)
        if right < left or bottom < top:
            raise line.error("is not 'name left top right bottom'. For a YOLO box, give the class as a number")
        return shapes.box(line.name, left, top, right, bottom, shape)

    def names_in(self, folder: Path) -> dict[str, str]:
        names = set(super().names_in(folder).values())
        for file in folder.glob("*.[tT][xX][tT]"):
            with suppress(ValueError):  # it is reported when its own picture comes up
                names.update(line.name for line in _lines(file) if line.name)
        return {name: name for name in names}
