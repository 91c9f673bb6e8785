"""Image logs as tables. Wide: a row per depth and a column per azimuth. Long: a row per sample."""

import re
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Document, Format, Raster, ReadOptions
from inpaintkit_plugins.borehole.formats.channels import (
    FEWEST_NAMED_SECTORS,
    FEWEST_SECTORS,
    Image,
    choose,
    sector_images,
)
from inpaintkit_plugins.borehole.formats.document import differs, require_size
from inpaintkit_plugins.borehole.formats.heading import DEPTH, Heading, read_heading
from inpaintkit_plugins.borehole.formats.indices import image_span, is_counter
from inpaintkit_plugins.borehole.formats.table import read_as_utf8
from inpaintkit_plugins.borehole.formats.text import TextLog, read_wide
from inpaintkit_plugins.pictures.nulls import find_nulls

VERTICAL_DEPTH = re.compile(r"(?<![a-z])tvd", re.IGNORECASE)
ROW_NUMBER = re.compile(r"(unnamed.*|index|idx|id|row|no\.?|#)?", re.IGNORECASE)
AZIMUTH = re.compile(r"(azi?|azim(uth)?|angle|theta|sector|bin|col(umn)?)([\W_]*(deg|index|number|no))?", re.IGNORECASE)


class Csv(Format):
    def read(self, path: Path, options: ReadOptions) -> Document:
        data, encoding = read_as_utf8(path)
        heading, cells = read_heading(data), None
        table = heading.table
        if not (images := _named_images(heading, options)):
            require_size(table.estimate_rows() * max(len(heading.numeric) - 2, 1), options)
            if not heading.names and len(heading.numeric) > FEWEST_NAMED_SECTORS:
                images = [Image("IMAGE", tuple(range(heading.numeric[0], heading.numeric[-1] + 1)))]
        if images:
            rasters, images = _read_wide(heading, choose(images, options.channels), options)
        else:
            rasters, images, cells = _read_long(heading, options)
        return TextLog(rasters, self.read, options, path, encoding, [table], images, cells)


def _named_images(heading: Heading, options: ReadOptions) -> list[Image]:
    """Numbered columns, or a run of columns under one name."""
    names, numeric = heading.names, set(heading.numeric)
    if not names:
        return []
    # A column of words among the sectors stays in, so that reading it names the bad cell.
    images = sector_images(list(zip(names, heading.units, strict=True)), options.channels)
    images = [image for image in images if numeric.intersection(image.curves)]
    spread = np.maximum.accumulate([column if name else 0 for column, name in enumerate(names)])
    for name, run in groupby(heading.numeric, key=lambda column: names[spread[column]]):
        if len(columns := tuple(run)) >= FEWEST_SECTORS and not DEPTH.search(name):
            images.append(Image(name, columns, heading.units[columns[0]], tag=f"@{columns[0] + 1}"))
    return images


def _depth_column(heading: Heading, taken: list[int]) -> int | None:
    """The first that is named like a depth, else the first with numbers and a name, or with numbers."""
    names = heading.names or [""] * heading.table.width
    free = [column for column in range(len(names)) if column not in taken]
    named = [column for pattern in (DEPTH, VERTICAL_DEPTH) for column in free if pattern.search(names[column])]
    leading = [column for column in heading.numeric if column < min(taken, default=len(names))]
    return next(iter(named + sorted(leading, key=lambda column: bool(ROW_NUMBER.fullmatch(names[column])))), None)


def _read_wide(heading: Heading, images: list[Image], options: ReadOptions) -> tuple[list[Raster], list[Image]]:
    table, depth = heading.table, _depth_column(heading, [curve for image in images for curve in image.curves])
    if len(images) == 1 and not any(DEPTH.search(name) or VERTICAL_DEPTH.search(name) for name in heading.names):
        # No name says where the depths are, so they may be among the numbered columns, as in a bare data frame.
        require_size(table.estimate_rows() * len(images[0].curves), options)
        values = table.read(columns := images[0].curves)
        if not heading.names and np.isnan(values[:, -1]).all() and not np.isnan(values[:, -2]).all():
            columns, values = columns[:-1], values[:, :-1]  # each line ends in a separator
        span, place = image_span(values, options.nodata, headed=bool(heading.names))
        images, depth = [replace(images[0], curves=columns[span])], depth if place is None else columns[place]
    return read_wide(table, images, depth, "" if depth is None else heading.units[depth], options), images


def _read_long(heading: Heading, options: ReadOptions) -> tuple[list[Raster], list[Image], np.ndarray]:
    names = heading.names or [f"COLUMN{column + 1}" for column in range(heading.table.width)]
    depth = _depth_column(heading, [])
    azimuth = next((column for column in heading.numeric if AZIMUTH.fullmatch(names[column])), None)
    others = [column for column in heading.numeric if column not in (depth, azimuth) and names[column]]
    if depth is None or not others:
        raise InpaintError("It holds no image: that takes a column of depths and at least one of values.")
    used = [depth, *others] if azimuth is None else [depth, azimuth, *others]
    numbers = dict(zip(used, heading.table.read(used).T, strict=True))
    lines = _grid(numbers[depth], None if azimuth is None else numbers[azimuth])

    grids = {column: numbers[column][lines] for column in others if not is_counter(numbers[column])}
    # An ordinary curve is the same all round the hole; an azimuth under another name is the same at every depth.
    varied = [
        column
        for column, grid in grids.items()
        if differs(grid, grid[:, :1]).any() and (differs(grid, grid[:1]).any() or find_nulls(grid[:1], options).any())
    ]
    images = [Image(names[each], (each,), heading.units[each], tag=f"@{each + 1}") for each in varied or others]
    images = choose(images, options.channels)
    depths, rasters = numbers[depth][lines[:, 0]], []
    for image in images:
        values = grids[image.curves[0]]
        nulls = find_nulls(values, options)
        rasters.append(Raster(values, nulls, image.name, image.unit, "x", depths, heading.units[depth]))
    return rasters, images, np.argsort(lines, axis=None, kind="stable")


def _grid(depths: np.ndarray, azimuths: np.ndarray | None) -> np.ndarray:
    """Depths x azimuths: the row of the table that holds each sample."""
    order = np.arange(len(depths)) if azimuths is None else np.lexsort((azimuths, depths))
    firsts = np.flatnonzero(np.diff(depths[order], prepend=np.nan) != 0)
    counts = np.diff(firsts, append=len(depths))
    width = int(np.bincount(counts).argmax())
    if width < FEWEST_NAMED_SECTORS:
        raise InpaintError(
            f"It holds no image: no {FEWEST_SECTORS} or more numbered columns, and no depth that repeats for each "
            "azimuth. For fewer sectors, give their shared prefix with `channel`."
        )
    if (odd := counts != width).any():
        raise InpaintError(
            f"Depth {depths[order[firsts[odd][0]]]:.10g} has {counts[odd][0]} rows, not {width}. "
            "Give every depth a row for each azimuth, with a null where nothing was measured."
        )
    return order.reshape(-1, width)
