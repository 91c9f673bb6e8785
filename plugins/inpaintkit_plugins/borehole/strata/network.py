"""A small network that weighs a cell's paths. It never sees a level, only how well measurements agree."""

from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from inpaintkit_plugins.borehole.strata.paths import CLUES, SLOTS, TAPS
from inpaintkit_plugins.borehole.strata.survey import MAPS, WIDE_TAPS

WEIGHTS = Path(__file__).with_name("weights.safetensors")
PATH, CELL = 32, 64
"""The widths of the layers that see one path, and of those that see a whole cell."""
CELL_CLUES = MAPS + 4
SHAPES = {
    "slot": (SLOTS, CLUES, PATH),
    "setting": (CELL_CLUES, PATH),
    "path": (PATH, PATH),
    "rivals": (SLOTS, PATH, CELL),
    "cell": (CELL_CLUES, CELL),
    "verdict": (CELL, PATH),
    "again": (PATH, PATH),
    "share": (PATH, 1),
    "gain": (PATH, TAPS),
    "chosen": (PATH, CELL),
    "summary": (CELL, CELL),
    "outputs": (CELL, 1 + WIDE_TAPS),
}
"""There are no biases: the last clue of a path and of a cell is 1."""


@cache
def shipped() -> dict[str, np.ndarray]:
    return load_file(WEIGHTS)


def weigh(net: dict[str, Any], clues: Any, cell_clues: Any, xp: ModuleType = np) -> tuple[Any, Any, Any, Any]:
    """Each path's share and its gains on its taps; each cell's gains on the wide taps and the logarithm of its error.

    `xp` is NumPy for a fill and torch for training.
    """

    def rectified(values: Any) -> Any:
        return np.maximum(values, 0, out=values) if xp is np else values.relu_()

    paths = rectified(rectified(clues @ net["slot"] + cell_clues @ net["setting"]) @ net["path"])
    cell = rectified((paths @ net["rivals"]).sum(0) + cell_clues @ net["cell"])
    paths = rectified(paths @ net["again"] + cell @ net["verdict"])
    merit = 3 * (paths @ net["share"]) + 50 * (clues[..., -1:] - 1)  # an empty slot gets no share
    shares = xp.exp((merit - xp.amax(merit, 0)).clip(min=-30))
    shares = shares / shares.sum(0)
    outputs = rectified((shares * paths).sum(0) @ net["chosen"] + cell @ net["summary"]) @ net["outputs"]
    return shares[..., 0], paths @ net["gain"], outputs[:, 1:], outputs[:, 0]
