"""Sound wood: WOOD-AUTH (Barmpoutis et al. 2018), or any crops in train/ and test/.

The bins are TMGAN's; the masks' shape is not published, so we draw strokes. Real defects have no truth to score.
"""

import re
from pathlib import Path

from inpaintkit.interfaces import Dataset, Item, Protocol, Split, file_item, file_names
from inpaintkit_plugins.datasets.places2 import FOUR_BINS


class Veneer(Dataset):
    protocols = (Protocol("veneer", 1, "strokes", FOUR_BINS, resize=True),)
    where = (
        "Unpack WOOD-AUTH from https://zenodo.org/records/2545611 into veneer/, on the terms given there, "
        "or put crops of sound wood in veneer/train/ and veneer/test/."
    )

    def _official(self, split: Split) -> Path | None:
        folder = self.root and self.root / "Wood Dataset" / split.capitalize()
        return folder if folder and folder.is_dir() else None

    def items(self, split: Split) -> list[Item]:
        if self.root is None:
            return []
        folder = self._official(split) or self.root / split
        # Crops of one frame or scan are named FRAME-0, FRAME-1...
        return [
            file_item(folder, name, re.sub(r"(-\d+)?\.\w+$", "", name), self.options) for name in file_names(folder)
        ]

    def subset(self, split: Split) -> str:
        return (
            f"WOOD-AUTH {split.capitalize()}"
            if self._official(split)
            else f"crops in {split}/, not WOOD-AUTH's own split"
        )
