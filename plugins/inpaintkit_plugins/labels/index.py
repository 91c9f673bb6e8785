"""Pictures whose values are class numbers, as segmentation tools write them."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from inpaintkit import InpaintError
from inpaintkit.interfaces import Region, read
from inpaintkit_plugins.labels import shapes
from inpaintkit_plugins.labels.names import NamedNearby


class ClassIndex(NamedNearby):
    def regions(self, path: Path, picture: Path, shape: shapes.Shape) -> list[Region]:
        numbers = _numbers(path)
        shapes.require_size(numbers.shape[1], numbers.shape[0], shape)
        regions = []
        for number in np.unique(numbers[numbers != 0]):
            marked = np.ascontiguousarray(numbers == number)
            left, top, width, height = cv2.boundingRect(marked.view(np.uint8))
            regions.append(Region(str(int(number)), marked[top : top + height, left : left + width].copy(), top, left))
        return regions


def _numbers(path: Path) -> np.ndarray:
    values = np.atleast_3d(read(path).rasters[0].values)
    if values.dtype == np.uint8 and values.shape[2] > 2:
        with Image.open(path) as image:
            if image.mode == "P":  # the palette is only for show
                return np.asarray(image)
    fractions = values.dtype.kind == "f" and (values % 1).any()
    if fractions or (values.shape[2] > 2 and (values[..., 1:3] != values[..., :1]).any()):
        raise InpaintError("It holds colours or fractions, not class numbers. Leave out `classes`.")
    return values[..., 0]
