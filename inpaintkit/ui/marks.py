"""What the brushes and finders mark. The page draws the same outlines that the fill rasterises."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count, dropwhile
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import BaseModel, Field

Kind = Literal["hole", "avoid", "erase"]
Coordinate = Annotated[float, Field(ge=-(2**24), le=2**24)]
FRACTION_BITS = 4


@dataclass(frozen=True, eq=False)
class Mark:
    kind: Kind
    contours: tuple[np.ndarray, ...]
    """In half pixels, at which a contour gives both the pixels on the rim and the corners around them."""
    number: int = field(default_factory=count().__next__)

    @classmethod
    def of(cls, kind: Kind, pixels: np.ndarray, left: int = 0, top: int = 0) -> Mark:
        x, y, width, height = cv2.boundingRect(pixels.view(np.uint8))
        halves = pixels[y : y + height, x : x + width].view(np.uint8).repeat(2, 1).repeat(2, 0)
        corner = 2 * (left + x), 2 * (top + y)
        return cls(kind, tuple(cv2.findContours(halves, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=corner)[0]))

    def outline(self) -> list[list[int]]:
        """Rings of x, y, x, y along the pixels' edges, to be filled by the even-odd rule."""
        return [((contour.ravel() + 1) // 2).tolist() for contour in self.contours]


class Stroke(BaseModel):
    kind: Kind
    size: int = Field(ge=0, le=4000)
    """The brush's diameter, or 0 for a lasso."""
    paths: list[Annotated[list[tuple[Coordinate, Coordinate]], Field(min_length=1)]] = Field(min_length=1, max_length=9)
    """Several where it crosses the seams of a tiled picture."""

    def mark(self, shape: tuple[int, ...]) -> Mark:
        paths = [np.array(path) - 0.5 for path in self.paths]  # OpenCV counts from a pixel's centre
        points, reach = np.concatenate(paths), self.size / 2 + 2
        left, top = (points.min(0) - reach).clip(0, shape[::-1]).astype(int).tolist()
        right, bottom = (points.max(0) + reach).clip(0, shape[::-1]).astype(int).tolist()
        pixels = np.zeros((bottom - top, right - left), np.uint8)
        for path in paths if pixels.size else ():
            fixed = np.rint((np.vstack([path, path[-1]]) - (left, top)) * 2**FRACTION_BITS).astype(np.int32)
            if self.size:
                cv2.polylines(pixels, [fixed], False, (1,), self.size, shift=FRACTION_BITS)
            else:
                cv2.fillPoly(pixels, [fixed], (1,), shift=FRACTION_BITS)
        return Mark.of(self.kind, pixels, left, top)


def mask(marks: Iterable[Mark], kind: Kind, shape: tuple[int, ...]) -> np.ndarray:
    """What is marked as `kind` and has not been erased since."""
    pixels = np.zeros(shape, np.uint8)
    for mark in marks:
        if mark.kind in (kind, "erase"):
            cv2.fillPoly(pixels, [contour // 2 for contour in mark.contours], (int(mark.kind == kind),))
    return pixels.view(bool)


def in_effect(marks: Iterable[Mark]) -> tuple[Mark, ...]:
    """Without those that are empty, and erasures that have nothing under them."""
    return tuple(dropwhile(lambda mark: mark.kind == "erase", (mark for mark in marks if mark.contours)))
