"""`class x y width height`, around the centre, or `class x y x y ...`.

Keypoints may follow a box, and a confidence and a track number may end any row.
"""

from functools import cache
from pathlib import Path

import numpy as np

from inpaintkit.interfaces import Region
from inpaintkit_plugins.labels import shapes
from inpaintkit_plugins.labels.lines import Line, fits_as_box, named_classes, read_lines
from inpaintkit_plugins.labels.names import SelfNamed, dataset_file, nearby_files

_MOST_KEYPOINTS = 500


class Yolo(SelfNamed):
    endings = (".txt",)

    def __init__(self) -> None:
        super().__init__()
        self._keypoint_values = cache(_keypoint_values)

    def regions(self, path: Path, picture: Path, shape: shapes.Shape) -> list[Region]:
        lines = read_lines(path)
        tracked = any(line.values[-1] > 1 and line.values[-1].is_integer() for line in lines)
        return [self._region(line, tracked, path.absolute().parent, shape) for line in lines]

    def _region(self, line: Line, tracked: bool, folder: Path, shape: shapes.Shape) -> Region:
        values = line.values
        if len(values) == 5 and not (0 <= values[4] <= 1 or values[4].is_integer()):
            raise line.error("ends in neither a confidence nor a track number. Give a turned box as its four corners")
        if len(values) > 5 and not _is_box(values, self._keypoint_values(folder)):
            count = (len(values) - _tail(values, tracked)) // 2
            return shapes.polygon(line.label, line.points(count, shape), shape)
        centre, size = line.points(2, shape)
        (left, top), (right, bottom) = centre - size / 2, centre + size / 2
        return shapes.box(line.label, left, top, right, bottom, shape)

    def classes(self, path: Path) -> dict[str, str]:
        return super().classes(path) if named_classes(path) else self.listed(path)

    def names_of(self, file: Path) -> list[str]:
        return named_classes(file)


def _keypoint_values(folder: Path) -> int | None:
    """How many values the keypoints add to a box, if the dataset's file says."""
    found = (dataset_file(file).get("kpt_shape") for files in nearby_files(folder) for file in files)
    return next((int(count) * int(each) for count, each in filter(None, found)), None)


def _tail(values: np.ndarray, tracked: bool) -> int:
    """How many values follow a polygon. A last one of 1 is a track number unless the polygon comes near that edge."""
    if len(values) % 2:
        return 1
    rows = values[1:-2:2]
    return 2 * bool(values[-1].is_integer() and (tracked or (values[-1] == 1 and 1 - rows.max() > 2 * np.ptp(rows))))


def _is_box(values: np.ndarray, keypoint_values: int | None) -> bool:
    rest = values[4:]
    if keypoint_values is not None:
        return 0 <= len(rest) - keypoint_values <= 2
    if len(rest) == 2 and any(each.is_integer() and (each > 1 or (each and fits_as_box(values))) for each in rest):
        return True  # a confidence and a track number
    visibility = rest[2::3]
    if len(visibility) and np.isin(visibility, (0, 1, 2)).all() and (2 in visibility or fits_as_box(values)):
        return len(rest) % 3 < 2 or rest[-1].is_integer()
    if not fits_as_box(values) or len(rest) > 3 * _MOST_KEYPOINTS:
        return False
    tails = (0, 1, 2) if rest[-1].is_integer() else (0, 1)
    layouts = (rest[: len(rest) - tail].reshape(-1, n) for tail in tails for n in (2, 3) if (len(rest) - tail) % n == 0)
    return any(_are_keypoints(points[:, :2], values) for points in layouts)


def _are_keypoints(points: np.ndarray, values: np.ndarray) -> bool:
    """Keypoints lie in their box. Read as a polygon, their row has a spike to the box's size, or crosses itself."""
    centre, size = values[:2], values[2:4]
    offsets = (points[points.any(axis=1)] - centre) / size  # 0, 0 stands for a point that is not seen
    if not len(points) or (np.abs(offsets) > 0.55).any():
        return False
    if len(offsets) < len(points) or (np.abs(size - centre) > size).any():
        return True
    return np.ptp(offsets, axis=0).max() > 0.25 and _crosses_itself(values[: len(values) // 2 * 2].reshape(-1, 2))


def _crosses_itself(corners: np.ndarray) -> bool:
    starts = corners[:, 0] + 1j * corners[:, 1]
    sides = ((starts - starts[:, None]) * np.conj(np.roll(starts, -1) - starts)[:, None]).imag
    straddles = sides * np.roll(sides, -1, axis=1) < -1e-18
    return bool((straddles & straddles.T).any())
