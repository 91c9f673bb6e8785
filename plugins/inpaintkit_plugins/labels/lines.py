"""Labels with one shape to a line, in coordinates from 0 to 1."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from inpaintkit import InpaintError
from inpaintkit_plugins.encoding import read_text
from inpaintkit_plugins.labels.names import COMMENT
from inpaintkit_plugins.labels.shapes import Shape

_NUMBER = re.compile(r"[-+]?(\d++\.?\d*|\.\d+)([eE][-+]?\d+)?")
_OVERHANG = 0.5  # a shape may run over the edge, but by this much it was given in pixels or percent


class Line(NamedTuple):
    number: int
    label: str
    values: np.ndarray

    def error(self, problem: str) -> InpaintError:
        return InpaintError(f"Line {self.number} {problem}.")

    def points(self, count: int, shape: Shape) -> np.ndarray:
        """Its first pairs of values, in pixels."""
        pairs = self.values[: 2 * count].reshape(-1, 2)
        if np.abs(pairs - 0.5).max() > 0.5 + _OVERHANG:
            raise self.error("has coordinates outside 0 to 1. Divide them by the picture's width and height")
        return pairs * shape[::-1]


def fits_as_box(values: np.ndarray) -> bool:
    """Whether a centre and a size give a box within the picture."""
    centre, size = values[:2], values[2:4]
    return bool((size > 0).all() and (np.abs(centre - 0.5) + size / 2 <= 0.51).all())


def read_lines(path: Path) -> list[Line]:
    """The lines that hold shapes. Comments are skipped, as are titles and headers above the first shape."""
    lines: list[Line] = []
    titles = 0
    for number, text in enumerate(read_text(path).splitlines(), 1):
        fields = _fields(COMMENT.sub("", text))
        numeric = [bool(_NUMBER.fullmatch(field)) for field in fields]
        words = max((place + 1 for place, is_number in enumerate(numeric) if not is_number), default=0)
        if len(fields) - words == 5 and fields[words].isdecimal():  # a name may end in a number
            words += 1
        words = max(words, 1)
        has_fraction = any("." in field for field in filter(_NUMBER.fullmatch, fields[:words]))
        if all(numeric) and len(fields) >= 5:
            if float(fields[0]) < 0 or not float(fields[0]).is_integer():
                raise InpaintError(f"Line {number} does not start with a class number.")
            lines.append(Line(number, str(int(float(fields[0]))), np.array(fields[1:], float)))
        elif len(fields) - words >= 4 and not has_fraction and not numeric[0]:
            lines.append(Line(number, " ".join(fields[:words]), np.array(fields[words:], float)))
        elif fields and (lines or all(numeric) or sum("." in each for each in filter(_NUMBER.fullmatch, fields)) > 1):
            raise InpaintError(f"Line {number} is not a class followed by coordinates: '{text.strip()[:60]}'.")
        else:
            titles += bool(fields)
    if titles and not lines:
        raise InpaintError("It has text, but no line of a class followed by coordinates.")
    return lines


def _fields(line: str) -> list[str]:
    """Commas are decimal marks where something else separates the fields."""
    spaced = re.sub(r"[;|\"'\x1a]|,(?=[\s,\"]|$)", " ", line)
    fields = spaced.replace(",", ".").split()
    if len(fields) < 5 or any(field.count(".") > 1 for field in fields):
        return spaced.replace(",", " ").split()
    return fields


def named_classes(path: Path) -> list[str]:
    return [line.label for line in read_lines(path) if not line.label.isdecimal()]
