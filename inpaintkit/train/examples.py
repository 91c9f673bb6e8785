"""Training and validation examples. Each depends only on the seed and its own number, so a run resumes exactly."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path

import cv2
import numpy as np
import torch

from inpaintkit import datasets, registry
from inpaintkit.datasets import crops
from inpaintkit.errors import InpaintError
from inpaintkit.files import channels
from inpaintkit.fill.pipeline import claimant
from inpaintkit.fill.values import Scale, logarithm
from inpaintkit.interfaces import Item, Raster, Request
from inpaintkit.train.recipe import Augment, Holes, Recipe, Source

HELD_OUT = 0.1  # at most this share of a dataset's sources validates
HELD_OUT_ROWS = 0.2  # of a dataset that has only one source
CACHE_BYTES = 2 << 30
ATTEMPTS = 50


@dataclass(frozen=True)
class Example:
    truth: torch.Tensor
    """(3, H, W), 0 in the gaps."""
    hole: torch.Tensor
    """(1, H, W): measured pixels that are hidden from the generator."""
    gaps: torch.Tensor
    """(1, H, W): pixels that were never measured. They are hidden too, but are no target."""


class Examples:
    def __init__(self, recipe: Recipe, data_root: Path | None) -> None:
        if not recipe.data:
            raise InpaintError("The recipe names no data. Give `data` with a dataset or a folder.")
        self.recipe = recipe
        self.holes = [registry.find("holes", each.name).create(**each.options) for each in recipe.holes]
        splits = [hold_out(_items_of(source, data_root), recipe.validation.images) for source in recipe.data]
        self.training_items, self.validation_items = zip(*splits, strict=True)
        self.rasters: dict[Item, Raster] = {}
        self.cached_bytes = 0

    def training(self, size: int, *number: int) -> Example:
        rng = np.random.default_rng([self.recipe.seed, *number])
        source = _weighted(self.recipe.data, rng)
        items, (least, most), own = (
            self.training_items[source],
            self.recipe.augment.scale,
            self.recipe.data[source].scale,
        )
        augment = self.recipe.augment.model_copy(update={"scale": (least * own, most * own)})
        return self._example([items[i] for i in rng.integers(len(items), size=ATTEMPTS)], size, augment, rng)

    def validation(self) -> list[Example]:
        """The same for every seed, so that runs can be compared."""
        settings, weights = self.recipe.validation, np.cumsum([source.weight for source in self.recipe.data])
        examples = []
        for number in range(settings.images):
            items = self.validation_items[np.searchsorted(weights, (number + 0.5) / settings.images * weights[-1])]
            tries = [items[(number + attempt) % len(items)] for attempt in range(ATTEMPTS)]
            examples.append(self._example(tries, settings.size, Augment(flip=False), np.random.default_rng(number)))
        return examples

    def _example(self, tries: list[Item], size: int, augment: Augment, rng: np.random.Generator) -> Example:
        for item in tries:
            image, gaps = _crop(self._load(item), size, rng.uniform(*augment.scale), rng)
            image, gaps = _augmented(image, gaps, augment, rng)
            kind = _weighted(self.recipe.holes, rng)
            share = self.recipe.holes[kind].share or self.holes[kind].share
            hole = self.holes[kind].draw(size, size, rng, share) & ~gaps
            if hole.any() and (hole | gaps).mean() < 0.9:
                planes = (np.moveaxis(image * ~gaps[..., None], 2, 0), hole[None], gaps[None])
                return Example(*(torch.from_numpy(np.ascontiguousarray(plane, np.float32)) for plane in planes))
        raise InpaintError(f"'{tries[0].name}' and the files beside it have too few measured pixels to train on.")

    def _load(self, item: Item) -> Raster:
        raster = self.rasters.get(item)
        if raster is None:
            raster = item.load()
            if crops.is_logarithmic(raster, item.domain):
                raster = replace(raster, values=logarithm(raster.values))
            if self.cached_bytes < CACHE_BYTES:
                self.rasters[item] = raster
                self.cached_bytes += raster.values.nbytes
        return raster


def hold_out(items: list[Item], wanted: int) -> tuple[list[Item], list[Item]]:
    """Split into training and validation by source, or by rows where there is only one source."""
    sources = sorted({item.source for item in items}, key=lambda source: (zlib.crc32(source.encode()), source))
    if len(sources) == 1:
        cut = 1 - HELD_OUT_ROWS
        return [_rows(item, 0, cut) for item in items], [_rows(item, cut, 1) for item in items]
    held = set(sources[: max(1, min(wanted, round(HELD_OUT * len(sources))))])
    return [item for item in items if item.source not in held], [item for item in items if item.source in held]


def _rows(item: Item, start: float, stop: float) -> Item:
    """A share of the rows, counted among those that hold data."""

    def load() -> Raster:
        raster = item.load()
        rows = np.arange(len(raster.values)) if raster.missing is None else np.flatnonzero(~raster.missing.all(1))
        rows = rows[int(start * len(rows)) : int(stop * len(rows))]
        if not len(rows):
            raise InpaintError(f"'{item.name}' has too few measured rows to train and validate on.")
        return crops.part(raster, slice(rows[0], rows[-1] + 1), slice(None))

    return replace(item, load=load, domain=item.domain or claimant(Request(item.load())))


def _items_of(source: Source, data_root: Path | None) -> list[Item]:
    items = [item for item in datasets.items(source.name, "train", data_root) if fnmatch(item.name, source.include)]
    if not items:
        raise InpaintError(f"No image of '{source.name}' matches include = \"{source.include}\".")
    return items


def _weighted(choices: Sequence[Source | Holes], rng: np.random.Generator) -> int:
    weights = np.array([choice.weight for choice in choices])
    return int(rng.choice(len(choices), p=weights / weights.sum()))


def _crop(raster: Raster, size: int, scale: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A random square at `scale` times the image's own scale. An image that is too small is mirrored outwards."""
    height, width = raster.values.shape[:2]
    side = min(max(1, round(size / scale)), max(size, min(height, width)))
    top, left = (rng.integers(max(1, extent - side + 1)) for extent in (height, width))
    square = crops.part(raster, slice(top, top + side), slice(left, left + side))
    pixels, gaps = channels.rgb(square.values), crops.missing_in(square)
    image = Scale.of(pixels, ~gaps).to_unit(pixels, ~gaps) if not gaps.all() else np.zeros(pixels.shape, np.float32)
    if gaps.shape != (side, side):
        padding = [(0, side - extent) for extent in gaps.shape]
        image, gaps = np.pad(image, [*padding, (0, 0)], "symmetric"), np.pad(gaps, padding, "symmetric")
    if side != size:
        image = cv2.resize(image, (size, size), interpolation=cv2.INTER_AREA if side > size else cv2.INTER_CUBIC)
        image = image.clip(0, 1)
        gaps = cv2.resize(gaps.astype(np.float32), (size, size), interpolation=cv2.INTER_AREA) > 0
    return image, gaps


def _augmented(
    image: np.ndarray, gaps: np.ndarray, augment: Augment, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    for axis in (0, 1):
        if augment.flip and rng.random() < 0.5:
            image, gaps = np.flip(image, axis), np.flip(gaps, axis)
    if augment.turn and rng.random() < 0.5:
        image, gaps = image.swapaxes(0, 1), gaps.T
    if augment.colour:
        image = image[..., rng.permutation(3)]
        image = 1 - image if rng.random() < 0.25 else image
    return image, gaps
