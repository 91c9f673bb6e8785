"""A LAS or CSV log, whose filled cells are written in the file's own style."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inpaintkit.interfaces import Raster, ReadOptions
from inpaintkit_plugins.borehole.formats.channels import Image
from inpaintkit_plugins.borehole.formats.document import PatchedLog, require_size
from inpaintkit_plugins.borehole.formats.table import Block, Table, recoded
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
    encoding: str
    tables: Sequence[Table]
    """In the file's order. An image's `frame` says which holds it."""
    images: Sequence[Image]
    cells: np.ndarray | None = None
    """In the long layout, which cell of the flattened image each row of the table holds."""

    def patch(self, path: Path, filled: list[np.ndarray], changed: list[np.ndarray]) -> list[np.ndarray]:
        written, data, copied = [raster.values.copy() for raster in self.rasters], self.tables[0].data, 0
        with path.open("wb") as file:
            for frame in sorted({image.frame for image in self.images}):
                for block, text in self._patched(frame, filled, changed, written):
                    file.write(recoded(data[copied : block.offset] + text, "utf_8", self.encoding))
                    copied = block.offset + len(block.text)
            file.write(recoded(data[copied:], "utf_8", self.encoding))
        return written

    def _patched(
        self, frame: int, filled: list[np.ndarray], changed: list[np.ndarray], written: list[np.ndarray]
    ) -> Iterator[tuple[Block, bytes]]:
        """Each block of one table with its new text. `written` gets the values as they are spelt."""
        table, first = self.tables[frame], 0
        styles = {index: _style(self.rasters[index]) for index, image in enumerate(self.images) if image.frame == frame}
        for block in table.blocks():
            rows, first = np.arange(first, first + len(block.starts)), first + len(block.starts)
            places, numbers = [], []
            for index, style in styles.items():
                where = rows if self.cells is None else np.divmod(self.cells[rows, None], filled[index].shape[1])
                chosen, part = changed[index][where], written[index][where]
                words = _spell(filled[index][where][chosen], style)
                part[chosen] = list(map(float, words))
                written[index][where] = part
                row, column = np.nonzero(chosen)
                places.append(row * table.width + np.array(self.images[index].curves)[column])
                numbers += words
            order = np.argsort(place := np.concatenate(places))
            row, column = np.divmod(place[order], table.width)
            yield block, table.replace(block, row, column, [numbers[index] for index in order.tolist()])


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
