"""Real borehole images, from different wells in train/ and test/, and synthetic walls.

The strips and the sweep of coverage are SAAD's. Its wells and its strips' widths are not published.
"""

from functools import partial

import cv2
import numpy as np

from inpaintkit.interfaces import Dataset, Item, Protocol, Raster, Split, file_item, file_names
from inpaintkit_plugins.borehole.walls import fractured_wall, varied_wall

# Holes that leave 80, 70, 60, 50 and 40% of the wall measured.
COVERAGES = ((0.18, 0.22), (0.28, 0.32), (0.38, 0.42), (0.48, 0.52), (0.58, 0.62))


class Borehole(Dataset):
    protocols = (Protocol("borehole", 1, "strips", ((0.20, 0.40),)), Protocol("coverage", 1, "strips", COVERAGES))
    where = (
        "Put image logs in borehole/train/ and borehole/test/, from different wells. Petrobras publishes acoustic "
        "ones under CC BY 4.0 at https://github.com/petrobras/waid."
    )

    def items(self, split: Split) -> list[Item]:
        if self.root is None:
            return []
        folder = self.root / split
        return [file_item(folder, name, options=self.options, domain="borehole") for name in file_names(folder)]

    def subset(self, split: Split) -> str:
        return f"the logs in {split}/"


class Walls(Dataset):
    """Whole circles of 256 columns: walls of every kind to train on, and fractured ones to test on."""

    protocols = (Protocol("walls", 1, "strips", ((0.28, 0.32),)),)

    def items(self, split: Split) -> list[Item]:
        names = (f"wall-{split}{number:04}" for number in range(4000 if split == "train" else 40))
        return [Item(name, name, partial(_draw, split, number)) for number, name in enumerate(names)]

    def subset(self, split: Split) -> str:
        return f"synthetic {split} walls"


def _draw(split: Split, number: int) -> Raster:
    rng = np.random.default_rng([3 if split == "train" else 4, number])
    values = varied_wall(rng, (320, 256)) if split == "train" else fractured_wall(rng, (256, 256), 3).values
    picture = np.rint(255 * values).astype(np.uint8)
    if split == "train" and number % 3 == 0:  # a log often comes as a picture, in a colour scale
        scale = rng.choice([cv2.COLORMAP_HOT, cv2.COLORMAP_INFERNO, cv2.COLORMAP_PINK])
        picture = cv2.cvtColor(cv2.applyColorMap(picture, int(scale)), cv2.COLOR_BGR2RGB)
    return Raster(picture, wrap="x")
