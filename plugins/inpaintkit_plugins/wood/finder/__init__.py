"""Find knots, cracks, resin pockets, pith, wormholes and stains in a scan of wood. README.md is the model card."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from inpaintkit import InpaintError
from inpaintkit.interfaces import Finder, Region
from inpaintkit_plugins.wood.conveyor import find_edges
from inpaintkit_plugins.wood.finder.finds import defects_in
from inpaintkit_plugins.wood.finder.looks import look_at
from inpaintkit_plugins.wood.finder.network import KINDS, Network
from inpaintkit_plugins.wood.tone import rgb_of

SHIPPED = Path(__file__).parent
WEIGHTS = "model.safetensors"


def read_weights(folder: Path) -> dict[str, np.ndarray]:
    try:
        weights = load_file(folder / WEIGHTS)
    except (OSError, SafetensorError) as error:
        raise InpaintError(f"{folder / WEIGHTS} cannot be read ({error}).") from error
    shapes = {name: values.shape for name, values in weights.items()}
    if folder != SHIPPED and shapes != {name: values.shape for name, values in read_weights(SHIPPED).items()}:
        raise InpaintError(f"{folder / WEIGHTS} does not hold a wood finder's weights.")
    if not all(np.isfinite(values).all() for values in weights.values()):
        raise InpaintError(f"{folder / WEIGHTS} holds weights that are not numbers, and would find nothing.")
    return weights


class WoodFinder(Finder):
    domain = "wood"
    classes = KINDS

    def __init__(self, folder: Path = SHIPPED) -> None:
        self.network = Network(read_weights(folder))

    def find(self, values: np.ndarray, sensitivity: float) -> list[Region]:
        rgb, missing = rgb_of(values), np.zeros(values.shape[:2], bool)
        if values.dtype.kind == "f":
            missing = ~np.isfinite(np.atleast_3d(values)).all(2)
        if missing.all():
            return []
        if missing.any():  # as black, they would look like cracks
            rgb[missing] = np.median(rgb[~missing], 0)
        found = defects_in(look_at(self.network, rgb, find_edges(rgb, missing)), rgb.shape, sensitivity)
        found = [replace(region, pixels=region.pixels & ~missing[region.box]) for region in found]
        return [region for region in found if region.pixels.any()]
