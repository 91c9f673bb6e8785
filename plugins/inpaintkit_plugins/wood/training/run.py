"""From folders of boards and labels to a finder's folder."""

import json
import logging
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from inpaintkit import InpaintError
from inpaintkit.interfaces import replacing
from inpaintkit_plugins.wood.finder import SHIPPED, WEIGHTS, read_weights
from inpaintkit_plugins.wood.training.boards import read_boards
from inpaintkit_plugins.wood.training.examples import Examples
from inpaintkit_plugins.wood.training.loop import backbone_weights, fit

logger = logging.getLogger("inpaintkit.plugins")

CARD = """# A wood finder for inpaintkit

It marks defects in scans of wood: `inpaintkit find THIS_FOLDER scans/ -o masks/`.

It started from `{init}` and learned for {steps:,} steps from {boards:,} labelled boards, {clear:,} pictures of clear
wood, and drawn wood. It has not been measured. If it descends from the `wood` finder, it owes credit to the VSB dataset
of Kodytek, Bodzas and Bilik (doi:10.5281/zenodo.4694695, CC BY 4.0).
"""


def train_finder(
    boards: Path, mask: Path, out: Path, clear: Path | None, steps: int, init: str, rate: float, seed: int
) -> None:
    if out.exists() and any(out.iterdir()):
        raise InpaintError(f"{out} is not empty. Give a new folder as `out`.")
    start = backbone_weights(seed) if init == "imagenet" else read_weights(SHIPPED if init == "wood" else Path(init))
    labelled, sound = read_boards(boards, mask), read_boards(clear) if clear else []
    examples, losses = Examples(labelled, sound, seed), []
    out.mkdir(parents=True, exist_ok=True)  # a place that cannot be written should not cost a whole run

    def report(loss: float) -> None:
        losses.append(loss)
        if len(losses) % 100 == 0:
            logger.info("Step %d of %d: loss %.3f", len(losses), steps, np.mean(losses[-100:]))

    weights = fit(start, examples, steps, rate, report)
    if not all(np.isfinite(values).all() for values in weights.values()):
        raise InpaintError("Training diverged. Give a lower `rate`.")
    training = {"init": Path(init).name, "steps": steps, "rate": rate, "seed": seed}
    training |= {"boards": len(labelled), "clear": len(sound)}
    config = json.dumps({"format": 1, "finder": {"name": "wood"}, "training": training}, indent=2) + "\n"
    contents = {
        WEIGHTS: save(dict(weights)),
        "README.md": CARD.format(**training).encode(),
        "config.json": config.encode(),
    }
    for name, content in contents.items():
        with replacing(out / name) as scratch:
            scratch.write_bytes(content)
