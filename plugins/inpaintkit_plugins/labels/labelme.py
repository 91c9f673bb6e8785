"""LabelMe: one JSON file for each picture."""

import json
from base64 import b64decode
from pathlib import Path
from typing import Any

import numpy as np

from inpaintkit.interfaces import Region
from inpaintkit_plugins.encoding import read_text
from inpaintkit_plugins.labels import shapes
from inpaintkit_plugins.labels.names import SelfNamed


class LabelMe(SelfNamed):
    endings = (".json",)

    def regions(self, path: Path, picture: Path, shape: shapes.Shape) -> list[Region] | None:
        content = json.loads(read_text(path))
        if not isinstance(content, dict) or "shapes" not in content:
            return None
        shapes.require_size(content.get("imageWidth"), content.get("imageHeight"), shape)
        return [region for figure in content["shapes"] for region in _regions(figure, shape)]

    def names_of(self, file: Path) -> list[str]:
        return [figure["label"] for figure in json.loads(read_text(file))["shapes"]]


def _regions(figure: dict[str, Any], shape: shapes.Shape) -> list[Region]:
    label, kind = str(figure["label"]), figure.get("shape_type") or "polygon"
    points = np.array(figure["points"], float)
    (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
    if kind in ("polygon", "rotation", "oriented_rectangle"):
        return [shapes.polygon(label, points, shape)]
    if kind == "rectangle":
        return [shapes.box(label, left, top, right, bottom, shape)]
    if kind == "circle":  # the centre, and a point on the rim
        angles = np.radians(np.arange(360))
        rim = np.linalg.norm(points[1] - points[0]) * np.column_stack([np.cos(angles), np.sin(angles)])
        return [shapes.polygon(label, points[0] + rim, shape)]
    if kind in ("line", "linestrip"):
        return [shapes.line(label, points, shape)]
    if kind in ("point", "points"):
        return [shapes.line(label, point, shape) for point in points]
    if kind == "mask":
        return [shapes.bitmap(label, b64decode(figure["mask"]), int(left), int(top), shape)]
    return [shapes.unknown(label, kind)]
