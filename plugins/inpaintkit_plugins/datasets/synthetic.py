"""Seeded 256 x 256 pictures that are nobody's property, to train weights that may be shared."""

from functools import partial
from zlib import crc32

import numpy as np

from inpaintkit.interfaces import Dataset, Item, Raster, Split
from inpaintkit_plugins.datasets import drawing

KINDS = {
    "stripes": (drawing.stripes, 80),
    "checks": (drawing.checks, 60),
    "dots": (drawing.dots, 60),
    "weave": (drawing.weave, 40),
    "bricks": (drawing.bricks, 40),
    "cells": (drawing.cells, 40),
    "noise": (drawing.clouds, 40),
    "wood": (drawing.wood, 100),
    "borehole": (drawing.borehole, 140),
}


def _draw(kind: str, name: str) -> Raster:
    picture = KINDS[kind][0](np.random.default_rng(crc32(name.encode())))
    return Raster((picture.clip(0, 1) * 255).round().astype(np.uint8), wrap="x" if kind == "borehole" else "none")


def drawn(kind: str, split: Split, number: int) -> Item:
    name = f"synthetic-{kind}-{split}{number:03}"
    return Item(name, name, partial(_draw, kind, name))


class Synthetic(Dataset):
    def items(self, split: Split) -> list[Item]:
        fewer = 1 if split == "train" else 20
        return [drawn(kind, split, number) for kind, (_, count) in KINDS.items() for number in range(count // fewer)]

    def subset(self, split: Split) -> str:
        return f"synthetic {split} pictures"
