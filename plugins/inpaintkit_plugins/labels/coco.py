"""COCO: one JSON file for a whole set of pictures."""

import json
import re
from collections import defaultdict
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Labels, Region
from inpaintkit_plugins.encoding import read_text
from inpaintkit_plugins.labels import shapes


def _id(value: object) -> str:
    """1, 1.0 and "1" are the same."""
    return re.sub(r"^0*(\d+)(\.0*)?$", r"\1", str(value))


class _Dataset:
    def __init__(self, content: dict[str, Any]) -> None:
        self.classes = {_id(each["id"]): str(each["name"]) for each in content.get("categories", ())}
        self.images, self.annotations = defaultdict(list), defaultdict(list)
        for image in content["images"]:
            self.images[PureWindowsPath(image["file_name"]).stem.casefold()].append(image)
        for annotation in content["annotations"]:
            self.annotations[_id(annotation["image_id"])].append(annotation)

    def image(self, picture: Path) -> dict[str, Any]:
        """By its path; or else by its name, or its stem, for pictures that have been moved or converted."""
        images = self.images.get(picture.stem.casefold(), [])
        paths = [PureWindowsPath(image["file_name"]) for image in images]  # takes both kinds of slash, in any case
        ours = PureWindowsPath(picture.absolute())
        for fits in (
            [PureWindowsPath(*ours.parts[-len(path.parts) :]) == path for path in paths],
            [path.name.casefold() == picture.name.casefold() for path in paths],
            [True] * len(paths),
        ):
            if sum(fits) == 1:
                return images[fits.index(True)]
        raise InpaintError(f"It lists {len(images) or 'no'} images named {picture.name}.")


def _load(path: Path) -> _Dataset | None:
    content = json.loads(read_text(path))
    return _Dataset(content) if isinstance(content, dict) and {"images", "annotations"} <= content.keys() else None


class Coco(Labels):
    def __init__(self) -> None:
        self._load = lru_cache(1)(_load)

    def regions(self, path: Path, picture: Path, shape: shapes.Shape) -> list[Region] | None:
        if (dataset := self._load(path)) is None:
            return None
        image = dataset.image(picture)
        shapes.require_size(image.get("width"), image.get("height"), shape)
        return [region for found in dataset.annotations[_id(image["id"])] for region in _regions(found, shape)]

    def classes(self, path: Path) -> dict[str, str]:
        return dataset.classes if (dataset := self._load(path)) else {}


def _regions(annotation: dict[str, Any], shape: shapes.Shape) -> list[Region]:
    label, outlines = _id(annotation["category_id"]), annotation.get("segmentation")
    if isinstance(outlines, dict):
        return [_run_lengths(label, outlines, shape)]
    if outlines and any(outlines):
        # A polygon is a flat list or a list of pairs, and there may be a list of polygons.
        rings = [outlines] if all(np.shape(each) in ((), (2,)) for each in outlines) else outlines
        if rings := [points for ring in rings if len(points := _in_pixels(ring, shape)) > 2]:
            return [shapes.polygon(label, ring, shape) for ring in rings]
    (left, top), (width, height) = _in_pixels(annotation["bbox"], shape)
    return [shapes.box(label, left, top, left + width, top + height, shape)]


def _in_pixels(coordinates: Any, shape: shapes.Shape) -> np.ndarray:
    """Fractions that all lie within the first pixel are shares of the picture's size."""
    pairs = np.array(coordinates, float).reshape(-1, 2)
    return pairs * shape[::-1] if (pairs < 1.05).all() and (pairs % 1).any() else pairs


def _run_lengths(label: str, encoded: dict[str, Any], shape: shapes.Shape) -> Region:
    """Runs of background and object in turn, down each column."""
    shapes.require_size(encoded["size"][1], encoded["size"][0], shape)
    runs = _unpacked(encoded["counts"]) if isinstance(encoded["counts"], str) else encoded["counts"]
    if sum(runs) != shape[0] * shape[1] or min(runs) < 0:
        raise InpaintError("One of its run-length masks does not add up to the picture's size.")
    pixels = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(shape[::-1]).T
    rows, columns = (np.flatnonzero(pixels.any(axis=axis)) for axis in (1, 0))
    if not len(rows):
        return Region(label, np.zeros((0, 0), bool))
    return Region(label, pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy(), rows[0], columns[0])


def _unpacked(text: str) -> list[int]:
    """Signed numbers, five bits to a character. From the fourth on, each is the change from the one two before.

    pycocotools is not used, because for a string that was cut short it returns whatever was in memory.
    """
    runs: list[int] = []
    value = shift = 0
    for character in text:
        more, bits = divmod(ord(character) - ord("0"), 32)
        value, shift = value | bits << shift, shift + 5
        if more not in (0, 1) or shift > 60:
            raise InpaintError("One of its run-length masks is damaged.")
        if not more:
            runs.append(value - (bits >= 16) * 2**shift + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs
