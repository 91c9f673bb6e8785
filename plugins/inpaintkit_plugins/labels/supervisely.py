"""Supervisely: one JSON file for each picture."""

import json
import zlib
from base64 import b64decode
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from inpaintkit import InpaintError
from inpaintkit.interfaces import Region
from inpaintkit_plugins.labels import shapes
from inpaintkit_plugins.labels.names import NamedNearby, nearby


class Supervisely(NamedNearby):
    def regions(self, path: Path, picture: Path, shape: shapes.Shape) -> list[Region] | None:
        content = json.loads(path.read_bytes())
        if not isinstance(content, dict) or not {"size", "objects"} <= content.keys():
            return None
        shapes.require_size(content["size"]["width"], content["size"]["height"], shape)
        return [_region(figure, shape) for figure in content["objects"]]

    def names_in(self, folder: Path) -> dict[str, str]:
        names = set(super().names_in(folder).values())
        for meta in filter(Path.is_file, (above / "meta.json" for above in nearby(folder))):
            names.update(entry["title"] for entry in json.loads(meta.read_bytes()).get("classes", ()))
        for file in folder.glob("*.[jJ][sS][oO][nN]"):
            with suppress(ValueError, LookupError, TypeError):  # it is reported when its own picture comes up
                names.update(figure["classTitle"] for figure in json.loads(file.read_bytes())["objects"])
        return {name: name for name in names}


def _region(figure: dict[str, Any], shape: shapes.Shape) -> Region:
    label, kind = figure["classTitle"], figure["geometryType"]
    if kind in ("bitmap", "alpha_mask"):
        left, top = map(int, figure["bitmap"]["origin"])
        return shapes.bitmap(label, _decoded(figure["bitmap"]["data"], shape), left, top, shape)
    # Points are pixels, and a shape includes those on its outline.
    if kind == "rectangle":
        corners = np.array(figure["points"]["exterior"], float)
        (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0) + 1
        return shapes.box(label, left, top, right, bottom, shape)
    if kind == "polygon":
        rings = [np.add(ring, 0.5) for ring in (figure["points"]["exterior"], *figure["points"].get("interior", ()))]
        return shapes.polygon(label, rings[0], shape, rings[1:])
    raise InpaintError(f"Its '{label}' is drawn as '{kind}', but only a rectangle, polygon or bitmap can be filled.")


def _decoded(data: str, shape: shapes.Shape) -> np.ndarray:
    packed = b64decode(data)
    largest = 5 * shape[0] * shape[1] + 2**16
    png = packed if packed.startswith(b"\x89PNG") else zlib.decompressobj().decompress(packed, largest)
    with Image.open(BytesIO(png), formats=["PNG"]) as image:
        return np.atleast_3d(np.asarray(image))[..., -1] != 0
