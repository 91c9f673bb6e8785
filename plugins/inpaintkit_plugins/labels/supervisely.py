"""Supervisely: one JSON file for each picture."""

import json
import zlib
from base64 import b64decode
from pathlib import Path
from typing import Any

import numpy as np

from inpaintkit.interfaces import Region
from inpaintkit_plugins.encoding import read_text
from inpaintkit_plugins.labels import shapes
from inpaintkit_plugins.labels.names import SelfNamed, nearby_files


class Supervisely(SelfNamed):
    endings = (".json",)

    def regions(self, path: Path, picture: Path, shape: shapes.Shape) -> list[Region] | None:
        content = json.loads(read_text(path))
        if not isinstance(content, dict) or not {"size", "objects"} <= content.keys():
            return None
        shapes.require_size(content["size"]["width"], content["size"]["height"], shape)
        return [_region(figure, shape) for figure in content["objects"]]

    def used_in(self, folder: Path) -> set[str]:
        metas = (
            json.loads(read_text(file)) for files in nearby_files(folder) for file in files if file.name == "meta.json"
        )
        return super().used_in(folder) | {entry["title"] for meta in metas for entry in meta.get("classes", ())}

    def names_of(self, file: Path) -> list[str]:
        return [figure["classTitle"] for figure in json.loads(read_text(file))["objects"]]


def _region(figure: dict[str, Any], shape: shapes.Shape) -> Region:
    label, kind = str(figure["classTitle"]), figure["geometryType"]
    if kind in ("bitmap", "alpha_mask"):
        left, top = map(int, figure["bitmap"]["origin"])
        packed, largest = b64decode(figure["bitmap"]["data"]), 5 * shape[0] * shape[1] + 2**16
        png = packed if packed.startswith(b"\x89PNG") else zlib.decompressobj().decompress(packed, largest)
        return shapes.bitmap(label, png, left, top, shape)
    # Points are pixels, and a shape includes those on its outline.
    if kind == "rectangle":
        corners = np.array(figure["points"]["exterior"], float)
        (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0) + 1
        return shapes.box(label, left, top, right, bottom, shape)
    if kind == "polygon":
        rings = [np.add(ring, 0.5) for ring in (figure["points"]["exterior"], *figure["points"].get("interior", ()))]
        return shapes.polygon(label, rings[0], shape, rings[1:])
    if kind in ("line", "point"):
        return shapes.line(label, figure["points"]["exterior"], shape)
    return shapes.unknown(label, kind)
