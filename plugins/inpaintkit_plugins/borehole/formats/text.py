"""A LAS or CSV log, whose filled cells are written in the file's own style."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inpaintkit.interfaces import Raster, ReadOptions
from inpaintkit_plugins.borehole.formats.channels import Image
from inpaintkit_plugins.borehole.formats.document import PatchedLog, require_size
from inpaintkit_plugins.borehole.formats.table import Table
from inpaintkit_plugins.pictures.nulls import find_nulls

MOST_DECIMALS = 10
SAMPLE_ROWS = 2000


def read_wide(
    table: Table, images: Sequence[Image], depth: int | None, depth_unit: str, options: ReadOptions, *declared: float
) -> list[Raster]:
    """Images that have a column for each azimuth."""
    columns = [curve for image in images for curve in image.curves]
    require_size(table.estimate_rows() * len(columns), options)
    numbers = table.read(columns if depth is None else [*columns, depth])
    depths = np.arange(len(numbers)) if depth is None else numbers[:, -1]
    parts = np.split(numbers, np.cumsum([len(image.curves) for image in images]), axis=1)
    unit = "rows" if depth is None else depth_unit
    return [
        Raster(values, find_nulls(values, options, *declared), image.name, image.unit, "x", depths, unit)
        for image, values in zip(images, parts, strict=False)
    ]


@dataclass
class TextLog(PatchedLog):
    table: Table
    images: Sequence[Image]
    cells: np.ndarray | None = None
    """In the long layout, which cell of the flattened image each row of the table holds."""

    def patch(self, path: Path, filled: list[np.ndarray], changed: list[np.ndarray]) -> list[np.ndarray]:
        styles = [_style(raster) for raster in self.rasters]
        written = [raster.values.copy() for raster in self.rasters]
        with path.open("wb") as file:
            copied, first = 0, 0
            for block in self.table.blocks():
                rows, first = np.arange(first, first + len(block.starts)), first + len(block.starts)
                places, numbers = [], []
                for image, values, cells, result, style in zip(
                    self.images, filled, changed, written, styles, strict=True
                ):
                    where = rows if self.cells is None else np.divmod(self.cells[rows, None], values.shape[1])
                    chosen, part = cells[where], result[where]
                    words = _spell(values[where][chosen], style)
                    part[chosen] = list(map(float, words))
                    result[where] = part
                    row, column = np.nonzero(chosen)
                    places.append(row * self.table.width + np.array(image.curves)[column])
                    numbers += words
                order = np.argsort(place := np.concatenate(places))
                row, column = np.divmod(place[order], self.table.width)
                file.write(self.table.data[copied : block.offset])
                file.write(self.table.replace(block, row, column, [numbers[index] for index in order.tolist()]))
                copied = block.offset + len(block.text)
            file.write(self.table.data[copied:])
        return written


def _style(raster: Raster) -> bytes:
    """As many decimals as the measured values have."""
    assert raster.missing is not None
    rows = np.flatnonzero(~raster.missing.all(axis=1))
    rows = rows[:: 1 + len(rows) // SAMPLE_ROWS]
    measured = raster.values[rows][~raster.missing[rows]]
    for decimals in range(MOST_DECIMALS + 1):
        if np.allclose(measured.round(decimals), measured, rtol=1e-14, atol=0):
            return b"%%.%df" % decimals
    return b"%.8g"


def _spell(values: np.ndarray, style: bytes) -> list[bytes]:
    words = [style % value for value in values.tolist()]
    for index in np.flatnonzero((values > 0) & (values <= 0.5)).tolist():
        if not float(words[index]):  # a positive fill stays positive
            words[index] = np.format_float_positional(values[index], precision=2, fractional=False).encode()
    return words
